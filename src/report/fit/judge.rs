//! From trials to a verdict.

use super::{
    access,
    answer::{Answer, Opening, Verdict},
    quirk, reason,
    request::{Gres, Request},
    room::Lack,
    site::{Holder, Site},
    trial::{Survey, Trial},
};
use crate::model::{Flags, Partition, gres};

/// The first release that shows powered-down cloud nodes to users.
const SHOWS_CLOUD_NODES: (u32, u32) = (23, 2);

pub fn answer(site: &Site, request: &Request, partition: &Partition) -> Answer {
    let answer = judge(site, request, partition).unwrap_or_else(|why| said(Verdict::Never, why));
    Answer { partition: partition.name.clone(), is_default: partition.is_default, ..answer }
}

/// The job and its nodes, if the verdict is `now` and no node need boot.
/// It spares the cost of explaining any other verdict.
pub fn start_now<'a>(
    site: &'a Site,
    request: &'a Request,
    partition: &'a Partition,
) -> Option<(Trial<'a>, Survey)> {
    let is_certain = doubts(site, request, partition).is_ok_and(|doubts| doubts.is_empty());
    let trial = Trial::new(site, request, partition).ok().filter(|_| is_certain)?;
    let now = trial.now(&trial.at_best(), trial.shape.time);
    (!needs_boot(&trial, &now) && doubt_about_nodes(&trial, &now).is_none()).then_some((trial, now))
}

/// The error is why the job can never start.
fn judge(site: &Site, request: &Request, partition: &Partition) -> Result<Answer, String> {
    let mut doubts = doubts(site, request, partition)?;
    let trial = Trial::new(site, request, partition)?;
    let best = trial.at_best();
    if let Some(shortfall) = best.shortfall {
        let why = reason::never(&trial, &best, shortfall);
        if quirk::may_crowd_tasks(&trial) {
            return Ok(said(Verdict::Maybe, format!("{why}, but Slurm may crowd them")));
        }
        let seen = site.members(&partition.name).len();
        let total = partition.total_nodes.map_or(seen, |total| total as usize);
        let sight = format!("{seen} of its {total} nodes are visible");
        return match total > seen {
            true if site.predates(SHOWS_CLOUD_NODES) => {
                Ok(said(Verdict::Maybe, format!("only {sight}")))
            }
            true => Err(format!("{why} ({sight})")),
            false => Err(why),
        };
    }

    let now = trial.now(&best, trial.shape.time);
    let Some(shortfall) = now.shortfall else {
        doubts.extend(doubt_about_nodes(&trial, &now).map(String::from));
        let reason = (!doubts.is_empty()).then(|| doubts.join("; "));
        let verdict = if reason.is_some() { Verdict::Maybe } else { Verdict::Now };
        return Ok(Answer {
            verdict,
            reason,
            opening: Some(opening(&trial, &now)),
            ..Answer::default()
        });
    };
    let why = reason::later(&trial, &now, shortfall);
    if partition.oversubscribed && now.lacks.iter().any(|&(_, lack)| lack == Lack::Cpus) {
        return Ok(said(Verdict::Maybe, format!("jobs share CPUs here; {why}")));
    }
    Ok(Answer { estimated_start: trial.earliest_start(&best), ..said(Verdict::Later, why) })
}

fn said(verdict: Verdict, reason: String) -> Answer {
    Answer { verdict, reason: Some(reason), ..Answer::default() }
}

/// What could keep a job that fits from starting. The error is what surely does.
fn doubts(site: &Site, request: &Request, partition: &Partition) -> Result<Vec<String>, String> {
    let mut doubts = Vec::new();
    if !request.not_understood.is_empty() {
        doubts.push(format!("not understood: {}", request.not_understood.join(", ")));
    }
    doubts.extend(access::check(site, request, partition)?);
    let has_gpu_defaults = partition.has_gpu_defaults || site.config.has_gpu_defaults;
    // Each of those defaults gives way to what the job asks for itself.
    let leaves_defaults = request.cpus_per_task.is_none() || request.memory.is_none();
    let wants = |is_wanted: fn(&Gres) -> bool| request.all_gres().any(is_wanted);
    let others = [
        (site.cluster.jobs_are_private(), "jobs are private"),
        (site.cluster.reservations_are_private(), "reservations are private"),
        (
            has_gpu_defaults && leaves_defaults && wants(Gres::is_gpu),
            "defaults per GPU apply; give -c and --mem",
        ),
        (wants(|own| gres::is_gpu_share(&own.name)), "shares of a GPU are not followed"),
    ];
    doubts.extend(others.iter().filter(|doubt| doubt.0).map(|doubt| doubt.1.to_owned()));
    Ok(doubts)
}

fn doubt_about_nodes(trial: &Trial, now: &Survey) -> Option<&'static str> {
    let is_unplanned = |node| !trial.node(node).status.flags.contains(Flags::PLANNED);
    if !trial.site.cluster.jobs.is_loaded() && !trial.fits_on(now, is_unplanned) {
        return Some("its nodes are planned for jobs that the input lacks");
    }
    quirk::find(trial, now)
}

fn opening(trial: &Trial, now: &Survey) -> Opening {
    let (max_time, holder) = trial.longest(now);
    let may_get = trial.may_get(now);
    let nodes = now.nodes().filter(|&node| may_get(node));
    Opening {
        nodes: nodes.map(|node| trial.node(node).name.clone()).collect(),
        max_time,
        limited_by: holder.map(|holder| match holder {
            Holder::OwnReservation => "the reservation ends".to_owned(),
            Holder::Reservation(other) if other.is_maintenance => {
                format!("maintenance {}", other.name)
            }
            Holder::Reservation(other) => format!("reservation {}", other.name),
            Holder::Job(job) => format!("job {job}"),
        }),
        needs_boot: needs_boot(trial, now),
    }
}

/// Whether the nodes that are ready are not enough.
fn needs_boot(trial: &Trial, now: &Survey) -> bool {
    let constraint = trial.request.constraint.as_ref();
    !trial.fits_on(now, |node| {
        let node = trial.node(node);
        // Slurm reboots a node to switch a feature on.
        !node.status.flags.intersects(Flags::POWERED_DOWN | Flags::POWERING_UP)
            && constraint.is_none_or(|wanted| wanted.matches(&node.features))
    })
}
