//! Seeded sites: how jobs share nodes, partitions, accounting, preemption, and what is going on.

use super::random::Random;
use crate::fit::sites::site::{ACCOUNTING, NODES, Site};

/// Partitions that overlap `batch` and `gpu`.
const EXTRA_PARTITIONS: [(&str, &str); 4] = [
    ("short", "c[1-2],ht1"),
    ("all", "c[1-3],ht1,g[1-4]"),
    ("lab", "g[1-2]"),
    ("viz", "c3,g[3-4]"),
];

const QOS_LIMITS: &str = "MaxWall=8:00:00 MaxWall=1-0 MaxTRESPerUser=gres/gpu=2 \
    MaxTRESPerUser=gres/gpu:a100=2 MaxTRESPerUser=cpu=12 MaxTRESPerUser=node=2 \
    MaxTRESPerAccount=gres/gpu=4 MaxTRESPerJob=cpu=8 MaxTRESPerJob=mem=40G MaxTRESPerJob=billing=16 \
    MaxTRESPerNode=gres/gpu=2 MaxTRESPerNode=cpu=6 MaxTRESMinsPerJob=cpu=2000 GrpTRES=cpu=40 \
    GrpTRES=gres/gpu=6 GrpTRESRunMins=cpu=30000 GrpJobs=6 MaxJobsPerUser=2 MaxJobsPerAccount=4 \
    MaxSubmitJobsPerUser=3 Flags=DenyOnLimit Flags=DenyOnLimit Flags=PartitionTimeLimit \
    Flags=OverPartQOS Flags=PartitionMaxNodes";

const ASSOCIATION_LIMITS: &str = "GrpTRES=cpu=24 GrpTRES=gres/gpu=4 GrpTRES=mem=100G GrpTRES=node=3 \
    GrpTRESRunMins=cpu=15000 GrpJobs=4 GrpSubmitJobs=5 MaxJobs=2 MaxSubmitJobs=3 MaxWall=10:00:00 \
    MaxTRESPerJob=cpu=12 MaxTRESPerJob=gres/gpu=2 MaxTRESPerNode=cpu=8";

pub struct GeneratedSite {
    pub site: Site,
    /// With the nodes of each.
    pub partitions: Vec<(&'static str, &'static str)>,
    pub has_accounting: bool,
}

struct Generator<'a> {
    random: &'a mut Random,
    made: GeneratedSite,
    /// The plugin's name, or nothing.
    preemption: &'static str,
}

pub fn generate(random: &mut Random) -> GeneratedSite {
    let has_accounting = random.chance(50);
    let preemption = random.pick(if has_accounting {
        "- - - - - partition_prio qos qos"
    } else {
        "- - - - partition_prio"
    });
    let mut partitions = vec![("batch", "c[1-3],ht1"), ("gpu", "g[1-4]")];
    partitions.extend(EXTRA_PARTITIONS.into_iter().filter(|_| random.chance(45)));
    let made = GeneratedSite { site: Site::default(), partitions, has_accounting };
    let mut generator = Generator { random, made, preemption };
    generator.settings();
    generator.partitions();
    if has_accounting {
        generator.accounting();
    }
    generator.running_jobs();
    generator.node_states();
    generator.reservations();
    generator.queue();
    generator.made
}

fn add_line(text: &mut String, words: impl IntoIterator<Item = Option<String>>) {
    let words: Vec<_> = words.into_iter().flatten().collect();
    if !words.is_empty() {
        *text += &(words.join(" ") + "\n");
    }
}

impl Generator<'_> {
    fn settings(&mut self) {
        let random = &mut *self.random;
        let select = if random.chance(4) {
            "SelectType=select/linear\nSelectTypeParameters=CR_Memory".to_owned()
        } else {
            let unit = random.pick(
                "CR_Core_Memory CR_Core_Memory CR_Core_Memory CR_Core_Memory CR_Core_Memory \
                 CR_CPU_Memory CR_CPU_Memory CR_Core CR_CPU CR_Socket_Memory",
            );
            let more = random.pick("- - - - - - - ,CR_ONE_TASK_PER_CORE ,CR_LLN ,CR_Pack_Nodes");
            let is_refused = unit.starts_with("CR_CPU") && more.contains("PER_CORE");
            format!("SelectTypeParameters={unit}{}", if is_refused { "" } else { more })
        };
        let lines = [
            Some(select),
            random.sometimes(
                88,
                "DefMemPerCPU=1024 DefMemPerCPU=2048 DefMemPerCPU=3000 DefMemPerNode=4096",
            ),
            random.setting(30, "EnforcePartLimits", "ALL ANY"),
            random
                .chance(6)
                .then(|| "MCSPlugin=mcs/user\nMCSParameters=enforced,select".to_owned()),
            (!self.preemption.is_empty()).then(|| {
                format!(
                    "PreemptType=preempt/{}\nPreemptMode={}",
                    self.preemption,
                    random.pick("CANCEL REQUEUE")
                )
            }),
            Some(format!("Licenses=matlab:2\n{NODES}")),
        ];
        lines.into_iter().for_each(|line| add_line(&mut self.made.site.settings, [line]));
    }

    fn partitions(&mut self) {
        let random = &mut *self.random;
        for &(name, nodes) in &self.made.partitions {
            let is_extra = !matches!(name, "batch" | "gpu");
            let rarely = if is_extra { 12 } else { 4 };
            let with_accounting = |percent| if self.made.has_accounting { percent } else { 0 };
            let with_gpus = |percent| if nodes.contains('g') { percent } else { 0 };
            let tier_chance = if self.preemption == "partition_prio" { 100 } else { 50 };
            let words = [
                Some(format!("PartitionName={name} Nodes={nodes}")),
                (name == "batch").then(|| "Default=YES".to_owned()),
                random.setting(
                    90,
                    "MaxTime",
                    if name == "short" { "45 5:00:00" } else { "1-0 2-0 2-0 7-0" },
                ),
                random.setting(60, "DefaultTime", "20 40"),
                if is_extra {
                    random.setting(tier_chance, "PriorityTier", "1 20 20")
                } else {
                    Some("PriorityTier=10".into())
                },
                random.setting(
                    rarely * 2,
                    "OverSubscribe",
                    "EXCLUSIVE EXCLUSIVE FORCE:1 FORCE:2 YES:4",
                ),
                random.setting(rarely / 2, "ExclusiveUser", "YES"),
                random.setting(rarely, "MaxNodes", "1 2"),
                random.setting(if name == "short" { 10 } else { 0 }, "MinNodes", "2"),
                random.setting(rarely, "MaxCPUsPerNode", "6 12"),
                random.sometimes(
                    rarely * 2,
                    "DefMemPerCPU=512 DefMemPerNode=8192 MaxMemPerCPU=4096 MaxMemPerNode=24576",
                ),
                random.setting(with_gpus(20), "DefCpuPerGPU", "2 4"),
                random.setting(with_gpus(20), "DefMemPerGPU", "8000 30000"),
                random.setting(rarely / 2, "AllowGroups", "insiders user1,user3"),
                random.setting(rarely / 2, "State", "DOWN DRAIN INACTIVE"),
                random.setting(
                    with_accounting(rarely * 2),
                    "AllowAccounts DenyAccounts",
                    "cs mllab vision,smithlab",
                ),
                random.setting(
                    with_accounting(rarely),
                    "AllowQos DenyQos",
                    "normal,owner long,multi",
                ),
                random.setting(
                    with_accounting(25),
                    "QOS",
                    if name == "gpu" { "p_gpu" } else { "p_debug" },
                ),
                random.setting(
                    with_accounting(15),
                    "TRESBillingWeights",
                    "CPU=1,Mem=0.25G,GRES/gpu=4",
                ),
                random.setting(
                    if self.preemption == "partition_prio" { 20 } else { 0 },
                    "PreemptMode",
                    "OFF",
                ),
            ];
            add_line(&mut self.made.site.settings, words);
        }
    }

    fn accounting(&mut self) {
        let (random, site) = (&mut *self.random, &mut self.made.site);
        let enforce = random.pick("associations associations,limits associations,limits,qos associations,limits,qos safe,qos");
        site.settings += &format!("{ACCOUNTING}\nAccountingStorageEnforce={enforce}\n");
        let has_factors = random.chance(60);
        if has_factors {
            site.settings += "PriorityType=priority/multifactor\nPriorityWeightQOS=5000\nPriorityWeightAge=1000\n";
            add_line(&mut site.settings, [random.setting(50, "PriorityWeightFairshare", "10000")]);
            add_line(&mut site.settings, [random.setting(30, "PriorityWeightJobSize", "100")]);
        }
        for (entity, chance, limits) in [
            ("qos normal", 70, QOS_LIMITS),
            ("qos normal", 40, QOS_LIMITS),
            ("qos long", 70, QOS_LIMITS),
            ("qos p_debug", 100, QOS_LIMITS),
            (
                "qos p_gpu",
                100,
                "MinTRESPerJob=gres/gpu=1 MaxTRESPerUser=gres/gpu=3 MaxWall=12:00:00",
            ),
            ("account cs", 30, ASSOCIATION_LIMITS),
            ("account mllab", 30, ASSOCIATION_LIMITS),
            ("user user1", 30, ASSOCIATION_LIMITS),
        ] {
            let limit = random.sometimes(chance, limits);
            add_line(&mut site.limits, [limit.map(|limit| format!("modify {entity} set {limit}"))]);
        }
        // priority/basic never gives a partition's QOS its running minutes back, so each job of the
        // trial would lower the limit for the next.
        if !has_factors && site.limits.contains("p_debug set GrpTRESRunMins") {
            site.settings += "PriorityType=priority/multifactor\n";
        }
    }

    /// A partition that has the node, mostly its main one.
    fn partition_of(&mut self, node: &str) -> &'static str {
        let candidates = match node {
            "c1" | "c2" | "ht1" => "batch batch short all",
            "c3" => "batch batch viz all",
            "g1" | "g2" => "gpu gpu lab all",
            _ => "gpu gpu viz all",
        };
        loop {
            let name = self.random.pick(candidates);
            if self.made.partitions.iter().any(|&(known, _)| known == name) {
                return name;
            }
        }
    }

    /// The site's own rules refuse some of these, and it does without them.
    fn running_jobs(&mut self) {
        for number in 0..4 + self.random.below(7) {
            let node = self.random.pick("c1 c2 c3 ht1 g1 g1 g2 g2 g3 g4");
            let partition = self.partition_of(node);
            let random = &mut *self.random;
            let user = random.pick("user1 user2 user3 user4 user4");
            let gres = match node {
                "g3" => "gpu:1 gpu:2 shard:3",
                _ => "gpu:1 gpu:1 gpu:2 gpu:3 gpu:4",
            };
            let words = [
                Some(format!("run {user} job{number} -p {partition} -w {node}")),
                random.setting(100, "--cpus-per-task", "1 2 3 4 6 8"),
                random.setting(100, "--mem", "1G 4G 8G 20G 30G"),
                random.setting(
                    100,
                    "--time",
                    if partition == "short" { "43" } else { "200 320 440 1210" },
                ),
                random.setting(if node.starts_with('g') { 85 } else { 0 }, "--gres", gres),
                random.sometimes(10, "--exclusive --exclusive=user"),
                random.setting(8, "--licenses", "matlab matlab:2"),
                random.setting(if self.preemption == "qos" { 60 } else { 0 }, "--qos", "scavenger"),
                Some("|| :".to_owned()),
            ];
            add_line(&mut self.made.site.jobs, words);
        }
    }

    fn node_states(&mut self) {
        for node in ["c2", "ht1", "g1", "g4"] {
            let state = self.random.sometimes(12, "drain drain down fail");
            let update =
                |state| format!("scontrol update nodename={node} state={state} reason=trial");
            add_line(&mut self.made.site.then, [state.map(update)]);
        }
    }

    fn reservations(&mut self) {
        let (random, site) = (&mut *self.random, &mut self.made.site);
        let own = if self.made.has_accounting {
            "users=user1 accounts=mllab accounts=cs"
        } else {
            "users=user1"
        };
        for (name, chance, nodes, owners, starts, flags) in [
            ("mine", 30, "c3 g2 g4", own, "now now now now+3hours", "- - ,magnetic"),
            ("theirs", 25, "c1 g1 g3", "users=user2", "now now now+90minutes", "-"),
            ("cores", 12, "c2", "users=user2", "now", "-"),
            ("floating", 8, "ht1", "users=root", "now+35minutes", ",time_float"),
            (
                "repair",
                30,
                "ALL c[1-2],g[1-2] g[3-4]",
                "users=root",
                "now+6hours now+30hours",
                ",maint",
            ),
        ] {
            if !random.chance(chance) {
                continue;
            }
            let (nodes, owners, flags) =
                (random.pick(nodes), random.pick(owners), random.pick(flags));
            let cores = if name == "cores" { " corecnt=3" } else { "" };
            let minutes = if name == "repair" { 130 } else { 1570 };
            let create = format!(
                "scontrol create reservation={name} nodes={nodes}{cores} {owners} duration={minutes} flags=ignore_jobs{flags}"
            );
            site.then += &format!("{create} starttime={} >/dev/null || :\n", random.pick(starts));
            if name != "floating" {
                site.reservations.insert(name.to_owned(), format!("{create} starttime=now"));
            }
        }
    }

    /// Large jobs, most of which have to wait.
    fn queue(&mut self) {
        if !self.random.chance(35) {
            return;
        }
        for number in 0..1 + self.random.below(3) {
            let node = self.random.pick("c1 g1");
            let partition = self.partition_of(node);
            let random = &mut *self.random;
            let (sizes, each) = match node {
                "c1" => ("2 3 4", "--exclusive -c8 -c6"),
                _ => ("1 2 2", "--gres=gpu:4 --gres=gpu:a100:4 --gres=gpu:a100:3"),
            };
            let words = [
                Some(format!(
                    "queue {} waiting{number} -p {partition}",
                    random.pick("user2 user3 user4")
                )),
                random.setting(100, "--nodes", sizes),
                random.sometimes(100, each),
                random.setting(100, "--time", "130 470"),
                random.setting(15, "--array", "1-3"),
                Some("--mem=8G || :".to_owned()),
            ];
            add_line(&mut self.made.site.then, words);
        }
    }
}
