//! Each obstacle in words. A doubt says what would settle it, where something would.

use super::{backfill, gates, nodes};
use crate::{
    model::JobIndex,
    model::{AccessList, Cluster, Measure, PartitionState, QuotaScope, time::Limit},
    report::wording::amounts::{counted, figure, phrase, size},
    scheduler::{
        Obstacle,
        obstacle::{
            Cause, Doubt, Effect, Listed, QuotaBreach, QuotaLevel, Restriction, TestObjection,
        },
    },
};

pub struct Wording<'a> {
    pub cluster: &'a Cluster,
    pub partition: &'a str,
    /// What to call the job's owner: "you", or a name.
    pub owner: &'a str,
}

impl Wording<'_> {
    pub fn of(&self, obstacle: &Obstacle) -> String {
        let words = self.of_cause(&obstacle.cause, &obstacle.jobs);
        let remedy = match (&obstacle.cause, obstacle.effect) {
            (Cause::Access(restriction), Effect::Uncertain) => self.settling(restriction),
            (Cause::OtherPartition { name, cause }, Effect::Uncertain) => {
                let why = self.of_cause(cause, &obstacle.jobs);
                return format!("{name} may stop the whole list: {why}");
            }
            (Cause::BeyondBackfill { .. }, Effect::Uncertain) => "it may not count them all",
            (Cause::TimeLimit { .. }, Effect::Uncertain) => "unless the QOS lifts it",
            (Cause::Resources(_), Effect::Uncertain) => {
                "Slurm does not show if there is room for one more"
            }
            _ => return words,
        };
        format!("{words} ({remedy})")
    }

    fn of_cause(&self, cause: &Cause, jobs: &[JobIndex]) -> String {
        let cluster = self.cluster;
        let theirs = if self.owner == "you" {
            "yours are".to_owned()
        } else {
            format!("{} has", self.owner)
        };
        match cause {
            Cause::PartitionState(PartitionState::Drain) => "the partition is draining".to_owned(),
            Cause::PartitionState(state) => {
                format!("the partition is {}", state.label().to_lowercase())
            }
            Cause::Access(restriction) => restriction_words(restriction),
            Cause::OtherPartition { name, cause } => {
                format!("sbatch refuses the list for {name}: {}", self.of_cause(cause, jobs))
            }
            Cause::Account { valid, .. } if valid.is_empty() => {
                format!("no account here is open to {}", self.owner)
            }
            Cause::Account { name: Some(name), valid } => {
                format!("no account {name}; {theirs} {}", valid.join(", "))
            }
            Cause::Account { name: None, valid } => {
                format!("no default account; {theirs} {}", valid.join(", "))
            }
            Cause::Qos { name, valid } if valid.is_empty() => format!("no QOS {name}"),
            Cause::Qos { name, valid } => format!("no QOS {name}; {theirs} {}", valid.join(", ")),
            Cause::TimeLimit { limit, .. } => format!("the time limit is {}", limit.briefly()),
            Cause::TimeRequired => "a job here must give --time".to_owned(),
            Cause::MaxNodes { limit, .. } => format!("the node limit is {limit}"),
            Cause::MinNodes { limit, .. } => format!("a job must have at least {limit} nodes"),
            Cause::NodelistTooLong => "--nodelist names more nodes than --nodes".to_owned(),
            Cause::MemoryLimit { limit, .. } => {
                format!("the memory limit is {} a node", size(*limit))
            }
            Cause::PartitionCpus { limit, .. } => format!("the partition has only {limit} CPUs"),
            Cause::ArraySize { limit: 0, .. } => "job arrays are switched off".to_owned(),
            Cause::ArraySize { limit, .. } => format!("array indexes must be below {limit}"),
            Cause::ArrayTasks { asked, limit } => {
                format!("an array may have {}, not {asked}", counted(*limit, "task"))
            }
            Cause::JobCount { used, limit, .. } => {
                format!("Slurm holds at most {limit} jobs, and has {used}")
            }
            Cause::UnknownFeature(name) => format!("no node anywhere has the feature {name}"),
            Cause::GpuTasksUncounted => {
                "this Slurm needs --nodes or --ntasks with --gpus-per-task".to_owned()
            }
            Cause::TresPerTaskUnsupported => {
                "this Slurm has no --tres-per-task; use --gpus-per-task".to_owned()
            }
            Cause::GpuOptionUnsupported => {
                "this cluster takes GPUs only as --gres=gpu:COUNT".to_owned()
            }
            Cause::Quota(breach) => self.of_breach(breach, jobs),
            Cause::HiddenUse(breach) => self.of_hidden_use(breach, jobs),
            Cause::License { name, limit: 0, .. } => format!("there is no licence {name}"),
            Cause::License { name, asked, used, limit } => {
                let all = format!(
                    "there {} {}",
                    if *limit == 1 { "is" } else { "are" },
                    counted(*limit, &format!("{name} licence"))
                );
                if asked > limit {
                    format!("{all}, not {asked}")
                } else {
                    format!("{all}, and {}", self.holding(jobs, &used.to_string()))
                }
            }
            Cause::ReservationNotBegun(name) => format!("reservation {name} has not begun"),
            Cause::ReservationEnded(name) => format!("reservation {name} has ended"),
            Cause::ReservationAhead { name, start } => {
                format!(
                    "its time runs into reservation {name}, in {}",
                    Limit::between(cluster.now, *start).roughly()
                )
            }
            Cause::ReservationGap { name, gap } => {
                format!("reservation {name} never leaves its nodes free for over {}", gap.briefly())
            }
            Cause::OtherComponent => format!("it starts together with {}", self.named(jobs)),
            Cause::Hardware(shortage) => nodes::hardware(cluster, shortage),
            Cause::Resources(shortage) => nodes::resources(cluster, shortage),
            Cause::Priority => {
                let tasks = jobs.iter().map(|&job| cluster.job(job).count().unwrap_or(1)).sum();
                format!("behind {} for the same nodes", counted(tasks, "job"))
            }
            Cause::BeyondBackfill { limit, most, ahead } => {
                backfill::cutoff(*limit, *most, *ahead, self.owner)
            }
            Cause::Test(TestObjection::Refused(words)) => words.clone(),
            Cause::Test(TestObjection::NoNodes(words)) => {
                format!("Slurm's test finds no nodes for it: {words}")
            }
            Cause::Test(TestObjection::Moved(name)) => format!("the site sends this job to {name}"),
            Cause::Test(TestObjection::NotNow) => {
                "Slurm's test finds no room for it now".to_owned()
            }
            Cause::Gate(gate) => gates::words(cluster, gate, jobs, &self.named(jobs)),
            Cause::Doubt(doubt) => self.of_doubt(doubt),
        }
    }

    fn of_breach(&self, breach: &QuotaBreach, jobs: &[JobIndex]) -> String {
        let QuotaBreach { level, scope, measure, asked, used, limit } = breach;
        let subject = match level {
            QuotaLevel::Qos(name) => format!("QOS {name}"),
            QuotaLevel::PartitionQos(name) => format!("the partition's QOS {name}"),
            QuotaLevel::User(name) | QuotaLevel::Account(name) => format!("account {name}"),
        };
        let amount = phrase(measure, *limit);
        let rule = match (scope, level) {
            (QuotaScope::JobMinimum, _) => {
                return format!("{subject} wants at least {amount} in a job");
            }
            (QuotaScope::Job, _) => format!("{subject} allows a job {amount}"),
            (QuotaScope::Node, _) => format!("{subject} allows a job {amount} on a node"),
            (QuotaScope::User, _) | (_, QuotaLevel::User(_)) => {
                format!("{subject} allows {} {amount}", self.owner)
            }
            (QuotaScope::Account, _) => format!("{subject} allows an account {amount}"),
            (QuotaScope::Group, _) => format!("{subject} allows {amount} in all"),
        };
        let is_budget = measure.is_cumulative();
        if *measure == Measure::SubmittedJobs && *asked > 1 {
            let used = used.unwrap_or(0);
            let room = limit.saturating_sub(used);
            return format!(
                "{rule}, and there are {used}; the array has {asked} tasks, and {room} would fit"
            );
        }
        match used.filter(|_| asked <= limit).map(|used| figure(measure, used)) {
            None => format!("{rule}, not {}", figure(measure, *asked)),
            Some(used) if is_budget => format!("{rule}, and has spent {used}"),
            Some(used) if *measure == Measure::SubmittedJobs => {
                format!("{rule}, and there are {used}; sbatch refuses more")
            }
            Some(_) if *measure == Measure::RunningJobs && !jobs.is_empty() => {
                format!(
                    "{rule}, and {} {}",
                    self.named(jobs),
                    if jobs.len() == 1 { "runs" } else { "run" }
                )
            }
            Some(used) => format!("{rule}, and {}", self.holding(jobs, &used)),
        }
    }

    fn of_hidden_use(&self, breach: &QuotaBreach, waiting: &[JobIndex]) -> String {
        let (account, amount) = (breach.level.name(), phrase(&breach.measure, breach.limit));
        let evidence = match waiting {
            [] => "how much is taken is private".to_owned(),
            [_] => format!("{} already waits for that", self.named(waiting)),
            _ => format!("{} already wait for that", self.named(waiting)),
        };
        format!("account {account} allows {amount} in all, and {evidence}")
    }

    fn holding(&self, jobs: &[JobIndex], amount: &str) -> String {
        match jobs.len() {
            0 => format!("{amount} taken"),
            1 => format!("{} has {amount}", self.named(jobs)),
            _ => format!("{} have {amount}", self.named(jobs)),
        }
    }

    fn named(&self, jobs: &[JobIndex]) -> String {
        let id = |job: JobIndex| self.cluster.job(job);
        let tasks = jobs.iter().map(|&job| id(job).count().unwrap_or(1)).sum();
        match *jobs {
            [only] if tasks == 1 => format!("job {}", id(only)),
            [first, second] if tasks == 2 => format!("jobs {} and {}", id(first), id(second)),
            _ => counted(tasks, "job"),
        }
    }

    fn of_doubt(&self, doubt: &Doubt) -> String {
        let words = match doubt {
            Doubt::NotUnderstood(options) => {
                return format!("not understood: {}", options.join(", "));
            }
            Doubt::NotModelled(names) => return format!("not modelled: {}", names.join(", ")),
            Doubt::UnknownRank { least } => {
                return format!(
                    "it must outrank waiting jobs, and its priority may be as low as {least}"
                );
            }
            Doubt::Layout(names) => {
                return format!("Slurm may find no layout for it, given {}", names.join(", "));
            }
            Doubt::UnevenSpread => "it fits only if Slurm spreads it unevenly over its nodes",
            Doubt::SubmitPlugin => "the site may refuse or change it on submission",
            Doubt::UnderOtherQos { name, cause } => {
                return format!("the site may give it QOS {name}: {}", self.of_cause(cause, &[]));
            }
            Doubt::ReservationHoldsSomeGres(name) => {
                return format!("reservation {name} holds only some GRES");
            }
            Doubt::OutlastsReservation { name, end } => {
                let left = Limit::between(self.cluster.now, *end).roughly();
                return format!("Slurm will kill it in {left}, when reservation {name} ends");
            }
            Doubt::HiddenCloudNodes { visible, total } => {
                return format!("only {visible} of its {total} nodes are visible");
            }
            Doubt::WaitsInOtherPartition(name) => {
                return format!("it may wait for the same nodes in {name}; leave that one out");
            }
            Doubt::ExclusiveInOtherPartition(name) => {
                return format!("it may need whole nodes here, as in {name}; leave that one out");
            }
            Doubt::PrivateJobs => "jobs are private",
            Doubt::PrivateReservations => "reservations are private",
            Doubt::UnknownUsage => {
                "use and default accounts are unknown; `scontrol show assoc_mgr` tells them"
            }
            Doubt::UnknownQos => {
                "the QOS and its flags are unknown; `sacctmgr -P show assoc` and `show qos` tell them"
            }
            Doubt::UnknownLimits => {
                "the limits of the accounts above the user's own are private; ask an admin"
            }
            Doubt::UnknownAccounts => {
                "the user's accounts are not visible; they can ask the cluster itself"
            }
            Doubt::UnknownLicenses => "licences are unknown; `scontrol show licenses` tells them",
            Doubt::PlannedForUnseenJobs => "its nodes are planned for jobs that the input lacks",
            Doubt::UnknownBackfill => {
                "it must pass waiting jobs, and the snapshot lacks backfill's settings; take a new one"
            }
            Doubt::UnplannedJobsAhead => {
                "jobs ahead of it have no plan yet; ask again after a backfill pass"
            }
            Doubt::PreemptsBehindHigherTier => {
                "Slurm may not preempt for it while jobs of a higher tier wait"
            }
            Doubt::PreemptsForShards => "Slurm may not preempt for shards; ask for a GPU",
            Doubt::PreemptsNearShards => "Slurm may not preempt for GPUs where some carry shards",
            Doubt::JoinsSharingJobs => "Slurm may keep it off nodes whose jobs could share CPUs",
            Doubt::MemoryBehindOthers => {
                "it may not pass waiting jobs with more memory than the node has; ask for less"
            }
            Doubt::MemoryLimitBehindOthers => {
                "a limit on memory may hold it as it passes or preempts others; ask for less"
            }
            Doubt::SharesCpusBehindOthers => {
                "it must share CPUs, which Slurm may not allow while jobs wait ahead of it"
            }
            Doubt::PlannedForArray => "its nodes may be planned for later tasks of an array",
            Doubt::TimeOfOtherPartition => "it may get another partition's time limit; give --time",
            Doubt::TimeMayBeCut => {
                "it is over a limit on minutes unless Slurm cuts its time; give a shorter --time"
            }
            Doubt::PreemptsSharingJobs => {
                "Slurm may fail to preempt jobs that share CPUs; name a node with --nodelist"
            }
            Doubt::WidestBreaksLimit => {
                "on its most nodes it breaks a limit; give an exact --nodes"
            }
        };
        words.to_owned()
    }

    /// What would tell whether a restriction lets the job in.
    fn settling(&self, restriction: &Restriction) -> &'static str {
        match restriction {
            Restriction::Partition(listed, _) | Restriction::Reservation(listed, _) => match listed
            {
                Listed::Accounts if self.cluster.settings().private_usage => {
                    "the accounts above are private; ask an admin"
                }
                Listed::Accounts if self.cluster.settings().enforces_accounts => {
                    "`scontrol show assoc_mgr` tells"
                }
                Listed::Accounts => "give -A",
                Listed::Qos => "give -q",
                Listed::Users | Listed::Groups | Listed::Partitions => {
                    "the user can ask on the cluster"
                }
            },
            _ => "only sbatch can tell",
        }
    }
}

fn restriction_words(restriction: &Restriction) -> String {
    let only_for = |owner: &str, listed: &Listed, list: &AccessList| {
        let noun = match listed {
            Listed::Users => "users",
            Listed::Groups => "groups",
            Listed::Accounts => "accounts",
            Listed::Qos => "QOS",
            Listed::Partitions => "partitions",
        };
        format!("only for {owner}{}", list.describe(noun).unwrap_or_default())
    };
    match restriction {
        Restriction::NeedsReservation => "only for jobs with --reservation".to_owned(),
        Restriction::QosNeedsReservation(qos) => {
            format!("QOS {qos} is only for jobs with --reservation")
        }
        Restriction::RootOnly => "only for root".to_owned(),
        Restriction::NotForRoot => "not for root".to_owned(),
        Restriction::SubmitHosts(hosts) => format!("only for jobs submitted on {hosts}"),
        Restriction::FloatingReservation(name) => {
            format!("reservation {name} floats ahead, and takes no jobs")
        }
        Restriction::Partition(listed, list) => only_for("", listed, list),
        Restriction::Reservation(listed, list) => only_for("the reservation's ", listed, list),
    }
}
