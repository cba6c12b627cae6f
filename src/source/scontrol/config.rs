//! The lines of `scontrol show config`.

use super::{
    fields::{Parsed, RawValue, memory_limit, user_and_uid},
    scheduler_parameters,
};
use crate::model::{
    AllocationUnit, Config, EnforcePartLimits, GpuDefaults, MemoryLimit, PreemptMode, PreemptType,
    Selection,
    coverage::{CONFIGURATION, SCHEDULER_PARAMETERS, SELECT_PARAMETERS, Touches, Unmodelled},
    time::Limit,
};

/// The last key of slurm.conf. The plugins' own settings follow, and do not affect when a job starts.
pub const LAST_KEY: &str = "X11Parameters";

/// Words within modelled settings that are not modelled themselves, each after its key.
const UNMODELLED_WORDS: [(&str, &str, Touches); 8] = [
    ("AccountingStorageEnforce", "wckeys", Touches::Submission),
    ("PreemptMode", "PRIORITY", Touches::PreemptingJobs),
    ("PreemptParameters", "min_exempt_priority", Touches::PreemptingJobs),
    ("TopologyPlugin", "topology/3d_torus", Touches::MultiNodeJobs),
    ("TopologyPlugin", "topology/block", Touches::MultiNodeJobs),
    ("TopologyPlugin", "topology/ring", Touches::MultiNodeJobs),
    ("TopologyPlugin", "topology/torus3d", Touches::MultiNodeJobs),
    ("TopologyPlugin", "topology/tree", Touches::MultiNodeJobs),
];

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

/// Whether it sets something that cinfo uses, as `N = 10` in someone's script does not.
pub fn matters(line: &str) -> bool {
    setting(line).is_some_and(|(key, _)| CONFIGURATION.models(key))
}

/// Gathers the settings, in the order in which scontrol prints them.
#[derive(Default)]
pub struct Settings {
    pub config: Config,
    is_past_slurm_conf: bool,
}

impl Settings {
    pub fn add_line(&mut self, line: &str) -> Parsed<()> {
        self.is_past_slurm_conf &= !is_heading(line);
        setting(line).map_or(Ok(()), |(key, value)| self.add(key, value))
    }

    pub fn add(&mut self, key: &str, value: &str) -> Parsed<()> {
        let value = value.trim();
        // A setting with several values is printed as `Prolog[0]`, `Prolog[1]` and so on.
        let key = key.split('[').next().unwrap_or(key);
        if !self.is_past_slurm_conf {
            self.config.unmodelled.extend(CONFIGURATION.gap_in(key, value));
        }
        self.is_past_slurm_conf |= key == LAST_KEY;
        self.config.unmodelled.extend(unmodelled_words(key, value));
        set(key, value, &mut self.config)
    }
}

fn unmodelled_words(key: &str, value: &str) -> Vec<Unmodelled> {
    let gap = |word: &str| match key {
        "SchedulerParameters" => SCHEDULER_PARAMETERS.gap(word.trim()),
        "SelectTypeParameters" => SELECT_PARAMETERS.gap(word),
        "SelectType"
            if !["/cons_res", "/cons_tres", "/linear"].iter().any(|s| word.ends_with(s)) =>
        {
            Some(Unmodelled { name: word.into(), touches: Touches::AnyJob })
        }
        _ => {
            let &(.., touches) = UNMODELLED_WORDS.iter().find(|at| (at.0, at.1) == (key, word))?;
            Some(Unmodelled { name: word.into(), touches })
        }
    };
    let words = value.split(',').filter_map(|item| item.split('=').next());
    words.filter(|word| !word.is_empty()).filter_map(gap).collect()
}

fn set(key: &str, value: &str, config: &mut Config) -> Parsed<()> {
    let lists = |word: &str| value.split(',').any(|item| item == word);
    let memory = |per_cpu: &'static str, per_node: &'static str| {
        let field = |name| RawValue { key: name, raw: (key == name).then_some(value) };
        memory_limit(field(per_cpu), field(per_node))
    };
    let text = || Some(value).filter(|value| !matches!(*value, "" | "(null)"));
    let plugin = || text()?.rsplit('/').next().filter(|name| *name != "none");
    let weight = || value.parse().unwrap_or(0);
    match key {
        "AccountingStorageEnforce" => {
            config.enforces_accounts = lists("associations");
            config.enforces_limits = lists("limits");
            config.enforces_qos = lists("qos");
            config.enforces_safe_limits = lists("safe");
        }
        "AccountingStorageTRES" => config.has_untracked_gpus = !lists("gres/gpu"),
        "GresTypes" => config.has_untracked_gpus &= lists("gpu"),
        "AccountingStorageType" => config.lacks_database = plugin().is_none(),
        "ClusterName" => config.cluster_name = text().map(Into::into),
        "DefMemPerCPU" if value == "0" => config.default_memory = Some(MemoryLimit::PerCpu(0)),
        "DefMemPerCPU" | "DefMemPerNode" => {
            config.default_memory = memory("DefMemPerCPU", "DefMemPerNode")?
        }
        "EnforcePartLimits" => {
            config.partition_limits = match value {
                "ALL" => EnforcePartLimits::All,
                "ANY" => EnforcePartLimits::Any,
                _ => EnforcePartLimits::No,
            }
        }
        "FairShareDampeningFactor" => config.priority_weights.fair_share_damping = weight(),
        "JobAcctGatherFrequency" => {
            let of_tasks = |item: &str| item.trim_start_matches("task=").parse().ok();
            config.sample_interval = value.split(',').find_map(of_tasks);
        }
        "JobDefaults" => config.gpu_defaults = gpu_defaults(value),
        "MaxArraySize" => config.max_array_size = value.parse().ok(),
        "MaxJobCount" => config.max_job_count = value.parse().ok(),
        "MaxMemPerCPU" | "MaxMemPerNode" => {
            config.max_memory = memory("MaxMemPerCPU", "MaxMemPerNode")?
        }
        "MCSParameters" => {
            let value = text().unwrap_or_default();
            let (parameters, groups) = value.split_once(':').unwrap_or((value, ""));
            config.mcs.parameters = parameters.split(',').collect();
            config.mcs.groups = groups.split('|').collect();
        }
        "MCSPlugin" => config.mcs.plugin = plugin().map(Into::into),
        "PreemptMode" => config.preempt_mode = PreemptMode::parse(value).unwrap_or_default(),
        "PreemptType" => {
            config.preempt_type = match plugin() {
                Some("partition_prio") => PreemptType::PartitionPriority,
                Some("qos") => PreemptType::Qos,
                _ => PreemptType::None,
            }
        }
        "PriorityFavorSmall" => {
            config.priority_weights.favors_small = value.eq_ignore_ascii_case("yes")
        }
        "PrioritySiteFactorPlugin" => config.priority_weights.has_site_factor = plugin().is_some(),
        "PriorityFlags" => config.priority_flags = text().into_iter().collect(),
        "PriorityType" => config.weighs_priority = plugin() == Some("multifactor"),
        "PriorityWeightAssoc" => config.priority_weights.association = weight(),
        "PriorityWeightJobSize" => config.priority_weights.job_size = weight(),
        "PriorityWeightTRES" => config.priority_weights.tres = text().into_iter().collect(),
        "PriorityDecayHalfLife" => {
            config.usage_half_life = Limit::parse(value).filter(|&time| time != Limit::Seconds(0))
        }
        "PriorityUsageResetPeriod" => {
            config.usage_reset_period =
                text().filter(|it| !matches!(*it, "NONE" | "NOW")).map(Into::into)
        }
        "PriorityWeightAge" => config.priority_weights.age = weight(),
        "PriorityWeightFairShare" => config.priority_weights.fair_share = weight(),
        "PriorityWeightPartition" => config.priority_weights.partition = weight(),
        "PriorityWeightQOS" => config.priority_weights.qos = weight(),
        "PrivateData" => {
            config.private_jobs = lists("jobs");
            config.private_reservations = lists("reservations");
            config.private_usage = lists("usage");
            config.private_users = lists("users");
            config.private_nodes = lists("nodes");
            config.private_partitions = lists("partitions");
        }
        "ResvOverRun" => {
            config.reservation_overrun_minutes = match value.trim_end_matches(" min") {
                "UNLIMITED" => u64::MAX,
                minutes => minutes.parse().unwrap_or(0),
            }
        }
        "SchedulerParameters" => scheduler_parameters::read(value, config),
        "SchedulerType" => config.backfill.is_on &= plugin() != Some("builtin"),
        "SelectType" if value.ends_with("linear") => {
            config.selection.unit = AllocationUnit::Node;
            config.selection.tracks_memory = false;
        }
        "SelectTypeParameters" if config.selection.is_linear() => {
            config.selection.tracks_memory = value.contains("MEMORY");
        }
        "SelectTypeParameters" => config.selection = selection(value).unwrap_or(config.selection),
        "SlurmUser" => config.slurm_user = user_and_uid(value).1,
        "SLURM_VERSION" => config.release = Config::parse_release(value),
        _ => {}
    }
    Ok(())
}

/// The value of `name` in a list such as `DefCpuPerGPU=8,DefMemPerGPU=64000`.
fn number(list: &str, name: &str) -> Option<u64> {
    let mut items = list.split(',').filter_map(|item| item.split_once('='));
    items.find(|(key, _)| key.eq_ignore_ascii_case(name))?.1.parse().ok()
}

/// Reads a `JobDefaults` such as `DefCpuPerGPU=8,DefMemPerGPU=64000`.
pub fn gpu_defaults(list: &str) -> GpuDefaults {
    GpuDefaults { cpus: number(list, "DefCpuPerGPU"), mem_mib: number(list, "DefMemPerGPU") }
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
