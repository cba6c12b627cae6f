//! The middle of a card: what a job held and when, and bars of what it used.

use jiff::{Timestamp, tz::TimeZone};

use crate::{
    model::{Bound, Cluster, Job, JobState, JobUse, Measured, Resources, time::Limit},
    report::{
        fields::value::Value,
        page::CardLine,
        wording::{
            amounts::{counted, size},
            outcome::what_happened,
        },
    },
};

/// How many earlier runs are told one by one.
const MAX_EARLIER: usize = 2;

pub type Line = Option<CardLine<'static>>;

pub fn line(label: &'static str, text: impl Into<Option<String>>) -> Line {
    CardLine::new(label, [text.into().into()])
}

pub fn of_job(cluster: &Cluster, job: &Job, earlier: &[&Job]) -> Vec<Vec<CardLine<'static>>> {
    let used = cluster.use_of(job);
    let mut about = vec![owner(job), request(job), when(cluster.now, used)];
    let (untold, told) = earlier.split_at(earlier.len().saturating_sub(MAX_EARLIER));
    about.push(line(
        "Before",
        (!untold.is_empty()).then(|| counted(untold.len() as u64, "earlier run")),
    ));
    about.extend(told.iter().map(|run| {
        let place = run
            .start_time
            .map(|start| format!("{} on {}: ", moment(start, cluster.now), run.nodes));
        line(
            "Before",
            format!(
                "{}it {}",
                place.unwrap_or_default(),
                what_happened(cluster, cluster.use_of(run))
            ),
        )
    }));
    let quoted = job.run.as_ref().and_then(|run| Some(run.log.as_ref()?.0.to_string()));
    let (stdout, stderr) = (job.stdout(), job.stderr());
    about.push(line("Log", stdout.clone().filter(|_| stdout != quoted)));
    about.push(line("Errors", stderr.clone().filter(|_| stderr != stdout && stderr != quoted)));

    let bars = job.has_started().then(|| [time(used), cpu(used), memory(used), gpu(used)]);
    vec![about.into_iter().flatten().collect(), bars.into_iter().flatten().flatten().collect()]
}

pub fn owner(job: &Job) -> Line {
    let parts = [
        Some(job.user.to_string()).filter(|user| !user.is_empty()),
        job.account.as_ref().map(|account| format!("account {account}")),
        job.qos.as_ref().map(|qos| format!("QOS {qos}")),
        job.reservation.as_ref().map(|name| format!("reservation {name}")),
    ];
    line("Owner", joined(parts))
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
}

/// Such as "8 CPUs, 32G, 2 a100 GPUs".
pub fn amounts(resources: &Resources) -> Option<String> {
    let gpus = resources.gpus.iter().flatten().map(|(kind, count)| {
        Some(counted(*count, &kind.as_ref().map_or("GPU".to_owned(), |kind| format!("{kind} GPU"))))
    });
    let cpus = resources.cpus.map(|cpus| counted(cpus, "CPU"));
    joined([cpus, resources.mem_mib.map(memory_size)].into_iter().chain(gpus))
}

fn request(job: &Job) -> Line {
    let place = (!job.partitions.is_empty()).then(|| format!("in {}", job.partitions.as_str()));
    let Some(held) = &job.allocated else {
        let nodes = (job.node_count > 1).then(|| format!("on {} nodes", job.node_count));
        let time = job.time_limit.map(|limit| format!("for {}", limit.briefly()));
        let label = if job.state.is_pending() { "Asks for" } else { "Asked for" };
        return line(label, joined([amounts(&job.requested), nodes, time, place]));
    };
    let nodes = match job.nodes.to_string() {
        list if list.len() > 60 => Some(format!("on {} nodes", job.node_count)),
        list => (!list.is_empty()).then(|| format!("on {list}")),
    };
    line(
        if job.state.holds_nodes() { "Holds" } else { "Held" },
        joined([amounts(held), nodes, place]),
    )
}

fn when(now: Timestamp, used: JobUse) -> Line {
    let job = used.job;
    let waited = used.waited().map(|seconds| Limit::Seconds(seconds).roughly());
    let Some(start) = job.start_time.filter(|_| job.has_started()) else {
        let submitted = job.submit_time.map(|time| moment(time, now));
        return line(
            "Submitted",
            joined([submitted, waited.map(|wait| format!("and has waited {wait}"))]),
        );
    };
    let wait = waited.map(|wait| {
        if wait == "0s" { "with no wait".to_owned() } else { format!("after a wait of {wait}") }
    });
    match job.end_time.filter(|_| job.state == JobState::Finished) {
        Some(end) => {
            let zone = TimeZone::system();
            let (first, last) = (zone.to_datetime(start), zone.to_datetime(end));
            let end = if first.date() == last.date() {
                last.strftime("%R").to_string()
            } else {
                moment(end, now)
            };
            line("Ran", joined([Some(format!("{} to {end}", moment(start, now))), wait]))
        }
        None => line("Started", joined([Some(moment(start, now)), wait])),
    }
}

/// Such as "today 14:05" or "2026-03-09 14:05".
pub fn moment(time: Timestamp, now: Timestamp) -> String {
    let [time, now] = [time, now].map(|each| TimeZone::system().to_datetime(each));
    time.strftime(if time.date() == now.date() { "today %R" } else { "%F %R" }).to_string()
}

/// To three figures or so.
pub fn memory_size(mib: u64) -> String {
    match mib {
        _ if mib < 1024 || mib.is_multiple_of(1024) => size(mib),
        ..102_400 => format!("{:.1}G", mib as f64 / 1024.0),
        _ => format!("{:.0}G", mib as f64 / 1024.0),
    }
}

pub fn bar(label: &'static str, share: Option<f64>, words: String) -> Line {
    let bar = share.map(|share| Value::Bar(((share * 100.0).round() as u64).min(100)));
    let words = if bar.is_some() { format!(" {words}") } else { words };
    CardLine::new(label, [bar.into(), words.into()])
}

fn hedge(bound: Bound) -> &'static str {
    match bound {
        Bound::Exact => "",
        Bound::AtMost => "up to ",
        Bound::AtLeast => "at least ",
    }
}

fn time(used: JobUse) -> Line {
    let elapsed = used.elapsed()?;
    let (words, limit) =
        (Limit::Seconds(elapsed).briefly(), used.job.time_limit.and_then(Limit::seconds));
    match limit.filter(|&limit| limit > 0) {
        Some(limit) => {
            let words = format!("{words} of {}", Limit::Seconds(limit).briefly());
            bar("Time", Some(elapsed as f64 / limit as f64), words)
        }
        None => line("Time", words),
    }
}

fn cpu(used: JobUse) -> Line {
    let job = used.job;
    let (Some(share), Some(busy)) = (used.cpu_efficiency(), used.busy_cpus()) else {
        return line("CPU", "not measured".to_owned());
    };
    let held = job.allocated.as_ref()?.cpus?;
    // Slurm gives whole cores, and in some partitions whole nodes.
    let asked = job.requested.cpus.filter(|&asked| asked < held);
    let asked = asked.map_or(String::new(), |asked| format!("; it asked for {asked}"));
    let words = format!("{}{busy:.1} of {held} busy, on average{asked}", hedge(share.bound));
    bar("CPU", Some(share.value), words)
}

fn memory(used: JobUse) -> Line {
    let held = used.job.allocated.as_ref().and_then(|held| held.mem_mib).filter(|&mib| mib > 0);
    let (mib, words) = match (used.memory_now_mib(), used.memory_peak_mib()) {
        (Some(now), Some(peak)) if peak.value > now + now / 10 => {
            (now, format!("now, and at least {} before", memory_size(peak.value)))
        }
        (Some(now), _) => (now, "now".to_owned()),
        (None, Some(Measured { value, bound: Bound::AtLeast }))
            if used.job.state == JobState::Finished && !used.has_samples(2) =>
        {
            (value, "when measured; the run was too short".to_owned())
        }
        (None, Some(peak)) => (peak.value, "at its peak".to_owned()),
        (None, None) => return line("Memory", "not measured".to_owned()),
    };
    let bound = used.memory_peak_mib().filter(|_| used.memory_now_mib().is_none());
    let hedge = hedge(bound.map_or(Bound::Exact, |peak| peak.bound));
    let of_held = held.map_or(String::new(), |held| format!(" of {}", memory_size(held)));
    let words = format!("{hedge}{}{of_held} {words}", memory_size(mib));
    bar("Memory", held.map(|held| mib as f64 / held as f64), words)
}

fn gpu(used: JobUse) -> Line {
    let gpus = used.job.allocated.as_ref()?.gpu_count().filter(|&gpus| gpus > 0)?;
    let Some(share) = used.gpu_peak() else { return line("GPU", "not measured".to_owned()) };
    let when = if used.job.state == JobState::Running {
        "now"
    } else {
        "at the peak; Slurm keeps no mean"
    };
    bar("GPU", Some(share), format!("of {} {when}", counted(gpus, "GPU")))
}
