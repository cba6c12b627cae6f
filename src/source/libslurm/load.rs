//! One read of the cluster: an RPC for each kind of record that is needed, all at once.

use std::{
    panic,
    thread::{self, Scope},
};

use jiff::Timestamp;
use slurm_sys::Slurm;

use super::{accounting, config, jobs, licenses, nodes, partitions, priorities, reservations};
use crate::{
    error::{Error, Result, SlurmCode},
    model::{Cluster, Index, Job, JobScope, Needs, Origin, Records},
    source::{node_partitions, users},
};

/// Each RPC opens its own connection, and Slurm's daemons make the same calls from many threads.
/// This host's settings stand in for the controller's where the view needs no policy.
pub fn cluster(slurm: Slurm, needs: &Needs) -> Result<Cluster> {
    let (now, mut warnings) = (Timestamp::now(), Vec::new());
    let load_partitions = || {
        // Done here because this thread would otherwise wait while the first RPC loads plugins.
        if needs.uses_settings() && !needs.policy {
            config::local(slurm)?;
        }
        let listed = partitions::load(slurm, needs.all)?;
        let is_wide = needs.nodes && needs.only_node.is_none();
        Ok((is_wide.then(|| node_partitions::of(&listed, |_| true)), listed))
    };
    thread::scope(|scope| {
        let partitions = start(scope, needs.nodes || needs.partitions, load_partitions);
        let jobs = start(scope, needs.jobs.is_some(), move || {
            needs.jobs.map_or(Ok(Vec::new()), |which| jobs::load(slurm, which, needs))
        });
        let reservations = start(scope, needs.reservations, move || reservations::load(slurm));
        let config = start(scope, needs.policy, move || config::load(slurm));
        let accounting =
            start(scope, needs.accounting.is_some(), move || accounting::load(slurm, needs));
        let licenses = start(scope, needs.licenses, move || licenses::load(slurm));
        let priorities = start(scope, needs.priority_factors, move || priorities::load(slurm));
        let nodes = needs.nodes.then(|| nodes::request(slurm, needs)).transpose()?;
        // If there is no such node, all are copied, to suggest the name that was meant.
        let is_there = |name: &&str| nodes.as_ref().is_some_and(|reply| nodes::has(reply, name));
        let only_node = needs.only_node.as_deref().filter(is_there);

        let (partitions, of_nodes) = match partitions() {
            Ok(Some((of_nodes, listed))) => {
                let of_nodes = of_nodes.unwrap_or_else(|| {
                    let listed = if needs.nodes { &listed[..] } else { &[] };
                    node_partitions::of(listed, |name| only_node.is_none_or(|only| only == name))
                });
                let partitions = listed.into_iter().map(|(partition, _)| partition);
                (Records::Loaded(partitions.collect()), of_nodes)
            }
            Ok(None) => Default::default(),
            Err(error) if is_denial(&error) => {
                let warning =
                    "partitions are private on this cluster (PrivateData), so they are not shown";
                warnings.push(warning.to_owned());
                (Records::Refused, Default::default())
            }
            Err(error) => return Err(error),
        };
        let nodes = nodes.map(|reply| nodes::copy(slurm, reply, of_nodes, only_node));
        let (nodes, jobs) = (nodes.transpose()?, jobs()?);
        let may_be_private = jobs.as_ref().is_some_and(|jobs| are_all_own(jobs, needs));
        Ok(Cluster {
            nodes: Records::if_asked(nodes),
            jobs: Records::if_asked(jobs),
            reservations: Records::if_asked(reservations()?),
            config: match config()? {
                Some(of_controller) => Records::Loaded(of_controller),
                None if may_be_private => Records::Loaded(config::load(slurm)?),
                None if needs.uses_settings() => Records::Loaded(config::local(slurm)?.clone()),
                None => Records::NotAsked,
            },
            accounting: accounting()?.unwrap_or_default(),
            licenses: Records::if_asked(licenses()?),
            priority_factors: match priorities() {
                Err(error) if is_denial(&error) => Records::Refused,
                outcome => Records::if_asked(outcome?),
            },
            own_jobs: Records::NotAsked,
            history: Records::NotAsked,
            partitions,
            warnings,
            now,
            origin: Origin::Libslurm,
            name: None,
            is_remote: false,
            viewer: None,
            index: Index::default(),
        })
    })
}

/// Whether a read of everyone's jobs found only the viewer's. They may then be private, whatever
/// this host's slurm.conf says.
fn are_all_own(jobs: &[Job], needs: &Needs) -> bool {
    let is_narrow = matches!(needs.jobs, Some(JobScope::User(_) | JobScope::Only(_)));
    let own = Some(users::own_uid());
    !is_narrow && jobs.iter().all(|job| job.uid == own)
}

fn is_denial(error: &Error) -> bool {
    matches!(error, Error::Slurm(failure) if failure.code == SlurmCode::AccessDenied)
}

/// Starts `load` on a thread if it is needed, and returns a closure that waits for its outcome.
/// If no thread can be started, as under a limit on processes, the closure runs `load` itself.
fn start<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    is_needed: bool,
    load: impl FnOnce() -> Result<T> + Copy + Send + 'scope,
) -> impl FnOnce() -> Result<Option<T>> {
    let thread = is_needed.then(|| thread::Builder::new().spawn_scoped(scope, load));
    move || {
        let outcome = thread.map(|thread| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
            Err(_) => load(),
        });
        outcome.transpose()
    }
}
