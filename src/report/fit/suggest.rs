//! Small changes that would start a job now. Each is tried before it is offered.

use super::{
    judge::start_now,
    request::{CommandLine, Gres, Request},
    shape::size,
    site::Site,
};
use crate::{
    model::{MemoryLimit, Partition, Text, gpu, natural, time::Limit},
    report::field::{Field, Row, Unit},
};

/// A job with less than this fraction of its time or memory is another job.
const LEAST_FRACTION: u64 = 10;
/// Times are rounded down to this, and stay this far from a claim, which draws nearer as one types.
const TIME_STEP: u64 = 5 * 60;

pub struct Suggestion {
    pub partition: Text,
    pub change: String,
    pub command: String,
}

impl Row for Suggestion {
    const KEY: &'static str = "suggestions";

    const COLUMNS: &'static [&'static str] = &["partition", "change", "command"];

    const FIELDS: &'static [Field<Self>] = &[
        Field::<Self>::new("partition", Unit::Name, |row, _| (&row.partition).into())
            .means("Where the changed job can start now"),
        Field::<Self>::new("change", Unit::Text, |row, _| row.change.as_str().into())
            .means("What is different about it"),
        Field::<Self>::new("command", Unit::Name, |row, _| row.command.as_str().into())
            .means("The sbatch command, quoted for a shell"),
    ];

    fn hosts(&self) -> Vec<String> {
        Vec::new()
    }
}

pub struct Adviser<'a> {
    pub site: &'a Site<'a>,
    pub request: &'a Request,
    pub typed: &'a CommandLine,
}

impl Adviser<'_> {
    /// The least loss of time, the least loss of memory, and each other type of GPU.
    pub fn changes(&self, partitions: &[&Partition]) -> Vec<Suggestion> {
        // `max_by_key` takes the last of equals, and the better partitions come first.
        let each = || partitions.iter().rev().copied();
        let time = each()
            .filter_map(|own| Some((own, self.shorter_time(own)?)))
            .max_by_key(|found| found.1);
        let time = time.map(|(partition, time)| {
            let typed = self.typed.clone().with("time", time.to_string());
            suggestion(partition, format!("for {}", time.briefly()), typed)
        });
        let memory = each()
            .filter_map(|own| Some((own, self.less_memory(own)?)))
            .max_by_key(|found| found.1);
        let memory = memory.map(|(partition, mib)| {
            let (option, each) = match self.memory_of(mib) {
                MemoryLimit::PerCpu(_) => ("mem-per-cpu", "CPU"),
                MemoryLimit::PerNode(_) => ("mem", "node"),
            };
            let change = format!("with {} of memory a {each}", size(mib));
            suggestion(partition, change, self.typed.clone().with(option, size(mib)))
        });
        time.into_iter().chain(memory).chain(self.other_gpus(partitions)).collect()
    }

    pub fn unchanged(&self, partition: &Partition) -> Suggestion {
        suggestion(partition, "as it is".to_owned(), self.typed.clone())
    }

    pub fn starts(&self, request: &Request, partition: &Partition) -> bool {
        start_now(self.site, request, partition).is_some()
    }

    fn shorter_time(&self, partition: &Partition) -> Option<Limit> {
        let lasting =
            |seconds| Request { time: Some(Limit::Seconds(seconds)), ..self.request.clone() };
        let brief = lasting(TIME_STEP);
        let (trial, fits) = start_now(self.site, &brief, partition)?;
        let seconds = match trial.longest(&fits) {
            (Limit::Seconds(seconds), None) => seconds,
            (Limit::Seconds(seconds), Some(_)) => {
                (seconds / TIME_STEP).saturating_sub(1) * TIME_STEP
            }
            (Limit::Unlimited, _) => return None,
        };
        let least = match self.request.time {
            Some(Limit::Seconds(asked)) => asked / LEAST_FRACTION,
            _ => 0,
        };
        (seconds > least && self.starts(&lasting(seconds), partition))
            .then_some(Limit::Seconds(seconds))
    }

    /// The most that starts now, in MiB.
    fn less_memory(&self, partition: &Partition) -> Option<u64> {
        let nodes = self
            .site
            .members(&partition.name)
            .iter()
            .map(|&node| &self.site.cluster.nodes.as_slice()[node]);
        let largest = nodes.map(|node| node.mem_effective_mib()).max()?;
        let asked = match self.request.memory {
            Some(MemoryLimit::PerCpu(mib) | MemoryLimit::PerNode(mib)) => mib,
            None => 0,
        };
        let most = if asked > 0 { asked.min(largest) } else { largest };
        let step = if (1..8 * 1024).contains(&asked) { 128 } else { 1024 };
        let starts = |steps: u64| {
            let memory = Some(self.memory_of(steps * step));
            self.starts(&Request { memory, ..self.request.clone() }, partition)
        };
        let (mut low, mut high) = ((asked / LEAST_FRACTION).div_ceil(step).max(1), most / step);
        if low > high || !starts(low) {
            return None;
        }
        while low < high {
            let middle = high - (high - low) / 2;
            if starts(middle) { low = middle } else { high = middle - 1 }
        }
        Some(low * step)
    }

    /// sbatch refuses both kinds of memory option at once, so keep to the job's own.
    fn memory_of(&self, mib: u64) -> MemoryLimit {
        match self.request.memory {
            Some(MemoryLimit::PerCpu(_)) => MemoryLimit::PerCpu(mib),
            _ => MemoryLimit::PerNode(mib),
        }
    }

    fn other_gpus(&self, partitions: &[&Partition]) -> Vec<Suggestion> {
        let gpus: Vec<&Gres> = self.request.all_gres().filter(|gres| gres.is_gpu()).collect();
        let [Gres { kind: Some(asked), .. }] = gpus.as_slice() else {
            return Vec::new();
        };
        let kinds =
            self.site.cluster.nodes.iter().flat_map(|node| node.gpus.iter()).map(|gpu| &*gpu.kind);
        let kinds = natural::distinct(kinds.filter(|kind| kind != asked && *kind != gpu::UNTYPED));
        let suggest = |kind: &str| {
            let mut request = self.request.clone();
            let all =
                request.gres.iter_mut().chain(&mut request.gpus_per_node).chain(&mut request.gpus);
            all.filter(|gres| gres.is_gpu()).for_each(|gres| gres.kind = Some(kind.to_owned()));
            let partition = partitions.iter().find(|own| self.starts(&request, own))?;
            let (option, value) = request.gpu_option();
            Some(suggestion(
                partition,
                format!("with {kind} GPUs"),
                self.typed.clone().with(option, value),
            ))
        };
        kinds.into_iter().filter_map(suggest).collect()
    }
}

fn suggestion(partition: &Partition, change: String, typed: CommandLine) -> Suggestion {
    let command = typed.with("partition", partition.name.to_string()).to_string();
    Suggestion { partition: partition.name.clone(), change, command }
}
