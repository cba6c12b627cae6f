//! Chooses the back end that reads one live cluster.

mod history;
mod narrow;

use std::{env, path::Path, time::Duration};

#[cfg(libslurm)]
use super::libslurm::{self, Libslurm};
#[cfg(feature = "scontrol")]
use super::scontrol::live::Scontrol;
use super::{
    options::{Backend, LiveOptions},
    second_round,
    snapshot::Snapshot,
    users,
    wait::Wait,
};
use crate::{
    error::{Error, NO_ACCOUNTING, Result, WITHOUT_SLURM},
    model::{Cluster, HistoryQuery, Job, Needs, Since, Text},
    process::diagnostics::{trace, warn},
};

/// The back ends of this build, for `--version`.
pub fn backends() -> String {
    let built_in = [
        #[cfg(libslurm)]
        format!("libslurm (Slurm {})", libslurm::releases()),
        #[cfg(feature = "scontrol")]
        "scontrol".to_owned(),
    ];
    built_in.join(", ")
}

enum Reader {
    #[cfg(libslurm)]
    Libslurm(Box<Libslurm>),
    #[cfg(feature = "scontrol")]
    Scontrol(Scontrol),
}

impl Reader {
    fn read(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        match *self {
            #[cfg(libslurm)]
            Self::Libslurm(ref mut reader) => reader.read(needs, wait),
            #[cfg(feature = "scontrol")]
            Self::Scontrol(ref reader) => reader.read(needs, wait),
        }
    }

    fn history(
        &mut self,
        query: &HistoryQuery,
        cluster: &Cluster,
        wait: &Wait,
    ) -> Result<Vec<Job>> {
        match *self {
            #[cfg(libslurm)]
            Self::Libslurm(ref mut reader) => reader.history(query, cluster, wait),
            #[cfg(feature = "scontrol")]
            Self::Scontrol(ref reader) => {
                super::sacct::live::read(query, cluster, &reader.seal, wait)
            }
        }
    }
}

/// A back end, or why it cannot be had.
type Attempt = Result<Reader, String>;

pub struct Live {
    reader: Reader,
    timeout: Duration,
    /// The name given to `-M`.
    remote: Option<Text>,
}

impl Live {
    pub fn open(options: &LiveOptions) -> Result<Self> {
        let remote = options.clusters.first().map(|name| name.as_str().into());
        check_environment(remote.is_some())?;
        Ok(Self { reader: choose(options)?, timeout: options.timeout, remote })
    }

    pub fn read(&mut self, needs: &Needs, announce: bool) -> Result<Cluster> {
        #[cfg(libslurm)]
        libslurm::free_spent_replies();
        let wait = Wait::new(self.timeout, announce);
        if let Some(query) = needs.history.as_ref().filter(|_| needs.is_for_cards) {
            return self.read_for_cards(needs, query, &wait);
        }
        match self.read_narrowly(needs, &wait)? {
            Some(cluster) => Ok(cluster),
            None => self.read_rounds(needs, &wait),
        }
    }

    fn read_rounds(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        let first = self.read_first(needs, wait)?;
        let mut cluster = self.read_second(first, needs, wait)?;
        // It comes last, as a slow slurmdbd may use up the time.
        if let Some(query) = &needs.history {
            self.add_history(&mut cluster, query, wait);
        }
        Ok(cluster)
    }

    fn read_second(&mut self, mut cluster: Cluster, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        if let Some(further) = second_round::needs(needs, &cluster) {
            let second = self.reader.read(&further, wait)?;
            second_round::absorb(&mut cluster, &further, second);
            note_operator(&mut cluster);
        }
        Ok(cluster)
    }

    fn read_first(&mut self, needs: &Needs, wait: &Wait) -> Result<Cluster> {
        // This host's slurm.conf says nothing of another cluster's settings.
        let policy = needs.policy || self.remote.is_some();
        let mut cluster = self.reader.read(&Needs { policy, ..needs.clone() }, wait)?;
        cluster.viewer = Some(users::viewer(
            needs.policy
                || needs.preemption
                || needs.own_limits
                || cluster.settings().has_private_data(),
        ));
        cluster.name = self.remote.clone().or_else(|| cluster.settings().cluster_name.clone());
        cluster.is_remote = self.remote.is_some();
        Ok(cluster)
    }

    pub fn snapshot(&mut self, since: Option<Since>) -> Result<Snapshot> {
        let wait = Wait::new(self.timeout, true);
        let mut cluster = self.read_first(&Snapshot::needs(), &wait)?;
        let further = Snapshot::further_needs(&cluster);
        let listed = self.reader.read(&further, &wait)?;
        let names = cluster.partitions.iter().map(|partition| partition.name.clone());
        let unlisted_partitions = names.filter(|name| listed.partition(name).is_none()).collect();
        cluster.absorb(listed);
        note_operator(&mut cluster);
        if let Some(query) = HistoryQuery::of_all(since) {
            self.add_history(&mut cluster, &query, &wait);
            if !cluster.history.is_loaded() {
                return Err(Error::Read(
                    cluster.warnings.pop().unwrap_or_else(|| NO_ACCOUNTING.to_owned()),
                ));
            }
        }
        Ok(Snapshot { unlisted_partitions, ..Snapshot::of(cluster) })
    }
}

fn note_operator(cluster: &mut Cluster) {
    if let Some((viewer, accounting)) = cluster.viewer.as_mut().zip(cluster.accounting.loaded()) {
        let record = viewer.name.as_deref().and_then(|name| accounting.user(name));
        viewer.is_operator = record.is_some_and(|user| user.is_operator);
    }
}

fn choose(options: &LiveOptions) -> Result<Reader> {
    let mut tried = String::new();
    for (backend, name) in [(Backend::Libslurm, "libslurm"), (Backend::Scontrol, "scontrol")] {
        if ![Backend::Auto, backend].contains(&options.backend) {
            continue;
        }
        let attempt =
            if backend == Backend::Libslurm { libslurm(options)? } else { scontrol(options) };
        match attempt {
            Ok(reader) => {
                match options.backend {
                    Backend::Auto => {
                        trace(format_args!("source: {name}, the first that works{tried}"))
                    }
                    _ => trace(format_args!("source: {name}, as --backend asks")),
                }
                return Ok(reader);
            }
            Err(why) => tried += &format!("\n  {name}: {why}"),
        }
    }
    Err(Error::Read(format!("cannot reach Slurm. Tried:{tried}\n{WITHOUT_SLURM}")))
}

#[cfg(libslurm)]
#[allow(unsafe_code)]
fn libslurm(options: &LiveOptions) -> Result<Attempt> {
    let cluster = options.clusters.first().map(String::as_str);
    // SAFETY: `main` opens its one source before it starts any other work, and exits if that fails.
    let opened =
        unsafe { Libslurm::open(options.full_config, cluster, &Wait::new(options.timeout, true)) };
    Ok(opened?.map(|reader| Reader::Libslurm(Box::new(reader))))
}

#[cfg(not(libslurm))]
fn libslurm(_: &LiveOptions) -> Result<Attempt> {
    Ok(Err("not in this build".to_owned()))
}

#[cfg(feature = "scontrol")]
fn scontrol(options: &LiveOptions) -> Attempt {
    Scontrol::find(options.clusters.first().cloned()).map(Reader::Scontrol)
}

#[cfg(not(feature = "scontrol"))]
fn scontrol(_: &LiveOptions) -> Attempt {
    Err("not in this build; rebuild with --features scontrol".to_owned())
}

fn check_environment(is_remote: bool) -> Result<()> {
    if !is_remote && env::var_os("SLURM_CLUSTERS").is_some_and(|clusters| !clusters.is_empty()) {
        warn("SLURM_CLUSTERS is set, but cinfo shows the local cluster only; -M shows others");
    }
    // Slurm's clients wait a minute for this file to appear.
    if let Some(path) = env::var_os("SLURM_CONF")
        && let Err(error) = Path::new(&path).metadata()
    {
        return Err(Error::Read(format!(
            "SLURM_CONF names '{}': {error}\n  Point it at slurm.conf, or unset it.\n{WITHOUT_SLURM}",
            path.display()
        )));
    }
    Ok(())
}
