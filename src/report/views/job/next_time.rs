//! The end of a card: what to ask for next time, and what the scheduler would make of that.

use crate::{
    model::{
        Cluster, Job, JobId, NamedJob, Outcome,
        sizing::{NoSizing, Sizing},
    },
    report::{
        fields::{advice::Advice, value::Tone},
        page::Paragraph,
    },
    scheduler::{Request, Scheduler, Submitter, Verdict},
};

pub fn paragraphs<'s>(
    cluster: &Cluster,
    named: &NamedJob,
    scheduler: &dyn Fn() -> &'s Scheduler<'s>,
) -> Vec<Paragraph> {
    let job = named.tasks[0];
    let sizing = match named.next_time(cluster) {
        Ok(sizing) => sizing,
        Err(why) => {
            return Vec::from_iter(excuse(cluster, job, why).map(|it| Paragraph::Text(it.into())));
        }
    };
    let Advice { change, options } = Advice::new(sizing);
    let title = Paragraph::Title(format!("Next time, ask for {change}:"), Tone::Strong);
    let outlook = outlook(cluster, job, sizing, scheduler).map(Paragraph::Text);
    [title, Paragraph::Command(options)].into_iter().chain(outlook).collect()
}

fn excuse(cluster: &Cluster, job: &Job, why: NoSizing) -> Option<&'static str> {
    if cluster.use_of(job).has_unwatched_nodes() && job.outcome() == Some(Outcome::Completed) {
        return Some(
            "Some of its nodes ran no step. Slurm measures only what srun starts on them.",
        );
    }
    match why {
        NoSizing::Incomplete => None,
        NoSizing::TooShort => Some("It was too short to tell what to ask for next time."),
        NoSizing::Unmeasured => Some("Too little was measured to tell what to ask for next time."),
        NoSizing::AlreadyFits => Some("It asked for about what it needed."),
    }
}

fn outlook<'s>(
    cluster: &Cluster,
    job: &Job,
    sizing: Sizing,
    scheduler: &dyn Fn() -> &'s Scheduler<'s>,
) -> Option<String> {
    // The components of a heterogeneous job start together, which the model does not follow.
    let has_records =
        cluster.nodes.is_loaded() && cluster.jobs.is_loaded() && cluster.config.is_loaded();
    let is_judged = has_records && !matches!(job.id, JobId::Heterogeneous { .. });
    let partition = cluster.partition_of(job).filter(|_| is_judged)?;
    let (owner, before) = (Submitter::owner_of(cluster, job), Request::like(job)?);
    let after = before.clone().resized(sizing);
    let [before, after] =
        [before, after].map(|request| scheduler().judge(&owner, &request, partition).verdict);
    let words = |verdict| match verdict {
        Verdict::Now => "would start now",
        Verdict::Maybe => "might start now",
        Verdict::Later => "would wait",
        Verdict::Never => "could not start",
    };
    let (place, outlook) = (&partition.name, words(after));
    Some(match after {
        Verdict::Never => format!("That size {outlook} in partition {place}; see `cinfo fit`."),
        _ if sizing.is_larger => format!("That size {outlook} in partition {place}."),
        _ if before == after => format!("Either size {outlook} in partition {place}."),
        _ => format!("That size {outlook} in partition {place}; as it was, it {}.", words(before)),
    })
}
