//! Snapshots and saved scontrol text: `--from` and `--demo`.

use jiff::{Timestamp, tz::TimeZone};

use super::{
    age,
    bounds::MAX_INPUT_MIB,
    options::{Reading, SavedOptions},
    paste,
    sacct::{self, Runs},
    saved_text,
    scontrol::Parser,
    snapshot::{self, Snapshot},
};
use crate::{
    error::{Error, Result},
    model::{
        Cluster, History, HistoryQuery, Job, Needs, Origin, PriorityFactors, Records, Since,
        natural,
    },
    process::{diagnostics::timed, input, printable::excerpt},
};

const DEMO: &str = include_str!("demo.txt");
/// Whose accounts the demo has, and so who `--me` is there.
pub const DEMO_USER: &str = "user1";
const DEMO_HISTORY: &str = include_str!("demo_history.txt");
/// The points for age, association and fair share of the demo's queue for GPUs.
const DEMO_PRIORITIES: [(u32, [i64; 3]); 3] =
    [(4145, [10, 3400, 710]), (4146, [10, 3400, 460]), (4147, [10, 3000, 200])];
/// 2026-03-10T09:00:00Z, when the demo cluster was as its text says.
const DEMO_TIME: Timestamp = Timestamp::constant(1_773_133_200, 0);

/// What the files hold: the text of one cluster, or snapshots of any number.
enum Saved {
    Text(Box<Snapshot>),
    Snapshots(Reading<Snapshot>),
}

pub fn read(options: &SavedOptions, needs: &Needs) -> Result<Reading> {
    match read_files(options, needs, true)? {
        Saved::Text(text) => {
            let Snapshot { mut cluster, unlisted_partitions, .. } = *text;
            cluster.warnings.extend(gaps(&cluster, needs));
            if !needs.all {
                snapshot::leave_out_partitions(&mut cluster, &unlisted_partitions, needs);
            }
            Ok(Reading::of(vec![cluster]))
        }
        Saved::Snapshots(Reading { clusters, failures }) => {
            let select = |mut snapshot: Snapshot| {
                snapshot.address_to_reader(needs);
                let mut cluster = snapshot.select(needs);
                cluster.origin = Origin::Snapshot;
                cluster.warnings.extend(age::of_snapshot(cluster.now, options.max_age));
                cluster
            };
            Ok(Reading { clusters: clusters.into_iter().map(select).collect(), failures })
        }
    }
}

pub fn snapshot(options: &SavedOptions, since: Option<Since>) -> Result<Snapshot> {
    let history = HistoryQuery::of_all(since);
    match read_files(options, &Needs { history, ..Snapshot::needs() }, false)? {
        Saved::Text(mut text) => {
            let gaps = gaps(&text.cluster, &Snapshot::needs());
            text.cluster.warnings.extend(gaps);
            Ok(*text)
        }
        Saved::Snapshots(snapshots) => snapshots.only(),
    }
}

/// Unless it `is_for_view`, a snapshot is read whole.
fn read_files(options: &SavedOptions, needs: &Needs, is_for_view: bool) -> Result<Saved> {
    if options.files.is_empty() {
        let mut parser = Parser::new(TimeZone::UTC, needs).in_one_round();
        saved_text::add(&mut parser, "the demo", DEMO)?;
        let mut runs = Runs::new(TimeZone::UTC, |_| None);
        if needs.history.is_some() {
            sacct::take_tables("the demo", DEMO_HISTORY, &mut runs)?;
        }
        let mut cluster = parser.finish(Origin::Demo, options.now.unwrap_or(DEMO_TIME));
        let factors = DEMO_PRIORITIES.map(|(job, [age, association, fair_share])| {
            PriorityFactors::new(
                job,
                "gpu".into(),
                [age, association, fair_share, 0, 0, 0, 0, 0, 0],
            )
        });
        cluster.priority_factors = Records::Loaded(factors.into());
        return Ok(of_text(cluster, Some(runs.finish()), needs));
    }
    // scontrol writes local time, with no zone.
    let mut parser = Parser::new(TimeZone::system(), needs).in_one_round();
    let (mut snapshots, mut text_file) = (Reading::of(Vec::new()), None);
    let (mut room, mut has_snapshot) = (MAX_INPUT_MIB << 20, false);
    // The text may be from another machine, where user ids have other names.
    let (mut runs, mut has_runs) = (Runs::new(TimeZone::system(), |_| None), false);
    for path in &options.files {
        let name = input::name(path);
        let fail = |why: String| Error::Read(format!("cannot read {name}: {why}"));
        let mut add_file = || {
            let bytes = timed(format_args!("read {name}"), || input::read(path, room));
            let bytes = bytes.map_err(|error| fail(error.to_string()))?.ok_or_else(|| {
                fail(format!(
                    "the input is past the limit of {MAX_INPUT_MIB} MiB; save fewer records"
                ))
            })?;
            room -= bytes.len() as u64;
            let text = input::text(&bytes);
            let text = paste::without_banner(&text);
            if !snapshot::is_snapshot(text) {
                let rest = sacct::take_tables(&name, text, &mut runs)?;
                has_runs |= rest.is_some();
                if rest.as_ref().is_none_or(|rest| !rest.trim().is_empty()) {
                    saved_text::add(&mut parser, &name, rest.as_deref().unwrap_or(text))?;
                }
                text_file = Some(name.clone());
                return Ok(());
            }
            has_snapshot = true;
            for mut snapshot in snapshot::parse(text, is_for_view.then_some(needs)).map_err(fail)? {
                snapshot.cluster.now = options.now.unwrap_or(snapshot.cluster.now);
                add_snapshot(&mut snapshots.clusters, snapshot, &name).map_err(fail)?;
            }
            Ok(())
        };
        if let Err(error) = timed(format_args!("read and parse {name}"), &mut add_file) {
            snapshots.failures.push((name.into_owned(), error));
        }
    }
    match text_file {
        // Text files are parts of one cluster, so a failure in any of them fails the read.
        _ if !has_snapshot && !snapshots.failures.is_empty() => Err(snapshots.failures.remove(0).1),
        Some(name) if has_snapshot => Err(Error::Usage(format!(
            "{name} is scontrol's text, which cannot be joined to a snapshot\n  \
             `cinfo snapshot --from FILE` makes a snapshot of it."
        ))),
        Some(_) => {
            let cluster = parser.finish(Origin::File, options.now.unwrap_or_else(Timestamp::now));
            Ok(of_text(cluster, has_runs.then(|| runs.finish()), needs))
        }
        None => Ok(Saved::Snapshots(snapshots)),
    }
}

/// Where the text has no jobs of the controller's, sacct's `runs` stand in for them.
fn of_text(mut cluster: Cluster, runs: Option<Vec<Job>>, needs: &Needs) -> Saved {
    if needs.history.is_some() || !cluster.jobs.is_loaded() {
        let history = runs.map(|runs| History { runs, since: None });
        cluster.history = Records::if_found(history, needs.history.is_some());
        cluster.join_history();
    }
    cluster.name = cluster.settings().cluster_name.clone();
    let hidden = cluster.partitions.iter().filter(|partition| partition.is_hidden);
    let unlisted_partitions = hidden.map(|partition| partition.name.clone()).collect();
    Saved::Text(Box::new(Snapshot { unlisted_partitions, ..Snapshot::of(cluster) }))
}

fn add_snapshot(
    snapshots: &mut Vec<Snapshot>,
    mut snapshot: Snapshot,
    file: &str,
) -> Result<(), String> {
    let name = snapshot.cluster.name.get_or_insert_with(|| file.into());
    if snapshots.iter().any(|other| other.cluster.name.as_ref() == Some(name)) {
        return Err(format!(
            "it is a second snapshot of the cluster '{}'; give one of each",
            excerpt(name)
        ));
    }
    snapshots.push(snapshot);
    Ok(())
}

/// What the text lacks that a live read would have had.
fn gaps(cluster: &Cluster, needs: &Needs) -> Vec<String> {
    let mut gaps = Vec::new();
    if needs.nodes && !cluster.nodes.is_loaded() && !needs.is_for_cards {
        let advice = "the input has no node records; add the output of `scontrol -d show node`";
        gaps.push(advice.to_owned());
    }
    if needs.partitions && cluster.partitions.is_loaded() {
        let with_gpus = cluster.nodes.iter().filter(|node| !node.gpus.is_empty());
        let named = with_gpus.flat_map(|node| node.partitions.iter());
        // The cluster's index must not be built yet, as hidden partitions are still to be dropped.
        let recorded: foldhash::HashSet<&str> =
            cluster.partitions.iter().map(|it| &*it.name).collect();
        let missing = natural::distinct(named.filter(|name| !recorded.contains(name)));
        if !missing.is_empty() {
            gaps.push(format!(
                "no GPU counts as available through {:.200}, for want of a record; \
                 add the output of `scontrol --all show partition`",
                missing.join(", ")
            ));
        }
    }
    let totals = cluster.partitions.iter().filter_map(|partition| partition.total_nodes);
    let listed: u64 = totals.map(u64::from).sum();
    let places = cluster.nodes.iter().map(|node| node.partitions.iter().count() as u64);
    if needs.nodes && cluster.nodes.is_loaded() && places.sum::<u64>() * 4 < listed * 3 {
        gaps.push(format!(
            "the input has far fewer nodes ({}) than its partitions' TotalNodes, so it may be \
             cut off; totals count only those",
            cluster.nodes.iter().count()
        ));
    }
    if let Some(job) = cluster.jobs.iter().find(|job| job.count().is_none()) {
        gaps.push(format!(
            "the tasks of array {} are cut short, so some counts are unknown; \
             save the jobs again with SLURM_BITSTR_LEN=0",
            job.place_in_order().0
        ));
    }
    gaps
}
