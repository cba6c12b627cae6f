//! Every option and variable of sbatch from 22.05 to 26.05, and what it means to cinfo.

use super::values::{self, Parsed};
use crate::{
    model::Sharing,
    scheduler::{Memory, Request},
};

pub struct SbatchOption {
    pub long: &'static str,
    pub short: Option<char>,
    /// Other long names that sbatch takes.
    pub aliases: &'static [&'static str],
    /// The variables that set it. A later one overrides an earlier.
    pub variables: &'static [&'static str],
    pub takes: Takes,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Value,
    /// Only when it is joined on, as in `--exclusive=user`.
    MaybeValue,
}

pub type Apply = fn(&mut Request, &str) -> Parsed<()>;

#[derive(Clone, Copy)]
pub enum Role {
    /// With the name of its value and its line of help, if `--help` lists it.
    Modelled(Apply, Option<(&'static str, &'static str)>),
    /// It narrows the choice of nodes or cores, in a way that only Slurm's own test follows.
    Layout,
    /// It bears on where or when the job starts, in another way that the model does not follow.
    NotModelled,
    Irrelevant,
}

const fn modelled(long: &'static str, apply: Apply) -> SbatchOption {
    SbatchOption { role: Role::Modelled(apply, None), ..irrelevant(long) }
}

const fn layout(long: &'static str) -> SbatchOption {
    SbatchOption { role: Role::Layout, ..irrelevant(long) }
}

const fn not_modelled(long: &'static str) -> SbatchOption {
    SbatchOption { role: Role::NotModelled, ..irrelevant(long) }
}

const fn irrelevant(long: &'static str) -> SbatchOption {
    SbatchOption {
        long,
        short: None,
        aliases: &[],
        variables: &[],
        takes: Takes::Value,
        role: Role::Irrelevant,
    }
}

impl SbatchOption {
    const fn short(self, letter: char) -> Self {
        Self { short: Some(letter), ..self }
    }

    const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn variables(self, variables: &'static [&'static str]) -> Self {
        Self { variables, ..self }
    }

    const fn flag(self) -> Self {
        Self { takes: Takes::Nothing, ..self }
    }

    const fn value_optional(self) -> Self {
        Self { takes: Takes::MaybeValue, ..self }
    }

    const fn help(self, value_name: &'static str, help: &'static str) -> Self {
        let Role::Modelled(apply, _) = self.role else { panic!("only modelled options have help") };
        Self { role: Role::Modelled(apply, Some((value_name, help))), ..self }
    }
}

fn set<T>(field: &mut T, value: Parsed<impl Into<T>>) -> Parsed<()> {
    value.map(|value| *field = value.into())
}

/// Variables are listed only where they matter, which is not for irrelevant options.
#[rustfmt::skip]
pub static OPTIONS: &[SbatchOption] = &[
    modelled("nodes", values::set_nodes).short('N')
        .help("MIN[-MAX]", "Nodes"),
    modelled("ntasks", |job, text| set(&mut job.tasks, values::count(text))).short('n')
        .help("COUNT", "Tasks in all"),
    modelled("ntasks-per-node", |job, text| set(&mut job.tasks_per_node, values::count(text)))
        .aliases(&["tasks-per-node"]).help("COUNT", "Tasks on each node"),
    modelled("cpus-per-task", |job, text| set(&mut job.cpus_per_task, values::count(text)))
        .short('c').help("COUNT", "CPUs for each task"),
    modelled("mem", |job, text| set(&mut job.memory, values::mib(text).map(Memory::PerNode)))
        .variables(&["SBATCH_MEM_PER_NODE"])
        .help("SIZE", "Memory on each node, such as 64G; 0 is all of it"),
    modelled("mem-per-cpu", |job, text| set(&mut job.memory, values::mib(text).map(Memory::PerCpu)))
        .variables(&["SBATCH_MEM_PER_CPU"]).help("SIZE", "Memory for each CPU"),
    modelled("gres", |job, text| set(&mut job.gres, values::gres(text))).variables(&["SBATCH_GRES"])
        .help("LIST", "Generic resources on each node, such as gpu:a100:2"),
    modelled("gpus", values::set_gpus).short('G').variables(&["SBATCH_GPUS"])
        .help("[TYPE:]COUNT", "GPUs in all"),
    modelled("gpus-per-node", |job, text| set(&mut job.gpus_per_node, values::gpus(text)))
        .variables(&["SBATCH_GPUS_PER_NODE"]).help("[TYPE:]COUNT", "GPUs on each node"),
    modelled("constraint", values::set_constraint).short('C').variables(&["SBATCH_CONSTRAINT"])
        .help("FEATURES", "Features of every node, joined by & or |"),
    modelled("time", |job, text| set(&mut job.time, values::time(text))).short('t')
        .variables(&["SBATCH_TIMELIMIT"]).help("TIME", "Walltime, such as 4h, 90, 4:00:00 or 2-0"),
    modelled("partition", |job, text| set(&mut job.partitions, Ok(values::names(text)))).short('p')
        .variables(&["SBATCH_PARTITION"]).help("NAMES", "Only these partitions"),
    modelled("account", |job, text| set(&mut job.account, Ok(values::name(text)))).short('A')
        .variables(&["SBATCH_ACCOUNT"]).help("NAME", "The account, if not your default"),
    modelled("qos", |job, text| set(&mut job.qos, Ok(values::names(text)))).short('q')
        .variables(&["SBATCH_QOS"]).help("NAME", "The QOS, if not the account's default"),
    modelled("nodelist", |job, text| set(&mut job.nodelist, values::hosts(text))).short('w')
        .help("HOSTLIST", "Nodes that the job must have"),
    modelled("exclude", |job, text| set(&mut job.exclude, values::hosts(text))).short('x')
        .help("HOSTLIST", "Nodes that it must not have"),
    modelled("reservation", |job, text| set(&mut job.reservations, Ok(values::names(text))))
        .variables(&["SBATCH_RESERVATION"]).help("NAME", "Run in this reservation"),
    modelled("exclusive", values::set_sharing).value_optional().variables(&["SBATCH_EXCLUSIVE"])
        .help("user", "Share nodes with no other job, or with no other user"),

    modelled("array", |job, text| set(&mut job.array, values::array(text))).short('a')
        .variables(&["SBATCH_ARRAY_INX"]),
    modelled("cpus-per-gpu", |job, text| set(&mut job.cpus_per_gpu, values::count(text)))
        .variables(&["SBATCH_CPUS_PER_GPU"]),
    modelled("distribution", values::check_distribution).short('m')
        .variables(&["SBATCH_DISTRIBUTION"]),
    modelled("gpus-per-task", |job, text| values::gpus(text).map(|gpus| job.gres_per_task.extend(gpus)))
        .variables(&["SBATCH_GPUS_PER_TASK"]),
    modelled("hint", values::set_hint).variables(&["SBATCH_HINT", "SLURM_HINT"]),
    modelled("licenses", values::set_licenses).short('L'),
    modelled("mcs-label", |job, text| set(&mut job.mcs_label, Ok(values::name(text)))),
    modelled("mem-per-gpu", |job, text| set(&mut job.memory, values::mib(text).map(Memory::PerGpu)))
        .variables(&["SBATCH_MEM_PER_GPU"]),
    modelled("mincpus", |job, text| set(&mut job.min_cpus_per_node, values::count(text))),
    modelled("nice", values::set_nice).value_optional(),
    modelled("ntasks-per-core", |job, text| set(&mut job.tasks_per_core, values::count(text))),
    modelled("ntasks-per-gpu", |job, text| set(&mut job.tasks_per_gpu, values::count(text)))
        .aliases(&["ntasks-per-tres"]),
    modelled("ntasks-per-socket", |job, text| set(&mut job.tasks_per_socket, values::count(text))),
    modelled("oversubscribe", |job, _| set(&mut job.sharing, Ok(Sharing::Oversubscribe)))
        .short('s').flag(),
    modelled("prefer", |job, text| set(&mut job.prefer, Ok(text.parse().ok()))),
    modelled("threads-per-core", |job, text| set(&mut job.threads_per_core, values::count(text)))
        .variables(&["SBATCH_THREADS_PER_CORE"]),
    modelled("time-min", |job, text| set(&mut job.time_min, values::time(text))),
    modelled("tmp", |job, text| set(&mut job.tmp_disk_mib, values::mib(text))),
    modelled("tres-per-task", values::set_tres_per_task).variables(&["SBATCH_TRES_PER_TASK"]),
    // It says whose job this is, which is no part of the request.
    modelled("uid", |_, _| Ok(())).help("USER", "Judge it as this user's job"),

    layout("contiguous").flag(),
    layout("cores-per-socket"),
    layout("gres-flags").variables(&["SBATCH_GRES_FLAGS"]),
    layout("sockets-per-node"),

    not_modelled("batch").variables(&["SBATCH_BATCH"]),
    not_modelled("bb").variables(&["SBATCH_BURST_BUFFER"]),
    not_modelled("bbf"),
    not_modelled("begin").short('b'),
    not_modelled("cluster-constraint").variables(&["SBATCH_CLUSTER_CONSTRAINT"]),
    not_modelled("clusters").short('M').aliases(&["cluster"])
        .variables(&["SBATCH_CLUSTERS", "SLURM_CLUSTERS"]),
    not_modelled("consolidate-segments").flag().variables(&["SBATCH_CONSOLIDATE_SEGMENTS"]),
    not_modelled("core-spec").short('S').variables(&["SBATCH_CORE_SPEC"]),
    not_modelled("deadline"),
    not_modelled("dependency").short('d'),
    not_modelled("extra"),
    not_modelled("extra-node-info").short('B'),
    not_modelled("gpus-per-socket").variables(&["SBATCH_GPUS_PER_SOCKET"]),
    not_modelled("hold").short('H').flag(),
    not_modelled("mem-update"),
    not_modelled("network").variables(&["SBATCH_NETWORK"]),
    not_modelled("nodefile").short('F'),
    not_modelled("overcommit").short('O').flag().variables(&["SBATCH_OVERCOMMIT"]),
    not_modelled("priority"),
    not_modelled("reboot").flag(),
    not_modelled("resources"),
    not_modelled("resv-ports").value_optional(),
    not_modelled("segment").variables(&["SBATCH_SEGMENT_SIZE"]),
    not_modelled("spread-job").flag().variables(&["SBATCH_SPREAD_JOB"]),
    not_modelled("spread-segments").flag().variables(&["SBATCH_SPREAD_SEGMENTS"]),
    not_modelled("switches").variables(&["SBATCH_REQ_SWITCH"]),
    not_modelled("thread-spec").variables(&["SBATCH_THREAD_SPEC"]),

    irrelevant("acctg-freq"),
    irrelevant("chdir").short('D'),
    irrelevant("comment"),
    irrelevant("container"),
    irrelevant("container-id"),
    irrelevant("container-type"),
    irrelevant("context"),
    irrelevant("cpu-freq"),
    irrelevant("delay-boot"),
    irrelevant("error").short('e'),
    irrelevant("export"),
    irrelevant("export-file"),
    irrelevant("get-user-env").value_optional(),
    irrelevant("gid"),
    irrelevant("gpu-bind"),
    irrelevant("gpu-freq"),
    irrelevant("ignore-pbs").flag(),
    irrelevant("input").short('i'),
    irrelevant("job-name").short('J'),
    irrelevant("kill-on-invalid-dep"),
    irrelevant("mail-type"),
    irrelevant("mail-user"),
    irrelevant("mem-bind"),
    irrelevant("no-kill").short('k').value_optional(),
    irrelevant("no-requeue").flag(),
    irrelevant("oom-kill-step").value_optional(),
    irrelevant("open-mode"),
    irrelevant("output").short('o'),
    irrelevant("parsable").flag(),
    irrelevant("power"),
    irrelevant("profile"),
    irrelevant("propagate").value_optional(),
    irrelevant("quiet").short('Q').flag(),
    irrelevant("requeue").value_optional(),
    irrelevant("signal"),
    irrelevant("stepmgr").flag(),
    irrelevant("test-only").flag(),
    irrelevant("tres-bind"),
    irrelevant("use-min-nodes").flag(),
    irrelevant("verbose").short('v').flag(),
    irrelevant("wait").short('W').flag(),
    irrelevant("wait-all-nodes"),
    irrelevant("wckey"),
    irrelevant("wrap"),
    irrelevant("x11").value_optional(),
];

/// The variables of the irrelevant options.
#[rustfmt::skip]
const IRRELEVANT_VARIABLES: &[&str] = &[
    "SBATCH_ACCTG_FREQ", "SBATCH_CONTAINER", "SBATCH_CONTAINER_ID", "SBATCH_CONTAINER_TYPE",
    "SBATCH_CPU_FREQ_REQ", "SBATCH_DEBUG", "SBATCH_DELAY_BOOT", "SBATCH_ERROR", "SBATCH_EXPORT",
    "SBATCH_GET_USER_ENV", "SBATCH_GPU_BIND", "SBATCH_GPU_FREQ", "SBATCH_IGNORE_PBS",
    "SBATCH_INPUT", "SBATCH_JOB_NAME", "SBATCH_MEM_BIND", "SBATCH_NO_KILL", "SBATCH_NO_REQUEUE",
    "SBATCH_OPEN_MODE", "SBATCH_OUTPUT", "SBATCH_POWER", "SBATCH_PROFILE", "SBATCH_REQUEUE",
    "SBATCH_SIGNAL", "SBATCH_TRES_BIND", "SBATCH_USE_MIN_NODES", "SBATCH_WAIT",
    "SBATCH_WAIT_ALL_NODES", "SBATCH_WCKEY",
];

pub fn named(long: &str) -> Option<&'static SbatchOption> {
    OPTIONS.iter().find(|option| option.long == long || option.aliases.contains(&long))
}

/// Whether some later sbatch may read this variable, though none in the table does.
pub fn is_unknown_variable(name: &str) -> bool {
    let is_known = IRRELEVANT_VARIABLES.contains(&name)
        || OPTIONS.iter().any(|option| option.variables.contains(&name));
    name.starts_with("SBATCH_") && !is_known
}
