//! The limits of the accounts that the controller hides, from slurmdbd.

use std::{
    ffi::{CStr, CString},
    sync::mpsc,
    thread,
    time::Duration,
};

use foldhash::HashMap;
use slurm_sys::{self as sys, Record, Slurm, slurmdb_assoc_rec_t};

use super::{
    history::{counts, tres_names},
    quotas::TresMeasure,
    values::{finite, text},
};
use crate::{
    model::{Measure, Quota, QuotaScope, RecordedAccount, Text},
    process::diagnostics::{timed, trace},
};

/// A view has an answer without them, so a slurmdbd that hangs must not use up its time.
const PATIENCE: Duration = Duration::from_secs(5);

/// Empty if slurmdbd does not tell.
pub fn load(slurm: Slurm, cluster: CString) -> Vec<RecordedAccount> {
    let (done, outcome) = mpsc::channel();
    let ask =
        move || done.send(timed("load accounts from slurmdbd", || request(slurm, &cluster))).ok();
    // If no thread can be had, the channel closes.
    let _ = thread::Builder::new().spawn(ask);
    let accounts = outcome.recv_timeout(PATIENCE).map_err(|error| error.to_string());
    let accounts = accounts.and_then(|accounts| accounts.map_err(|error| error.to_string()));
    accounts
        .inspect_err(|why| trace(format_args!("going on without slurmdbd: {why}")))
        .unwrap_or_default()
}

fn request(slurm: Slurm, cluster: &CStr) -> Result<Vec<RecordedAccount>, sys::Error> {
    let mut database = slurm.connect_to_database()?;
    let (names, reply) = (tres_names(&mut database)?, database.accounts(cluster)?);
    Ok(reply.records()?.into_iter().map(|raw| account(raw, &names)).collect())
}

fn account(raw: Record<slurmdb_assoc_rec_t>, tres_names: &HashMap<u32, String>) -> RecordedAccount {
    let of_counts = [
        (Measure::RunningJobs, raw.grp_jobs()),
        (Measure::SubmittedJobs, raw.grp_submit_jobs()),
        (Measure::WallMinutes, raw.grp_wall()),
    ];
    let of_counts =
        of_counts.into_iter().filter_map(|(measure, limit)| Some((measure, finite(limit)?.into())));
    let lists: [(TresMeasure, _); 3] = [
        (Measure::Tres, raw.grp_tres()),
        (Measure::TresMinutes, raw.grp_tres_mins()),
        (Measure::TresRunMinutes, raw.grp_tres_run_mins()),
    ];
    let of_lists = lists.into_iter().flat_map(|(measure, list)| {
        let set = counts(list).filter(|&(_, limit)| limit < sys::NO_VAL64);
        set.filter_map(move |(id, limit)| {
            Some((measure(tres_names.get(&id)?.as_str().into()), limit))
        })
    });
    let quota = |(measure, limit)| Quota { scope: QuotaScope::Group, measure, limit };
    RecordedAccount {
        name: text(raw.acct()).unwrap_or_default().into(),
        parent: text(raw.parent_acct()).map(Text::from),
        quotas: of_counts.chain(of_lists).map(quota).collect(),
    }
}
