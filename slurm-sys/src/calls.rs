//! Requests to the controller. Each is one RPC on its own connection, so several may run at once.

use std::{
    convert::identity,
    ffi::{CStr, CString, c_int},
    io,
    ptr::{self, NonNull},
};

use libc::time_t;

use crate::{
    error::Error,
    layout::{Constants, Place, names::*},
    library::{Library, ListDelF, borrow_string, slurm_step_id_t},
    record::Record,
};

/// The library once it has read its configuration.
#[derive(Clone, Copy)]
pub struct Slurm(pub(crate) &'static Library);

impl Slurm {
    /// Reads the given slurm.conf, or the one that libslurm finds, and loads the plugins.
    /// libslurm ends the process if either fails.
    ///
    /// # Safety
    /// This must be the only call in the process. It sets SLURM_CONF, so no other thread may use
    /// the environment meanwhile.
    pub unsafe fn init(library: &'static Library, conf: Option<&CStr>) -> Result<Self, Error> {
        let init = library.functions.slurm_init()?;
        // SAFETY: the caller's promise; the path is null or a C string.
        unsafe { init(conf.map_or(ptr::null(), CStr::as_ptr)) };
        Ok(Self(library))
    }

    /// Asks slurmdbd where another cluster's controller is, and sends every later request there.
    /// Returns whether there is such a cluster that this library can talk to.
    ///
    /// # Safety
    /// It writes a global of the library, so no other call may be running.
    pub unsafe fn direct_to(self, cluster: &CStr) -> Result<bool, Error> {
        let functions = &self.0.functions;
        let (look_up, first) =
            (functions.slurmdb_get_info_cluster()?, functions.slurm_list_peek()?);
        let global = self.0.address_of(c"working_cluster_rec");
        let global = global.ok_or(Error::MissingSymbol("working_cluster_rec"))?;
        // SAFETY: the call only reads the name. Its list is never freed, so the record lasts.
        unsafe {
            let clusters = NonNull::new(look_up(cluster.as_ptr().cast_mut()));
            let record = clusters.and_then(|list| NonNull::new(first(list.as_ptr())));
            Ok(record.map(|record| global.cast().write(record)).is_some())
        }
    }

    pub fn release(self) -> &'static str {
        self.0.layout.release
    }

    pub fn constants(self) -> &'static Constants {
        &self.0.layout.constants
    }

    pub fn load_nodes(self, show_flags: u16) -> Result<Reply<node_info_msg_t>, Error> {
        let functions = &self.0.functions;
        let (load, free) = (functions.slurm_load_node()?, functions.slurm_free_node_info_msg()?);
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(0, reply, show_flags), free) }
    }

    pub fn load_partitions(self, show_flags: u16) -> Result<Reply<partition_info_msg_t>, Error> {
        let load = self.0.functions.slurm_load_partitions()?;
        let free = self.0.functions.slurm_free_partition_info_msg()?;
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(0, reply, show_flags), free) }
    }

    pub fn load_reservations(self) -> Result<Reply<reserve_info_msg_t>, Error> {
        let load = self.0.functions.slurm_load_reservations()?;
        let free = self.0.functions.slurm_free_reservation_info_msg()?;
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(0, reply), free) }
    }

    /// Given the `last_update` of an earlier reply, this fails with `SLURM_NO_CHANGE_IN_DATA` if
    /// that reply still holds. Given 0, it never does.
    pub fn load_jobs(self, since: time_t, show_flags: u16) -> Result<Reply<job_info_msg_t>, Error> {
        let functions = &self.0.functions;
        let (load, free) = (functions.slurm_load_jobs()?, functions.slurm_free_job_info_msg()?);
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(since, reply, show_flags), free) }
    }

    /// One job, with the other tasks of an array or components of a heterogeneous job that it leads.
    pub fn load_job(self, job_id: u32, show_flags: u16) -> Result<Reply<job_info_msg_t>, Error> {
        let functions = &self.0.functions;
        let free = functions.slurm_free_job_info_msg()?;
        if let Ok(load) = functions.load_job_by_number() {
            // SAFETY: a load and its partner.
            return unsafe { self.request(|reply| load(reply, job_id, show_flags), free) };
        }
        let load = functions.slurm_load_job()?;
        let id = slurm_step_id_t { sluid: 0, job_id, step_het_comp: NO_VAL, step_id: NO_VAL };
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(reply, id, show_flags), free) }
    }

    pub fn load_user_jobs(self, uid: u32, show_flags: u16) -> Result<Reply<job_info_msg_t>, Error> {
        let functions = &self.0.functions;
        let (load, free) = (functions.slurm_load_job_user()?, functions.slurm_free_job_info_msg()?);
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(reply, uid, show_flags), free) }
    }

    /// The settings that the controller is running with.
    pub fn load_config(self) -> Result<Reply<slurm_conf_t>, Error> {
        let functions = &self.0.functions;
        let load = functions.slurm_load_ctl_conf()?;
        let free = functions.slurm_free_conf().or(functions.slurm_free_ctl_conf())?;
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(0, reply), free) }
    }

    /// The settings in this host's slurm.conf, which cost no RPC.
    pub fn local_config(self) -> Result<Record<'static, slurm_conf_t>, Error> {
        // `slurm_init` has filled this global, and no call of this crate changes it.
        let address = self.0.address_of(c"slurm_conf").ok_or(Error::MissingSymbol("slurm_conf"))?;
        Ok(Record { address: address.cast(), library: self.0 })
    }

    pub fn load_licenses(self, show_flags: u16) -> Result<Reply<license_info_msg_t>, Error> {
        let load = self.0.functions.slurm_load_licenses()?;
        let free = self.0.functions.slurm_free_license_info_msg()?;
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(0, reply, show_flags), free) }
    }

    /// The factors of every pending job's priority.
    pub fn load_priorities(
        self,
        show_flags: u16,
    ) -> Result<Reply<priority_factors_response_msg_t>, Error> {
        let functions = &self.0.functions;
        let free = functions.slurm_free_priority_factors_response_msg()?;
        if let Ok(load) = functions.load_filtered_job_prio() {
            let (no_list, no_text) = (ptr::null_mut(), ptr::null_mut());
            // SAFETY: a load and its partner; a null filter lets every job through.
            return unsafe {
                self.request(|reply| load(reply, no_list, no_text, no_list, show_flags), free)
            };
        }
        let load = functions.slurm_load_job_prio()?;
        // SAFETY: a load and its partner.
        unsafe { self.request(|reply| load(reply, show_flags), free) }
    }

    /// The controller's copy of the accounting records: every account and QOS, but only these
    /// users' own records and associations.
    pub fn load_assoc_mgr(self, names: &[CString]) -> Result<Reply<assoc_mgr_info_msg_t>, Error> {
        let (functions, constants) = (&self.0.functions, self.constants());
        let load = functions.slurm_load_assoc_mgr_info()?;
        let free = functions.slurm_free_assoc_mgr_info_msg()?;

        let places = &self.0.layout.structs.assoc_mgr_info_request_msg_t;
        let flags = constants.ASSOC_MGR_INFO_FLAG_ASSOC
            | constants.ASSOC_MGR_INFO_FLAG_QOS
            | constants.ASSOC_MGR_INFO_FLAG_USERS;
        let users = self.list_of(names)?;
        let mut request = Zeroed::new(constants.ASSOC_MGR_REQUEST_SIZE);
        // SAFETY: each member is given its own type, and the request's other filters are null.
        unsafe {
            request.set(places.user_list, users.address);
            request.set(places.flags, flags);
            self.request(|reply| load(request.as_mut_ptr(), reply), free)
        }
    }

    /// An empty list, which will free its items with `free_item`.
    pub(crate) fn new_list(self, free_item: ListDelF) -> Result<OwnedList, Error> {
        let create = self.0.functions.slurm_list_create()?;
        // SAFETY: it takes any destructor, or none.
        let address = NonNull::new(unsafe { create(free_item) });
        Ok(OwnedList {
            address: address.ok_or(Error::CallFailed("slurm_list_create"))?,
            slurm: self,
        })
    }

    /// The list only points to the `strings`, which must outlive any call that is given it.
    pub(crate) fn list_of(self, strings: &[CString]) -> Result<OwnedList, Error> {
        let (functions, list) = (&self.0.functions, self.new_list(None)?);
        for string in strings {
            let (list, item) = (list.address.as_ptr(), string.as_ptr().cast_mut().cast());
            // SAFETY: the list only keeps the pointer.
            unsafe {
                match functions.list_append_returning() {
                    Ok(append) => _ = append(list, item),
                    Err(_) => functions.slurm_list_append()?(list, item),
                }
            }
        }
        Ok(list)
    }

    /// # Safety
    /// `load` must write a reply to its argument when it succeeds, and `free` must free that.
    unsafe fn request<T>(
        self,
        load: impl FnOnce(*mut *mut T) -> c_int,
        free: unsafe extern "C" fn(*mut T),
    ) -> Result<Reply<T>, Error> {
        let mut reply = ptr::null_mut();
        let status = load(&raw mut reply);
        let errno = io::Error::last_os_error().raw_os_error();
        if status == 0 {
            let address = NonNull::new(reply).ok_or(Error::EmptyReply)?;
            return Ok(Reply { record: Record { address, library: self.0 }, free });
        }
        // The job calls may return their code; the others leave it in errno.
        Err(self.failure(if status > 0 { status } else { errno.unwrap_or(status) }))
    }

    pub(crate) fn failure(self, code: c_int) -> Error {
        self.0.functions.slurm_strerror().map_or_else(identity, |describe| {
            // SAFETY: it returns a static string for any code.
            let words = unsafe { borrow_string(describe(code)) }.unwrap_or_default();
            Error::Slurm { code, words: words.to_string_lossy().into_owned() }
        })
    }
}

/// The bytes of a request's struct, aligned for any member.
pub(crate) struct Zeroed(Vec<u64>);

impl Zeroed {
    pub fn new(size: usize) -> Self {
        Self(vec![0; size.div_ceil(size_of::<u64>())])
    }

    /// # Safety
    /// `place` must be that of a member of the struct, and `value` of its type.
    pub unsafe fn set<V>(&mut self, place: Place, value: V) {
        assert_eq!(usize::from(place.width), size_of::<V>());
        // SAFETY: the caller's promise.
        unsafe { self.as_mut_ptr::<V>().byte_add(place.offset.into()).write(value) }
    }

    pub fn as_mut_ptr<T>(&mut self) -> *mut T {
        self.0.as_mut_ptr().cast()
    }
}

pub(crate) struct OwnedList {
    pub address: NonNull<list_t>,
    pub slurm: Slurm,
}

// SAFETY: a list is plain memory that belongs to no thread.
unsafe impl Send for OwnedList {}

impl Drop for OwnedList {
    fn drop(&mut self) {
        if let Ok(destroy) = self.slurm.0.functions.slurm_list_destroy() {
            // SAFETY: it is ours, and nothing borrows from it now.
            unsafe { destroy(self.address.as_ptr()) }
        }
    }
}

/// Owns what a load returned.
pub struct Reply<T> {
    /// Valid only until the drop, so it is never given out with this lifetime.
    record: Record<'static, T>,
    free: unsafe extern "C" fn(*mut T),
}

// SAFETY: a reply is plain memory that belongs to no thread.
unsafe impl<T> Send for Reply<T> {}

impl<T> Reply<T> {
    pub fn record(&self) -> Record<'_, T> {
        self.record
    }
}

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        // SAFETY: `free` belongs to the load that made the reply, and nothing borrows from it now.
        unsafe { (self.free)(self.record.address.as_ptr()) }
    }
}

/// What is allocated on a node.
pub struct Allocated {
    pub cpus: u16,
    pub memory_mib: u64,
}

impl Record<'_, node_info_t> {
    pub fn allocated(self) -> Result<Allocated, Error> {
        if let (Some(cpus), Some(memory_mib)) = (self.alloc_cpus(), self.alloc_memory()) {
            return Ok(Allocated { cpus, memory_mib });
        }
        // To 24.11 the select plugin keeps these.
        const FAILED: Error = Error::CallFailed("slurm_get_select_nodeinfo");
        let get = self.library.functions.slurm_get_select_nodeinfo()?;
        let data = self.select_nodeinfo().ok_or(FAILED)?.address.as_ptr();
        let constants = &self.library.layout.constants;
        let mut allocated = Allocated { cpus: 0, memory_mib: 0 };
        for (kind, target) in [
            (constants.SELECT_NODEDATA_SUBCNT, (&raw mut allocated.cpus).cast()),
            (constants.SELECT_NODEDATA_MEM_ALLOC, (&raw mut allocated.memory_mib).cast()),
        ] {
            // SAFETY: the plugins write 16 bits of CPUs and, whatever slurm.h says, 64 of memory.
            if unsafe { get(data, kind, constants.NODE_STATE_ALLOCATED, target) } != 0 {
                return Err(FAILED);
            }
        }
        Ok(allocated)
    }
}
