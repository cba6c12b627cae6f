//! Each limit, and what is left of it.

use std::collections::BTreeMap;

use crate::{
    model::{Association, Measure, Quota, QuotaScope, Text, natural},
    report::{
        fields::{
            Field, Row, Unit,
            value::{Tone, Value},
        },
        wording::amounts,
    },
    scheduler::{
        advice::{budgets::Budget, entitlements::Entitlement},
        obstacle::QuotaLevel,
        policy::quotas::{self, AppliedQuota},
    },
};

/// One limit, with all the user's ways of running a job that it applies to.
#[derive(Clone)]
pub struct LimitRow {
    level: QuotaLevel,
    scope: QuotaScope,
    measure: Measure,
    limit: u64,
    used: Option<u64>,
    is_use_hidden: bool,
    user: Option<Text>,
    pub budget: Option<Budget>,
    accounts: Vec<Text>,
    qos: Vec<Text>,
    partitions: Vec<Text>,
}

pub fn of_user(entitlements: &[Entitlement]) -> Vec<LimitRow> {
    let mut rows = BTreeMap::new();
    for Entitlement { account, qos, partitions, .. } in entitlements {
        for (partition, quotas) in partitions {
            for quota in quotas {
                // A limit for each account has a row for each.
                let own_account = (quota.scope == QuotaScope::Account).then_some(account);
                let limit = (&quota.level, quota.scope, quota.measure, quota.limit);
                let key = (limit, own_account, quota.used());
                let row = rows.entry(key).or_insert_with(|| LimitRow::new(quota));
                row.accounts.push(account.clone());
                row.qos.extend(qos.clone());
                row.partitions.push(partition.name.clone());
            }
        }
    }
    let mut rows = Vec::from_iter(rows.into_values());
    for row in &mut rows {
        for names in [&mut row.accounts, &mut row.qos, &mut row.partitions] {
            *names = natural::distinct(std::mem::take(names));
        }
    }
    rows
}

/// Those of the first of `ancestry`, those above that cover it, and those on each member's jobs together.
pub fn of_account(ancestry: &[&Association], members: &[&Association]) -> Vec<LimitRow> {
    let account = ancestry.first().map(|own| own.account.clone());
    let mut rows = Vec::new();
    for (position, entry) in ancestry.iter().chain(members).enumerate() {
        let applies = |quota: &&Quota| match quota.scope {
            QuotaScope::Group => true,
            QuotaScope::User => entry.user.is_some(),
            _ => position == 0,
        };
        for quota in entry.quotas.iter().filter(applies) {
            let mut row = LimitRow::new(&quotas::of_association(entry, quota, None));
            row.budget.iter_mut().for_each(|budget| budget.user.clone_from(&entry.user));
            row.accounts.extend(account.clone());
            row.partitions.extend(entry.partition.clone());
            rows.push(LimitRow { user: entry.user.clone(), ..row });
        }
    }
    rows
}

pub const LEVEL: Unit = Unit::Word(&["qos", "partition_qos", "user", "account"]);

pub fn level_word(level: &QuotaLevel) -> Value<'static> {
    let word = match level {
        QuotaLevel::Qos(_) => "qos",
        QuotaLevel::PartitionQos(_) => "partition qos",
        QuotaLevel::User(_) => "user",
        QuotaLevel::Account(_) => "account",
    };
    Value::Word(word, Tone::Plain)
}

type F = Field<LimitRow>;

impl Row for LimitRow {
    const KEY: &'static str = "limits";

    const COLUMNS: &'static [&'static str] =
        &["set_by", "applies_to", "resource", "used_label", "limit_label", "left_label"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |row, _| row.slurm_name().into())
            .means("Slurm's name for the limit, as sacctmgr takes it"),
        F::new("level", LEVEL, |row, _| level_word(&row.level))
            .means("What sets it; user is the user's own association"),
        F::new("subject", Unit::Name, |row, _| row.level.name().into())
            .means("The name of that QOS or account"),
        F::new("user", Unit::Name, |row, _| row.user.as_ref().into())
            .means("With -A, the member whose own limit it is")
            .nullable(),
        F::new(
            "scope",
            Unit::Word(&["job", "job_minimum", "node", "user", "account", "group"]),
            |row, _| {
                let word = match row.scope {
                    QuotaScope::Job => "job",
                    QuotaScope::JobMinimum => "job minimum",
                    QuotaScope::Node => "node",
                    QuotaScope::User => "user",
                    QuotaScope::Account => "account",
                    QuotaScope::Group => "group",
                };
                Value::Word(word, Tone::Plain)
            },
        )
        .means("Whose use it caps"),
        F::new("resource", Unit::Name, |row, _| amounts::resource(&row.measure).into())
            .means("What it counts; mem is in MiB"),
        F::new("used", Unit::Count, |row, _| row.used.into())
            .means("How much is taken; null for a limit on each job, and where that is private")
            .nullable(),
        F::new("limit", Unit::Count, |row, _| row.limit.into()).means("How much is allowed"),
        F::new("left", Unit::Count, |row, _| row.left().into())
            .means("The limit less what is used")
            .nullable(),
        F::new("accounts", Unit::List, |row, _| Value::list(&row.accounts))
            .means("The user's accounts that it applies to"),
        F::new("qos", Unit::List, |row, _| Value::list(&row.qos))
            .means("The user's QOS that it applies to"),
        F::new("partitions", Unit::List, |row, _| Value::list(&row.partitions))
            .means("The partitions where it applies"),
        F::new("set_by", Unit::Text, |row, _| match &row.level {
            QuotaLevel::Qos(name) => format!("QOS {name}").into(),
            QuotaLevel::PartitionQos(_) => format!("partition {}", row.partitions.join(",")).into(),
            QuotaLevel::User(name) => {
                format!("{} in {name}", row.user.as_deref().unwrap_or("user")).into()
            }
            QuotaLevel::Account(name) => format!("account {name}").into(),
        })
        .means("level and subject")
        .composite("SET BY"),
        F::new("applies_to", Unit::Text, |row, _| match (row.scope, &row.level) {
            (QuotaScope::Job, _) => "each job".into(),
            (QuotaScope::JobMinimum, _) => "each job, at least".into(),
            (QuotaScope::Node, _) => "a job on a node".into(),
            (QuotaScope::User, _) | (_, QuotaLevel::User(_)) => "the user".into(),
            (QuotaScope::Account, _) => format!("account {}", row.accounts.join(",")).into(),
            (QuotaScope::Group, _) => "all its users".into(),
        })
        .means("scope, in words")
        .composite("FOR"),
        F::new("used_label", Unit::Figures, |row, _| row.figure(row.used))
            .means("used, with its unit")
            .composite("USED")
            .sorts_as(&["used"]),
        F::new("limit_label", Unit::Figures, |row, _| row.figure(Some(row.limit)))
            .means("limit, with its unit")
            .composite("LIMIT")
            .sorts_as(&["limit"]),
        F::new("left_label", Unit::Figures, |row, _| row.figure(row.left()))
            .means("left, with its unit")
            .composite("LEFT")
            .sorts_as(&["left"]),
    ];
}

impl LimitRow {
    pub fn is_on_any_gpu(&self) -> bool {
        amounts::resource(&self.measure).split('-').next() == Some("gres/gpu")
    }

    fn new(quota: &AppliedQuota) -> Self {
        Self {
            level: quota.level.clone(),
            scope: quota.scope,
            measure: quota.measure.clone(),
            limit: quota.limit,
            used: quota.used(),
            is_use_hidden: quota.is_use_hidden,
            user: None,
            budget: Budget::of(quota),
            accounts: Vec::new(),
            qos: Vec::new(),
            partitions: Vec::new(),
        }
    }

    fn left(&self) -> Option<u64> {
        self.used.map(|used| self.limit.saturating_sub(used))
    }

    fn figure(&self, amount: Option<u64>) -> Value<'static> {
        let figure = amount.map(|amount| amounts::figure(&self.measure, amount));
        if self.is_use_hidden { Value::or_unknown(figure) } else { figure.into() }
    }

    fn slurm_name(&self) -> String {
        let counted = match self.measure {
            Measure::Tres(_) => "TRES",
            Measure::TresMinutes(_) => "TRESMins",
            Measure::TresRunMinutes(_) => "TRESRunMins",
            Measure::RunningJobs => "Jobs",
            Measure::SubmittedJobs => "SubmitJobs",
            Measure::WallMinutes => "Wall",
        };
        match (self.scope, &self.level) {
            (QuotaScope::Group, _) => format!("Grp{counted}"),
            (QuotaScope::JobMinimum, _) => format!("Min{counted}PerJob"),
            (QuotaScope::Job, _) if self.measure == Measure::WallMinutes => "MaxWall".to_owned(),
            (QuotaScope::Job, _) => format!("Max{counted}PerJob"),
            (QuotaScope::Node, _) => format!("Max{counted}PerNode"),
            (QuotaScope::User, QuotaLevel::User(_)) => format!("Max{counted}"),
            (QuotaScope::User, _) => format!("Max{counted}PerUser"),
            (QuotaScope::Account, _) => format!("Max{counted}PerAccount"),
        }
    }
}
