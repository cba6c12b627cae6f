//! Saved scontrol text: `--from` and `--demo`.

use jiff::{Timestamp, tz::TimeZone};

use super::{SavedOptions, bounds::MAX_INPUT_MIB, scontrol::Parser};
use crate::{
    error::{Error, Result},
    model::{Cluster, JobScope, Needs, Origin, natural},
    process::diagnostics::timed,
    process::input,
};

const DEMO: &str = include_str!("demo.txt");
/// 2026-03-10T09:00:00Z, when the demo cluster was as its text says.
const DEMO_TIME: Timestamp = Timestamp::constant(1_773_133_200, 0);

pub fn read(options: &SavedOptions, needs: &Needs) -> Result<Cluster> {
    let mut cluster = if options.files.is_empty() {
        let mut parser = Parser::new(TimeZone::UTC, needs).in_one_round();
        parser.parse("the demo", DEMO)?;
        parser.finish(Origin::Demo, options.now.unwrap_or(DEMO_TIME))
    } else {
        // scontrol writes local time, with no zone.
        let mut parser = Parser::new(TimeZone::system(), needs).in_one_round();
        let mut room = MAX_INPUT_MIB << 20;
        for path in &options.files {
            let name = input::name(path);
            let fail = |why: String| Error::Read(format!("cannot read {name}: {why}"));
            let bytes = timed(format_args!("read {name}"), || input::read(path, room));
            let bytes = bytes.map_err(|error| fail(error.to_string()))?.ok_or_else(|| {
                fail(format!(
                    "the input is past the limit of {MAX_INPUT_MIB} MiB; save fewer records"
                ))
            })?;
            room -= bytes.len() as u64;
            let text = input::text(&bytes);
            timed(format_args!("parse {name}"), || parser.parse(&name, &text))?;
        }
        parser.finish(Origin::File, options.now.unwrap_or_else(Timestamp::now))
    };
    cluster.warnings.extend(gaps(&cluster, needs));
    if !needs.all {
        leave_out_hidden(&mut cluster, needs);
    }
    Ok(cluster)
}

/// What the text lacks that a live read would have had.
fn gaps(cluster: &Cluster, needs: &Needs) -> Vec<String> {
    let mut gaps = Vec::new();
    if needs.nodes && !cluster.nodes.is_loaded() {
        let advice = "the input has no node records; add the output of `scontrol -d show node`";
        gaps.push(advice.to_owned());
    }
    if needs.partitions && cluster.partitions.is_loaded() {
        let with_gpus = cluster.nodes.iter().filter(|node| !node.gpus.is_empty());
        let named = with_gpus.flat_map(|node| node.partitions.iter());
        let missing = natural::distinct(named.filter(|name| cluster.partition(name).is_none()));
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
            cluster.nodes.as_slice().len()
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

/// Does for saved text what the controller does for a live read.
fn leave_out_hidden(cluster: &mut Cluster, needs: &Needs) {
    let Some(partitions) = cluster.partitions.loaded_mut() else {
        return;
    };
    let hidden: Vec<_> = partitions.extract_if(.., |partition| partition.is_hidden).collect();
    let is_shown = |name: &&str| hidden.iter().all(|partition| *partition.name != **name);
    if let Some(nodes) = cluster.nodes.loaded_mut() {
        nodes.retain_mut(|node| {
            if node.partitions.iter().all(|name| is_shown(&name)) {
                return true;
            }
            node.partitions = node.partitions.iter().filter(is_shown).collect();
            !node.partitions.is_empty()
        });
    }
    if let Some(jobs) = cluster.jobs.loaded_mut()
        && needs.jobs != Some(JobScope::Everywhere)
    {
        jobs.retain(|job| {
            job.partitions.is_empty() || job.partitions.iter().any(|name| is_shown(&name))
        });
    }
}
