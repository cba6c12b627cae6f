//! Several live clusters at once: `-M`.
//!
//! libslurm can talk to only one cluster in a process, and exits on some failures. So each is read
//! by a child, `cinfo snapshot -M NAME`, which is told what the view needs.

use std::{env, io, process::Command, sync::mpsc};

use clap::ValueEnum;

use super::{
    child::{self, Ended},
    options::{LiveOptions, Reading},
    snapshot,
    wait::Wait,
};
use crate::{
    error::{Error, Result},
    model::{Cluster, Needs},
    process::diagnostics::{is_verbose, trace},
};

pub fn read(options: &LiveOptions, needs: &Needs, announce: bool) -> Result<Reading> {
    let wait = Wait::new(options.timeout, announce);
    let names =
        if options.wants_all_clusters() { all_names(&wait)? } else { options.clusters.clone() };
    let program = env::current_exe()
        .map_err(|error| Error::Read(format!("cannot find cinfo's own program: {error}")))?;
    let (sender, ended) = mpsc::channel();
    let mut outcomes: Vec<Option<Result<Cluster>>> = Vec::new();
    let mut children = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let mut command = Command::new(&program);
        command.args(arguments(name, options, needs));
        let sender = sender.clone();
        let on_end = move |outcome| _ = sender.send((index, outcome));
        match child::start(&mut command, String::new(), child::read_all, on_end) {
            Ok(guard) => {
                children.push(guard);
                outcomes.push(None);
            }
            Err(error) => outcomes.push(Some(cluster_from(Err(error), needs))),
        }
    }
    while let Some(oldest) = outcomes.iter().position(Option::is_none) {
        // A child that has already answered counts, even if the timeout has passed since.
        let next = ended
            .try_recv()
            .or_else(|_| wait.receive(&ended, || format!("cluster {}", names[oldest])));
        match next {
            Ok((index, outcome)) => {
                _ = outcomes[index].get_or_insert_with(|| cluster_from(outcome, needs))
            }
            Err(timeout) => outcomes[oldest] = Some(Err(timeout)),
        }
    }
    let mut reading = Reading::of(Vec::new());
    for (name, outcome) in names.into_iter().zip(outcomes.into_iter().flatten()) {
        match outcome {
            Ok(cluster) => reading.clusters.push(cluster),
            Err(error) => reading.failures.push((name, error)),
        }
    }
    Ok(reading)
}

fn arguments(name: &str, options: &LiveOptions, needs: &Needs) -> impl Iterator<Item = String> {
    let backend = options.backend.to_possible_value().expect("none is skipped");
    let arguments = [
        Some("snapshot".to_owned()),
        Some(format!("--clusters={name}")),
        Some(format!("--needs={}", snapshot::write_needs(needs))),
        Some(format!("--backend={}", backend.get_name())),
        Some(format!("--timeout={}", options.timeout.as_secs_f64())),
        options.full_config.then(|| "--full-config".to_owned()),
        is_verbose().then(|| "--verbose".to_owned()),
    ];
    arguments.into_iter().flatten()
}

fn cluster_from(outcome: io::Result<Ended<Vec<u8>>>, needs: &Needs) -> Result<Cluster> {
    let ended = outcome.map_err(|error| Error::Read(format!("cannot start a reader: {error}")))?;
    let said = String::from_utf8_lossy(&ended.stderr);
    if !ended.status.success() {
        return Err(Error::Read(match said.trim_end() {
            "" => format!("its reader failed ({})", ended.status),
            said => said.replace("cinfo: ", ""),
        }));
    }
    said.lines().for_each(|line| trace(line.trim_start_matches("cinfo: ")));
    let mut snapshots =
        snapshot::parse(&String::from_utf8_lossy(&ended.stdout), None).map_err(Error::Read)?;
    let snapshot =
        snapshots.pop().ok_or_else(|| Error::Read("its reader printed nothing".to_owned()))?;
    let mut cluster = snapshot.select(needs);
    cluster.is_remote = true;
    Ok(cluster)
}

/// Every cluster that slurmdbd knows.
fn all_names(wait: &Wait) -> Result<Vec<String>> {
    let fail = |why: &str| {
        Error::Read(format!(
            "-M all cannot list the clusters with sacctmgr: {}\n  It needs slurmdbd. Without it, give \
             --from a snapshot of each cluster.",
            why.trim()
        ))
    };
    let mut command = Command::new("sacctmgr");
    command.args(["--noheader", "--parsable2", "show", "clusters", "format=Cluster"]);
    command.env_remove("SACCTMGR_JSON").env_remove("SACCTMGR_YAML");
    let ended = child::run(&mut command, String::new(), wait, "slurmdbd's list of clusters")?;
    let Ended { status, stdout, stderr } = ended.map_err(|error| fail(&error.to_string()))?;
    let names: Vec<String> = String::from_utf8_lossy(&stdout).lines().map(str::to_owned).collect();
    match status.success() {
        false => Err(fail(&String::from_utf8_lossy(&stderr))),
        true if names.is_empty() => Err(fail("it names none")),
        true => Ok(names),
    }
}
