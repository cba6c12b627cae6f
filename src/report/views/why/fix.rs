//! A command that gets a pending job going, as a row.

use crate::{
    model::{Cluster, Job, JobId},
    report::{
        fields::{Field, Row, Unit},
        wording::changes::{self, quoted},
    },
    scheduler::{
        Gate, Gres, Memory, Request, Verdict,
        advice::alternatives::{Alternative, Change},
    },
};

pub struct Fix {
    pub change: String,
    pub command: String,
    pub resets_age: bool,
    pub starts: Verdict,
}

type F = Field<Fix>;

impl Row for Fix {
    const KEY: &'static str = "fixes";

    const COLUMNS: &'static [&'static str] = &["command"];

    const FIELDS: &'static [F] = &[
        F::new("change", Unit::Text, |fix, _| fix.change.as_str().into())
            .means("What is different about the job"),
        F::new("command", Unit::Name, |fix, _| fix.command.as_str().into())
            .means("The command for its owner, quoted for a shell"),
        F::new("resets_age", Unit::Flag, |fix, _| fix.resets_age.into())
            .means("Whether the job loses the priority of its wait"),
        F::new("starts", Unit::Word(&["now", "later"]), |fix, _| fix.starts.into())
            .means("Whether it then starts now, or joins the queue"),
    ];
}

impl Fix {
    /// `jobs` are alike, and `request` is that of the first.
    pub fn new(
        cluster: &Cluster,
        jobs: &[&Job],
        request: &Request,
        alternative: &Alternative,
        starts: Verdict,
    ) -> Self {
        let Alternative { partition, changes } = alternative;
        let changed = request.changed(changes);
        let is_moved = !request.partitions.iter().any(|name| **name == *partition.name);
        let mut settings: Vec<String> =
            changes.iter().filter_map(|change| setting(change, &changed)).collect();
        settings.extend(is_moved.then(|| format!("Partition={}", quoted(&partition.name))));
        settings.dedup();

        // A throttle belongs to the whole array.
        let is_throttle =
            changes.iter().any(|change| matches!(change, Change::Open(Gate::ArrayThrottle(_))));
        let ids =
            quoted(&jobs.iter().map(|job| id_of(job, is_throttle)).collect::<Vec<_>>().join(","));
        let scontrol = match cluster.remote_name() {
            Some(name) => format!("scontrol -M {}", quoted(name)),
            None => "scontrol".to_owned(),
        };
        let update = (!settings.is_empty())
            .then(|| format!("{scontrol} update JobId={ids} {}", settings.join(" ")));
        let is_held =
            changes.iter().any(|change| matches!(change, Change::Open(Gate::Held { .. })));
        let commands: Vec<String> = update
            .into_iter()
            .chain(is_held.then(|| format!("{scontrol} release {ids}")))
            .collect();

        let mut words: Vec<String> = changes.iter().map(changes::describe).collect();
        words.extend(is_moved.then(|| format!("in partition {}", partition.name)));
        words.dedup();
        let resets = |change: &Change| {
            matches!(change, Change::Account(_) | Change::Qos(_) | Change::Open(Gate::BeginTime(_)))
        };
        Self {
            change: words.join(" and "),
            command: commands.join(" && "),
            resets_age: is_moved || changes.iter().any(resets),
            starts,
        }
    }
}

/// As scontrol takes it: an array's pending tasks without their throttle.
fn id_of(job: &Job, whole_array: bool) -> String {
    match &job.id {
        JobId::Array { parent, .. } if whole_array || job.count().is_none() => parent.to_string(),
        JobId::Array { parent, tasks } if tasks.contains('%') => {
            format!("{parent}_[{}]", tasks.split('%').next().unwrap_or(tasks))
        }
        _ => job.to_string(),
    }
}

/// The word for `scontrol update` that makes the change. `changed` is the job after it.
fn setting(change: &Change, changed: &Request) -> Option<String> {
    let (key, value) = match change {
        Change::Time(time) => ("TimeLimit", time.to_string()),
        Change::Memory(Memory::PerNode(mib)) => ("MinMemoryNode", mib.to_string()),
        Change::Memory(Memory::PerCpu(mib)) => ("MinMemoryCPU", mib.to_string()),
        Change::Memory(Memory::PerGpu(mib)) => ("MemPerTres", format!("gres/gpu:{mib}")),
        Change::GpuType(_) | Change::GpuCount(_) => match changed.only_gpus()? {
            gpus if changed.gpus.is_some() => ("TresPerJob", format!("gres/{gpus}")),
            gpus if changed.gres_per_task.contains(gpus) => ("TresPerTask", format!("gres/{gpus}")),
            _ => ("Gres", changed.gres.iter().map(Gres::to_string).collect::<Vec<_>>().join(",")),
        },
        Change::Account(account) => ("Account", account.to_string()),
        Change::Qos(qos) => ("QOS", qos.to_string()),
        Change::Open(Gate::BeginTime(_)) => ("StartTime", "now".to_owned()),
        Change::Open(Gate::Dependency { .. }) => return Some("Dependency=".to_owned()),
        Change::Open(Gate::ArrayThrottle(limit)) => ("ArrayTaskThrottle", (limit + 1).to_string()),
        Change::Plain(_) | Change::Open(Gate::Held { .. }) => return None,
    };
    Some(format!("{key}={}", quoted(&value)))
}
