//! Budgets, in hours and per cent.

use super::limit::{LEVEL, level_word};
use crate::{
    model::{Cluster, time::Limit},
    report::{
        fields::{Field, Row, Unit, value::Value},
        wording::amounts::roughly,
    },
    scheduler::{advice::budgets::Budget, obstacle::QuotaLevel},
};

type F = Field<Budget>;

impl Row for Budget {
    const KEY: &'static str = "budgets";

    const COLUMNS: &'static [&'static str] = &[
        "owner",
        "resource",
        "limit_hours",
        "used_hours",
        "used_share",
        "left_hours",
        "committed_hours",
    ];

    const DISPENSABLE: &'static [&'static str] = &["used_hours"];

    const FIELDS: &'static [F] = &[
        F::new("subject", Unit::Name, |row, _| row.level.name().into())
            .means("The QOS or account that has the budget"),
        F::new("level", LEVEL, |row, _| level_word(&row.level))
            .means("Which of those it is; user is a user's own association"),
        F::new("user", Unit::Name, |row, _| row.user.as_ref().into())
            .means("With limits -A, the member whose own it is")
            .nullable(),
        F::new("resource", Unit::Name, |row, _| resource(row).into())
            .means("What it counts hours of: a TRES, where mem is in MiB, or walltime"),
        F::new("limit_hours", Unit::Hours, |row, _| Value::hours(row.limit))
            .means("How much may be spent")
            .heading("HOURS"),
        F::new("used_hours", Unit::Hours, |row, _| hours(row.used))
            .means("How much has been; null where that is private")
            .heading("SPENT")
            .nullable(),
        F::new("used_share", Unit::Share, |row, _| {
            let share = |used| if used < row.limit { used as f64 / row.limit as f64 } else { 1.0 };
            Value::or_unknown(row.used.map(share))
        })
        .means("That, as a share of the limit")
        .heading("SPENT\n%")
        .nullable(),
        F::new("left_hours", Unit::Hours, |row, _| hours(row.left()))
            .means("The limit less what is spent")
            .heading("LEFT")
            .nullable(),
        F::new("committed_hours", Unit::Hours, |row, _| hours(row.committed))
            .means("What the running jobs will yet spend if they run to their time limits")
            .heading("STILL\nTO RUN")
            .nullable(),
        F::new("runs_out_time", Unit::Time, |row, scope| row.runs_out(scope.cluster.now).into())
            .means("If that is more than is left, when it is spent at the present rate")
            .nullable(),
        F::new("cost_hours", Unit::Hours, |row, _| row.cost.map(Value::hours).into())
            .means("With fit, what the job would spend in all of its walltime")
            .nullable(),
        F::new("owner", Unit::Text, |row, _| owner(row).into())
            .means("level, subject and user")
            .composite("BUDGET OF"),
    ];
}

fn hours(minutes: Option<u64>) -> Value<'static> {
    Value::or_unknown(minutes.map(Value::hours))
}

fn resource(budget: &Budget) -> &str {
    budget.tres.as_deref().unwrap_or("walltime")
}

fn owner(Budget { level, user, .. }: &Budget) -> String {
    match level {
        QuotaLevel::Qos(name) | QuotaLevel::PartitionQos(name) => format!("QOS {name}"),
        QuotaLevel::User(name) => format!("{} in {name}", user.as_deref().unwrap_or("the user")),
        QuotaLevel::Account(name) => format!("account {name}"),
    }
}

/// Slurm kills running jobs at the end of a budget, unless limits are `safe` (`acct_policy_job_time_out`).
pub fn warning(budget: &Budget, cluster: &Cluster) -> Option<String> {
    let time = Limit::between(cluster.now, budget.runs_out(cluster.now)?).roughly();
    let fate = match cluster.settings().enforces_safe_limits {
        true => "They may finish, but no other starts",
        false => "Slurm then kills them",
    };
    let (owner, resource) = (owner(budget), resource(budget));
    Some(format!(
        "At their present rate, running jobs use up the {resource} budget of {owner} in {time}. {fate}."
    ))
}

/// What `fit` says of a budget that the job would spend some of.
pub fn price(budget: &Budget) -> Option<String> {
    let hours = |minutes: u64| roughly(minutes as f64 / 60.0);
    let (cost, owner) = (budget.cost?, owner(budget));
    let part = match budget.left() {
        Some(left) if cost.saturating_mul(1000) < left => {
            format!("of the {} that {owner} has left", hours(left))
        }
        Some(left) if cost <= left => {
            let percent = roughly(100.0 * cost as f64 / left as f64);
            format!("{percent}% of the {} that {owner} has left", hours(left))
        }
        Some(left) => format!("more than the {} that {owner} has left", hours(left)),
        None => format!("of the {} that {owner} has in all", hours(budget.limit)),
    };
    Some(format!("It would cost up to {} {} hours, {part}.", hours(cost), resource(budget)))
}
