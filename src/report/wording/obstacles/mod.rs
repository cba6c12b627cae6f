//! An obstacle as a row, which is the same in `fit` and `why`.

mod backfill;
mod gates;
mod nodes;
mod words;

use jiff::Timestamp;

pub use self::words::Wording;
use super::amounts;
use crate::{
    model::{JobIndex, NodeIndex},
    model::{hostlist, time::Limit},
    report::fields::{
        Field, Row, Unit,
        value::{Tone, Value},
    },
    scheduler::{
        Gate, Obstacle,
        obstacle::{BackfillLimit, Cause, Doubt, Effect, QuotaLevel, Restriction, TestObjection},
    },
};

#[rustfmt::skip]
const KINDS: &[&str] = &[
    "partition_state", "access", "account", "qos", "time_limit", "node_limit", "memory_limit",
    "cpu_limit", "array_size", "job_count", "feature", "unsupported", "qos_limit",
    "association_limit", "license", "reservation", "hardware", "resources", "priority", "hold",
    "begin_time", "dependency", "array_throttle", "component",
    "not_modelled", "hidden", "uncertain", "refused",
    "backfill",
];

#[derive(Clone, Default)]
pub struct ObstacleRow {
    pub kind: &'static str,
    subject: Option<String>,
    resource: Option<String>,
    asked: Option<u64>,
    used: Option<u64>,
    limit: Option<u64>,
    pub is_permanent: bool,
    pub is_certain: bool,
    /// Not names: few views name them, and there may be thousands.
    jobs: Vec<JobIndex>,
    nodes: Vec<NodeIndex>,
    clears: Option<Timestamp>,
    pub detail: String,
}

type F = Field<ObstacleRow>;

impl Row for ObstacleRow {
    const KEY: &'static str = "obstacles";

    const COLUMNS: &'static [&'static str] = &["detail"];

    const FIELDS: &'static [F] = &[
        F::new("kind", Unit::Word(KINDS), |row, _| Value::Word(row.kind, Tone::Plain))
            .means("What sort of obstacle it is"),
        F::new("subject", Unit::Text, |row, _| row.subject.as_deref().into())
            .means("The QOS, account, partition or other thing behind it")
            .nullable(),
        F::new("resource", Unit::Text, |row, _| row.resource.as_deref().into())
            .means("What the next three count; mem is in MiB")
            .nullable(),
        F::new("asked", Unit::Count, |row, _| row.asked.into())
            .means("How much the job asks for")
            .nullable(),
        F::new("used", Unit::Count, |row, _| row.used.into())
            .means("How much is taken already")
            .nullable(),
        F::new("limit", Unit::Count, |row, _| row.limit.into())
            .means("How much is allowed")
            .nullable(),
        F::new("permanent", Unit::Flag, |row, _| row.is_permanent.into())
            .means("It stays until the job or the site is changed"),
        F::new("jobs", Unit::List, |row, scope| match row.jobs.as_slice() {
            [] => Value::Empty,
            jobs => Value::list(jobs.iter().map(|&job| scope.cluster.job(job).to_string())),
        })
        .means("The jobs in the way, the first to end first")
        .nullable(),
        F::new("nodes", Unit::Text, |row, scope| {
            let names = row.nodes.iter().map(|&node| &*scope.cluster.node(node).name);
            Some(hostlist::compress(names)).filter(|list| !list.is_empty()).into()
        })
        .means("The nodes that cannot take the job, as a hostlist")
        .nullable(),
        F::new("detail", Unit::Text, |row, _| row.detail.as_str().into())
            .means("The obstacle in words"),
        F::new("certain", Unit::Flag, |row, _| row.is_certain.into())
            .means("False for a doubt, which may not stop the job"),
        F::new("clears", Unit::Time, |row, _| row.clears.into())
            .means("When time limits will have cleared it")
            .nullable(),
    ];
}

impl ObstacleRow {
    pub fn new(wording: &Wording, obstacle: &Obstacle) -> Self {
        Self {
            is_permanent: obstacle.effect == Effect::Permanent,
            is_certain: obstacle.effect != Effect::Uncertain,
            jobs: obstacle.jobs.clone(),
            clears: obstacle.clears.filter(|&time| time > wording.cluster.now),
            detail: wording.of(obstacle),
            ..Self::of_cause(wording.partition, &obstacle.cause)
        }
    }

    fn of_cause(partition: &str, cause: &Cause) -> Self {
        let of_partition = |kind| Self::of_kind(kind).about(partition);
        match cause {
            Cause::PartitionState(_) => of_partition("partition_state"),
            Cause::Access(Restriction::Reservation(..) | Restriction::FloatingReservation(_)) => {
                Self::of_kind("reservation")
            }
            Cause::Access(_) => of_partition("access"),
            Cause::OtherPartition { name, cause } => Self::of_cause(name, cause),
            Cause::Account { name, .. } => {
                Self { subject: name.clone(), ..Self::of_kind("account") }
            }
            Cause::Qos { name, .. } => Self::of_kind("qos").about(name),
            Cause::TimeLimit { asked, limit } => Self {
                resource: Some("minutes".to_owned()),
                asked: minutes(*asked),
                limit: minutes(*limit),
                ..of_partition("time_limit")
            },
            Cause::TimeRequired => of_partition("time_limit"),
            Cause::MaxNodes { asked, limit } | Cause::MinNodes { asked, limit } => {
                of_partition("node_limit").counting("node", *asked, None, *limit)
            }
            Cause::NodelistTooLong => Self::of_kind("node_limit"),
            Cause::MemoryLimit { asked, limit } => {
                of_partition("memory_limit").counting("mem", *asked, None, *limit)
            }
            Cause::PartitionCpus { asked, limit } => {
                of_partition("cpu_limit").counting("cpu", *asked, None, *limit)
            }
            Cause::ArraySize { asked, limit } => {
                Self::of_kind("array_size").counting("indexes", *asked, None, *limit)
            }
            Cause::ArrayTasks { asked, limit } => {
                Self::of_kind("array_size").counting("jobs", *asked, None, *limit)
            }
            Cause::JobCount { asked, used, limit } => {
                Self::of_kind("job_count").counting("jobs", *asked, Some(*used), *limit)
            }
            Cause::UnknownFeature(name) => Self::of_kind("feature").about(name),
            Cause::GpuOptionUnsupported
            | Cause::TresPerTaskUnsupported
            | Cause::GpuTasksUncounted => Self::of_kind("unsupported"),
            Cause::Quota(breach) | Cause::HiddenUse(breach) => {
                let (kind, name) = match &breach.level {
                    QuotaLevel::Qos(name) | QuotaLevel::PartitionQos(name) => ("qos_limit", name),
                    QuotaLevel::User(name) | QuotaLevel::Account(name) => {
                        ("association_limit", name)
                    }
                };
                let resource = amounts::resource(&breach.measure);
                Self::of_kind(kind).about(name).counting(
                    &resource,
                    breach.asked,
                    breach.used,
                    breach.limit,
                )
            }
            Cause::License { name, asked, used, limit } => Self::of_kind("license")
                .about(name)
                .counting(&format!("license/{name}"), *asked, Some(*used), *limit),
            Cause::ReservationNotBegun(name) | Cause::ReservationEnded(name) => {
                Self::of_kind("reservation").about(name)
            }
            Cause::ReservationAhead { name, .. }
            | Cause::Doubt(Doubt::OutlastsReservation { name, .. }) => {
                Self::of_kind("reservation").about(name)
            }
            Cause::ReservationGap { name, .. } => Self::of_kind("reservation").about(name),
            Cause::Hardware(shortage) | Cause::Resources(shortage) => {
                let nodes = shortage.rejections.iter().flat_map(|(_, nodes)| nodes);
                let kind =
                    if matches!(cause, Cause::Hardware(_)) { "hardware" } else { "resources" };
                Self { nodes: nodes.copied().collect(), ..of_partition(kind) }
            }
            Cause::Priority => of_partition("priority"),
            Cause::BeyondBackfill { limit, most, ahead } => {
                let row = Self::of_kind("backfill").about(backfill::setting(*limit));
                match limit {
                    BackfillLimit::Table => row,
                    _ => row.counting("jobs", 1, Some(*ahead), *most),
                }
            }
            Cause::OtherComponent => Self::of_kind("component"),
            Cause::Gate(Gate::Held(_)) => Self::of_kind("hold"),
            Cause::Gate(Gate::BeginTime(_)) => Self::of_kind("begin_time"),
            Cause::Gate(Gate::Dependency { condition, .. }) => {
                Self::of_kind("dependency").about(condition)
            }
            Cause::Gate(Gate::ArrayThrottle(limit)) => {
                Self::of_kind("array_throttle").counting("jobs", 1, Some(*limit), *limit)
            }
            Cause::Doubt(
                Doubt::NotUnderstood(_)
                | Doubt::NotModelled(_)
                | Doubt::Layout(_)
                | Doubt::SubmitPlugin,
            ) => Self::of_kind("not_modelled"),
            Cause::Doubt(
                Doubt::PrivateJobs
                | Doubt::PrivateReservations
                | Doubt::UnknownAccounts
                | Doubt::UnknownLimits
                | Doubt::UnknownQos
                | Doubt::UnknownBackfill
                | Doubt::UnknownUsage
                | Doubt::UnknownLicenses
                | Doubt::PlannedForUnseenJobs
                | Doubt::HiddenCloudNodes { .. },
            ) => Self::of_kind("hidden"),
            Cause::Test(TestObjection::NotNow) => of_partition("resources"),
            Cause::Test(TestObjection::Moved(name)) => Self::of_kind("refused").about(name),
            Cause::Test(_) => Self::of_kind("refused"),
            Cause::Doubt(_) => Self::of_kind("uncertain"),
        }
    }

    fn of_kind(kind: &'static str) -> Self {
        Self { kind, ..Self::default() }
    }

    fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.to_owned()), ..self }
    }

    fn counting(self, resource: &str, asked: u64, used: Option<u64>, limit: u64) -> Self {
        Self {
            resource: Some(resource.to_owned()),
            asked: Some(asked),
            used,
            limit: Some(limit),
            ..self
        }
    }
}

fn minutes(time: Limit) -> Option<u64> {
    match time {
        Limit::Seconds(seconds) => Some(seconds / 60),
        Limit::Unlimited => None,
    }
}
