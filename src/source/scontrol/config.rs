//! The lines of `scontrol show config`.

use super::fields::{Field, Parsed, memory_limit, user_and_uid};
use crate::model::{AllocationUnit, Config, MemoryLimit, PreemptType, Selection};

/// Splits a line such as `SelectType       = select/cons_tres`.
pub fn setting(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(' ')?;
    let value = rest.trim_start().strip_prefix('=')?.trim();
    let is_key = key.starts_with(|c: char| c.is_ascii_uppercase());
    is_key.then_some((key, value))
}

pub fn is_heading(line: &str) -> bool {
    line.starts_with("Configuration data as of")
}

/// Whether it departs from a default that cinfo uses, as `N = 10` in someone's script does not.
pub fn matters(line: &str) -> bool {
    let mut config = Config::default();
    apply(line, &mut config).is_err() || config != Config::default()
}

pub fn apply(line: &str, config: &mut Config) -> Parsed<()> {
    setting(line).map_or(Ok(()), |(key, value)| set(key, value, config))
}

pub fn set(key: &str, value: &str, config: &mut Config) -> Parsed<()> {
    let lists = |word: &str| value.split(',').any(|item| item == word);
    let memory = |per_cpu: &'static str, per_node: &'static str| {
        let field = |name| Field { key: name, raw: (key == name).then_some(value) };
        memory_limit(field(per_cpu), field(per_node))
    };
    match key {
        "AccountingStorageEnforce" => config.enforces_accounts = lists("associations"),
        "DefMemPerCPU" if value == "0" => config.default_memory = Some(MemoryLimit::PerCpu(0)),
        "DefMemPerCPU" | "DefMemPerNode" => {
            config.default_memory = memory("DefMemPerCPU", "DefMemPerNode")?
        }
        "MaxMemPerCPU" | "MaxMemPerNode" => {
            config.max_memory = memory("MaxMemPerCPU", "MaxMemPerNode")?
        }
        "JobDefaults" => config.has_gpu_defaults = value.contains("GPU"),
        "PreemptType" => {
            config.preempt_type = match value {
                "preempt/partition_prio" => PreemptType::PartitionPriority,
                "preempt/qos" => PreemptType::Qos,
                _ => PreemptType::None,
            }
        }
        "PriorityType" => config.weighs_priority = value.ends_with("multifactor"),
        "PrivateData" => {
            config.private_jobs = lists("jobs");
            config.private_reservations = lists("reservations");
        }
        "SelectType" if value.ends_with("linear") => {
            config.selection.unit = AllocationUnit::Node;
            config.selection.tracks_memory = false;
        }
        "SelectTypeParameters" if config.selection.unit == AllocationUnit::Node => {
            config.selection.tracks_memory = value.contains("MEMORY");
        }
        "SelectTypeParameters" => config.selection = selection(value).unwrap_or(config.selection),
        "SlurmUser" => config.slurm_user = user_and_uid(value).1,
        "SLURM_VERSION" => config.release = Config::parse_release(value),
        _ => {}
    }
    Ok(())
}

/// Reads a `SelectTypeParameters` such as `CR_CORE_MEMORY,CR_LLN`; `None` if it names no unit.
pub fn selection(parameters: &str) -> Option<Selection> {
    let parameters = parameters.to_ascii_uppercase();
    let unit = parameters.split(',').find_map(|word| match word.trim_end_matches("_MEMORY") {
        "CR_CPU" => Some(AllocationUnit::Cpu),
        "CR_CORE" => Some(AllocationUnit::Core),
        "CR_SOCKET" => Some(AllocationUnit::Socket),
        _ => None,
    })?;
    Some(Selection {
        unit,
        tracks_memory: parameters.contains("_MEMORY"),
        one_task_per_core: parameters.contains("ONE_TASK_PER_CORE"),
    })
}
