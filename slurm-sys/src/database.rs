//! Requests to slurmdbd, which share one connection.

use std::{
    ffi::{CStr, CString, c_void},
    io,
    marker::PhantomData,
    ptr::{self, NonNull},
};

use libc::time_t;

use crate::{
    calls::{OwnedList, Slurm, Zeroed},
    error::Error,
    layout::names::*,
    record::{Record, records_in},
};

/// An open connection.
pub struct Database {
    slurm: Slurm,
    connection: NonNull<c_void>,
}

/// The runs to ask for. An empty list lets all through.
pub struct JobCondition<'a> {
    pub cluster: &'a CStr,
    /// As `sacct --jobs` takes them.
    pub ids: &'a [CString],
    /// Numbers, as text.
    pub uids: &'a [CString],
    pub accounts: &'a [CString],
    /// 0 reaches back without limit, but only where there are `ids`.
    pub since: time_t,
    pub with_steps: bool,
}

/// Owns the records that a request returned.
pub struct Listed<T> {
    list: OwnedList,
    kind: PhantomData<fn() -> T>,
}

impl<T> Listed<T> {
    pub fn records(&self) -> Result<Vec<Record<'_, T>>, Error> {
        // SAFETY: the request that made the list says that it holds `T`s, and it lives as we do.
        unsafe { records_in(self.list.address, self.list.slurm.0) }
    }
}

impl Slurm {
    /// The site must have a database: without one, some releases end the process here.
    pub fn connect_to_database(self) -> Result<Database, Error> {
        let connect = self.0.functions.slurmdb_connection_get()?;
        // SAFETY: errno belongs to this thread, and the call takes null for no flags.
        let connection = unsafe {
            *libc::__errno_location() = 0;
            connect(ptr::null_mut())
        };
        // A failure leaves a connection too, so sacct also goes by errno.
        let code = errno();
        let database =
            NonNull::new(connection).map(|connection| Database { slurm: self, connection });
        database.filter(|_| code == 0).ok_or_else(|| self.failure(code))
    }
}

fn errno() -> i32 {
    io::Error::last_os_error().raw_os_error().unwrap_or_default()
}

impl Database {
    /// Every run of the jobs, with its true times, as `sacct --duplicates` lists them.
    pub fn jobs(&mut self, wanted: &JobCondition) -> Result<Listed<slurmdb_job_rec_t>, Error> {
        let (slurm, constants) = (self.slurm, self.slurm.constants());
        let (functions, places) = (&slurm.0.functions, &slurm.0.layout.structs.slurmdb_job_cond_t);
        let (get, add_ids) = (functions.slurmdb_jobs_get()?, functions.slurm_addto_step_list()?);

        // The items' struct changes within a release, so libslurm builds them.
        let ids = slurm.new_list(Some(functions.slurm_destroy_selected_step()?))?;
        for id in wanted.ids {
            // SAFETY: the call copies the text before it parses it.
            unsafe { add_ids(ids.address.as_ptr(), id.as_ptr().cast_mut()) };
        }
        let cluster = [wanted.cluster.to_owned()];
        let clusters = slurm.list_of(&cluster)?;
        let (uids, accounts) = (slurm.list_of(wanted.uids)?, slurm.list_of(wanted.accounts)?);
        let flags = constants.JOBCOND_FLAG_DUP
            | constants.JOBCOND_FLAG_NO_TRUNC
            | if wanted.with_steps { 0 } else { constants.JOBCOND_FLAG_NO_STEP };

        let mut condition = Zeroed::new(constants.JOB_CONDITION_SIZE);
        // SAFETY: each member is given its own type, and the lists outlive the call.
        unsafe {
            condition.set(places.flags, flags);
            // Zero would be a filter.
            condition.set(places.db_flags, constants.SLURMDB_JOB_FLAG_NOTSET);
            condition.set(places.usage_start, wanted.since);
            condition.set(places.cluster_list, clusters.address);
            condition.set(places.userid_list, uids.address);
            condition.set(places.acct_list, accounts.address);
            // Even an empty list would get a query past MaxQueryTimeRange.
            condition.set(places.step_list, Some(ids.address).filter(|_| !wanted.ids.is_empty()));
            self.listed(get(self.connection.as_ptr(), condition.as_mut_ptr()))
        }
    }

    /// The association of each account of a cluster, and none of its users'.
    pub fn accounts(&mut self, cluster: &CStr) -> Result<Listed<slurmdb_assoc_rec_t>, Error> {
        let (slurm, places) = (self.slurm, &self.slurm.0.layout.structs.slurmdb_assoc_cond_t);
        let get = slurm.0.functions.slurmdb_associations_get()?;
        // An account's own association has the empty name as its user.
        let (cluster, no_user) = ([cluster.to_owned()], [CString::default()]);
        let (clusters, users) = (slurm.list_of(&cluster)?, slurm.list_of(&no_user)?);
        let mut condition = Zeroed::new(slurm.constants().ASSOC_CONDITION_SIZE);
        // SAFETY: both members are lists, which outlive the call. Its list is of associations.
        unsafe {
            condition.set(places.cluster_list, clusters.address);
            condition.set(places.user_list, users.address);
            self.listed(get(self.connection.as_ptr(), condition.as_mut_ptr()))
        }
    }

    pub fn tres(&mut self) -> Result<Listed<slurmdb_tres_rec_t>, Error> {
        let get = self.slurm.0.functions.slurmdb_tres_get()?;
        // SAFETY: null is no condition, and the list is of TRES.
        unsafe { self.listed(get(self.connection.as_ptr(), ptr::null_mut())) }
    }

    /// With those that were deleted, as past runs may have had them.
    pub fn qos(&mut self) -> Result<Listed<slurmdb_qos_rec_t>, Error> {
        let (library, constants) = (self.slurm.0, self.slurm.constants());
        let (get, places) =
            (library.functions.slurmdb_qos_get()?, &library.layout.structs.slurmdb_qos_cond_t);
        let mut condition = Zeroed::new(constants.QOS_CONDITION_SIZE);
        // SAFETY: a release has one of these two members, of 16 bits. The list is of QOS.
        unsafe {
            match places.flags.width {
                0 => condition.set(places.with_deleted, 1_u16),
                _ => condition.set(places.flags, constants.QOS_COND_FLAG_WITH_DELETED),
            }
            self.listed(get(self.connection.as_ptr(), condition.as_mut_ptr()))
        }
    }

    /// # Safety
    /// `list` must be what a request has just returned: null, or a list of `T`s that is ours.
    unsafe fn listed<T>(&self, list: *mut list_t) -> Result<Listed<T>, Error> {
        let address = NonNull::new(list).ok_or_else(|| self.slurm.failure(errno()))?;
        Ok(Listed { list: OwnedList { address, slurm: self.slurm }, kind: PhantomData })
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if let Ok(close) = self.slurm.0.functions.slurmdb_connection_close() {
            let mut connection = self.connection.as_ptr();
            // SAFETY: it is open, and is not used again.
            unsafe { close(&raw mut connection) };
        }
    }
}
