//! A command that gets a pending job going, as a row.

use crate::{
    model::{Cluster, Job, JobId, JobIndex},
    report::{
        fields::{Field, Row, Unit},
        wording::changes::{self, quoted},
    },
    scheduler::{
        Gate, Gres, Hold, Memory, Request, Verdict,
        advice::{
            alternatives::Change,
            remedies::{Remedy, Update},
        },
    },
};

/// More ids than this would not fit on a screen.
const MAX_JOBS: usize = 50;

pub struct Fix {
    pub change: String,
    pub command: String,
    pub resets_age: bool,
    /// `Never` for a command that cancels.
    pub starts: Verdict,
    pub can_be_preempted: bool,
    /// How many of its row's jobs the command names.
    pub jobs: usize,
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
        F::new("starts", Unit::Word(&["now", "maybe", "later", "never"]), |fix, _| {
            fix.starts.into()
        })
        .means("When it then starts: later joins the queue, and never is scancel"),
        F::new("preemptible", Unit::Flag, |fix, _| fix.can_be_preempted.into())
            .means("Whether another job could then preempt it"),
    ];
}

impl Fix {
    /// One thing holds all of `group`. Of them, `alike` ask for `request`.
    pub fn new(
        cluster: &Cluster,
        group: &[JobIndex],
        alike: &[JobIndex],
        request: &Request,
        remedy: &Remedy,
    ) -> Self {
        let (changes, moves_to) = match remedy {
            Remedy::Cancel => (&[][..], None),
            Remedy::Update(update) => (&update.changes[..], update.moves_to),
        };
        // These two do not depend on what a job asks for.
        let is_release = |change: &Change| matches!(change, Change::Open(Gate::Held(Hold::Owner)));
        let jobs = if changes.iter().all(is_release) && moves_to.is_none() { group } else { alike };
        let jobs = &jobs[..jobs.len().min(MAX_JOBS)];
        // A throttle belongs to the whole array.
        let is_throttle =
            changes.iter().any(|change| matches!(change, Change::Open(Gate::ArrayThrottle(_))));
        let mut ids = Vec::from_iter(jobs.iter().map(|&job| id_of(cluster.job(job), is_throttle)));
        ids.dedup();
        let remote =
            cluster.remote_name().map(|name| format!(" -M {}", quoted(name))).unwrap_or_default();
        let Remedy::Update(Update { starts, can_be_preempted, .. }) = *remedy else {
            let ids = Vec::from_iter(ids.iter().map(|id| quoted(id))).join(" ");
            return Self {
                change: "cancelled".to_owned(),
                command: format!("scancel{remote} {ids}"),
                resets_age: true,
                starts: Verdict::Never,
                can_be_preempted: false,
                jobs: jobs.len(),
            };
        };

        let changed = request.changed(changes);
        let mut settings: Vec<String> =
            changes.iter().filter_map(|change| setting(change, &changed)).collect();
        settings.extend(moves_to.map(|partition| format!("Partition={}", quoted(&partition.name))));
        settings.dedup();
        let lifts = Change::Open(Gate::Held(Hold::BadConstraints));
        if settings.is_empty() && changes.contains(&lifts) {
            // An update that changes nothing will do.
            settings.push(match request.time {
                Some(time) => format!("TimeLimit={time}"),
                None => format!("MinTmpDiskNode={}", request.tmp_disk_mib),
            });
        }
        let ids = quoted(&ids.join(","));
        let commands = [
            (!settings.is_empty())
                .then(|| format!("scontrol{remote} update JobId={ids} {}", settings.join(" "))),
            changes.iter().any(is_release).then(|| format!("scontrol{remote} release {ids}")),
        ];

        let told = changes.iter().filter(|&change| *change != lifts || changes.len() == 1);
        let mut words: Vec<String> = told.map(changes::describe).collect();
        words.extend(moves_to.map(|partition| format!("in partition {}", partition.name)));
        words.dedup();
        let resets = |change: &Change| {
            matches!(change, Change::Account(_) | Change::Qos(_) | Change::Open(Gate::BeginTime(_)))
        };
        Self {
            change: words.join(" and "),
            command: Vec::from_iter(commands.into_iter().flatten()).join(" && "),
            resets_age: moves_to.is_some() || changes.iter().any(resets),
            starts,
            can_be_preempted,
            jobs: jobs.len(),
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
        Change::DropNodelist => return Some("ReqNodeList=".to_owned()),
        Change::DropExclude => return Some("ExcNodeList=".to_owned()),
        Change::Reservation(name) => ("ReservationName", name.to_string()),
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
        Change::Plain(_) | Change::Open(Gate::Held(_)) => return None,
    };
    Some(format!("{key}={}", quoted(&value)))
}
