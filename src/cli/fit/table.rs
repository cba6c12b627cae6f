//! Every option of sbatch, and what it means to cinfo.

use super::values::{self, Parsed};
use crate::{model::MemoryLimit, report::fit::request::Request};

#[derive(Clone, Copy)]
pub struct Sbatch {
    pub long: &'static str,
    pub short: Option<char>,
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

#[derive(Clone, Copy)]
pub enum Role {
    Understood(&'static Understood),
    /// It bears on where or when the job starts, in a way that cinfo does not follow.
    Placement,
    Irrelevant,
}

pub struct Understood {
    /// Written as in [`PLACEMENT`].
    spelling: &'static str,
    pub value_name: &'static str,
    pub help: &'static str,
    pub apply: fn(&mut Request, &str) -> Parsed<()>,
}

macro_rules! understood {
    ($($spelling:literal $value_name:literal $help:literal |$request:ident, $text:ident| $effect:expr;)*) => {
        &[$(Understood {
            spelling: $spelling,
            value_name: $value_name,
            help: $help,
            apply: |$request, $text| {
                $effect;
                Ok(())
            },
        }),*]
    };
}

const UNDERSTOOD: &[Understood] = understood! {
    "N,nodes=" "MIN[-MAX]" "Nodes"
        |job, text| values::set_nodes(job, text)?;
    "n,ntasks=" "COUNT" "Tasks in all"
        |job, text| job.tasks = Some(values::count(text)?);
    "ntasks-per-node=" "COUNT" "Tasks on each node"
        |job, text| job.tasks_per_node = Some(values::count(text)?);
    "c,cpus-per-task=" "COUNT" "CPUs for each task"
        |job, text| job.cpus_per_task = Some(values::count(text)?);
    "mem=" "SIZE" "Memory on each node, such as 64G; 0 is all of it"
        |job, text| job.memory = Some(MemoryLimit::PerNode(values::mib(text)?));
    "mem-per-cpu=" "SIZE" "Memory for each CPU"
        |job, text| job.memory = Some(MemoryLimit::PerCpu(values::mib(text)?));
    "gres=" "LIST" "Generic resources on each node, such as gpu:a100:2"
        |job, text| job.gres = values::gres(text)?;
    "G,gpus=" "[TYPE:]COUNT" "GPUs in all"
        |job, text| values::set_gpus(job, text)?;
    "gpus-per-node=" "[TYPE:]COUNT" "GPUs on each node"
        |job, text| job.gpus_per_node = values::gpus(text)?;
    "C,constraint=" "FEATURES" "Features of every node, joined by & or |"
        |job, text| values::set_constraint(job, text)?;
    "t,time=" "TIME" "Walltime, such as 90, 4:00:00 or 2-0"
        |job, text| job.time = Some(values::time(text)?);
    "p,partition=" "NAMES" "Only these partitions"
        |job, text| job.partitions = text.split(',').filter(|name| !name.is_empty()).map(String::from).collect();
    "A,account=" "NAME" "The account, for partitions that list them"
        |job, text| job.account = values::name(text);
    "q,qos=" "NAME" "The QOS, for partitions that list them"
        |job, text| job.qos = values::name(text);
    "w,nodelist=" "HOSTLIST" "Nodes that the job must have"
        |job, text| job.nodelist = values::hosts(text)?;
    "x,exclude=" "HOSTLIST" "Nodes that it must not have"
        |job, text| job.exclude = values::hosts(text)?;
    "reservation=" "NAME" "Run in this reservation"
        |job, text| job.reservation = values::name(text);
    "exclusive?" "user" "Share nodes with no other job, or with no other user"
        |job, text| values::set_sharing(job, text)?;
};

/// Each is `[letter,]name`, then `=` if it needs a value or `?` if it may have one.
const PLACEMENT: &str = "batch= bb= bbf= b,begin= cluster-constraint= M,clusters= consolidate-segments \
    contiguous S,core-spec= cores-per-socket= cpus-per-gpu= deadline= d,dependency= m,distribution= \
    extra= B,extra-node-info= gpus-per-socket= gpus-per-task= gres-flags= hint= H,hold L,licenses= \
    mcs-label= mem-per-gpu= mincpus= network= F,nodefile= ntasks-per-core= ntasks-per-gpu= \
    ntasks-per-socket= ntasks-per-tres= O,overcommit s,oversubscribe reboot resources= resv-ports? \
    segment= sockets-per-node= spread-job spread-segments switches= thread-spec= threads-per-core= \
    time-min= tmp= tres-per-task=";

const IRRELEVANT: &str = "acctg-freq= a,array= D,chdir= comment= container= container-id= \
    container-type= context= cpu-freq= delay-boot= e,error= export= export-file= get-user-env? gid= \
    gpu-bind= gpu-freq= ignore-pbs i,input= J,job-name= kill-on-invalid-dep= mail-type= mail-user= \
    mem-bind= nice? k,no-kill? no-requeue oom-kill-step? open-mode= o,output= parsable power= prefer= \
    priority= profile= propagate? Q,quiet requeue? signal= stepmgr test-only tres-bind= uid= \
    use-min-nodes v,verbose W,wait wait-all-nodes= wckey= wrap= x11?";

/// Other names that sbatch takes, each with the usual one.
pub const ALIASES: [(&str, &str); 2] =
    [("tasks-per-node", "ntasks-per-node"), ("cluster", "clusters")];

/// The variables that sbatch reads, for the options that matter here.
pub const VARIABLES: [(&str, &str); 21] = [
    ("SBATCH_ACCOUNT", "account"),
    ("SBATCH_CLUSTERS", "clusters"),
    ("SBATCH_CONSTRAINT", "constraint"),
    ("SBATCH_CORE_SPEC", "core-spec"),
    ("SBATCH_CPUS_PER_GPU", "cpus-per-gpu"),
    ("SBATCH_EXCLUSIVE", "exclusive"),
    ("SBATCH_GPUS", "gpus"),
    ("SBATCH_GPUS_PER_NODE", "gpus-per-node"),
    ("SBATCH_GPUS_PER_TASK", "gpus-per-task"),
    ("SBATCH_GRES", "gres"),
    ("SBATCH_GRES_FLAGS", "gres-flags"),
    ("SBATCH_HINT", "hint"),
    ("SBATCH_MEM_PER_CPU", "mem-per-cpu"),
    ("SBATCH_MEM_PER_GPU", "mem-per-gpu"),
    ("SBATCH_MEM_PER_NODE", "mem"),
    ("SBATCH_OVERCOMMIT", "overcommit"),
    ("SBATCH_PARTITION", "partition"),
    ("SBATCH_QOS", "qos"),
    ("SBATCH_RESERVATION", "reservation"),
    ("SBATCH_THREADS_PER_CORE", "threads-per-core"),
    ("SBATCH_TIMELIMIT", "time"),
];

pub fn all() -> impl Iterator<Item = Sbatch> {
    let listed =
        |list: &'static str, role| list.split(' ').map(move |spelling| Sbatch::new(spelling, role));
    (UNDERSTOOD.iter().map(|option| Sbatch::new(option.spelling, Role::Understood(option))))
        .chain(listed(PLACEMENT, Role::Placement))
        .chain(listed(IRRELEVANT, Role::Irrelevant))
}

pub fn named(long: &str) -> Option<Sbatch> {
    let long = ALIASES.iter().find(|(alias, _)| *alias == long).map_or(long, |(_, usual)| usual);
    all().find(|option| option.long == long)
}

impl Sbatch {
    fn new(spelling: &'static str, role: Role) -> Self {
        let (letter, name) = spelling.split_once(',').unwrap_or(("", spelling));
        let takes = match name.chars().last() {
            Some('=') => Takes::Value,
            Some('?') => Takes::MaybeValue,
            _ => Takes::Nothing,
        };
        Self { long: name.trim_end_matches(['=', '?']), short: letter.chars().next(), takes, role }
    }
}
