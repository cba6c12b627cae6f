//! A change to a job, in words and as an option of sbatch.

use super::amounts::{counted, size};
use crate::scheduler::{Gate, Gres, Hold, Memory, Request, advice::alternatives::Change};

/// To follow "It can start now", as "for 2h" does.
pub fn describe(change: &Change) -> String {
    match change {
        Change::DropNodelist => "without its --nodelist".to_owned(),
        Change::DropExclude => "without its --exclude".to_owned(),
        Change::Reservation(name) => format!("in reservation {name}"),
        Change::Time(time) => format!("for {}", time.briefly()),
        Change::Memory(memory) => {
            let each = match memory {
                Memory::PerNode(_) => "node",
                Memory::PerCpu(_) => "CPU",
                Memory::PerGpu(_) => "GPU",
            };
            format!("with {} of memory a {each}", size(memory.mib()))
        }
        Change::GpuType(kind) => format!("with {kind} GPUs"),
        Change::GpuCount(count) => format!("with {}", counted(*count, "GPU")),
        Change::Account(account) => format!("under account {account}"),
        Change::Qos(qos) => format!("under QOS {qos}"),
        Change::Plain(job) if job.nodes == 1 => "on one node".to_owned(),
        Change::Plain(job) => format!("with the same share of {} nodes", job.nodes),
        Change::Open(Gate::Held(Hold::BadConstraints)) => "once it is updated".to_owned(),
        Change::Open(Gate::Held(_)) => "once it is released".to_owned(),
        Change::Open(Gate::BeginTime(_)) => "without its begin time".to_owned(),
        Change::Open(Gate::Dependency { .. }) => "without its dependency".to_owned(),
        Change::Open(Gate::ArrayThrottle(_)) => "with one more task at a time".to_owned(),
    }
}

/// The option that makes the change, and its value. `changed` is the job after it.
pub fn sbatch_option(change: &Change, changed: &Request) -> Option<(&'static str, String)> {
    Some(match change {
        Change::DropNodelist | Change::DropExclude => return None,
        Change::Reservation(name) => ("reservation", name.to_string()),
        Change::Time(time) => ("time", time.to_string()),
        Change::Memory(Memory::PerNode(mib)) => ("mem", size(*mib)),
        Change::Memory(Memory::PerCpu(mib)) => ("mem-per-cpu", size(*mib)),
        Change::Memory(Memory::PerGpu(mib)) => ("mem-per-gpu", size(*mib)),
        Change::GpuType(_) | Change::GpuCount(_) => match changed.only_gpus()? {
            gpus if changed.gpus.is_some() => ("gpus", gpus.without_name()),
            gpus if !changed.gpus_per_node.is_empty() => ("gpus-per-node", gpus.without_name()),
            gpus if changed.gres_per_task.contains(gpus) => ("gpus-per-task", gpus.without_name()),
            _ => ("gres", changed.gres.iter().map(Gres::to_string).collect::<Vec<_>>().join(",")),
        },
        Change::Account(account) => ("account", account.to_string()),
        Change::Qos(qos) => ("qos", qos.to_string()),
        Change::Plain(_) | Change::Open(_) => return None,
    })
}

/// A word quoted for a POSIX shell. Only a NUL cannot be quoted, and no argument can hold one.
pub fn quoted(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).map(String::from).unwrap_or_default()
}
