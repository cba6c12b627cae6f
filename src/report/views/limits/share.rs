//! Fair share: each association's share against its use, down the tree of accounts.

use std::collections::BTreeMap;

use crate::{
    model::{Accounting, Association, Config, Text},
    report::fields::{Field, Row, Unit, value::Value},
    scheduler::policy::fair_share,
};

/// A factor that is known less closely than this is not given.
const MAX_SPREAD: f64 = 0.1;

#[derive(Clone)]
pub struct ShareRow {
    account: Text,
    user: Option<Text>,
    partition: Option<Text>,
    /// How many rows are above it in the tree.
    depth: usize,
    fair_share: Option<f64>,
    share: f64,
    usage: Option<f64>,
}

impl ShareRow {
    /// For the first of `ancestry`, unless that is the root or its figures are private.
    fn new(config: &Config, ancestry: &[&Association]) -> Option<Self> {
        let is_shown = |entry: &&&Association| entry.parent.is_some() && entry.shares.is_some();
        let own = ancestry.first().filter(is_shown)?;
        let factor = fair_share::factor(config, ancestry);
        let is_known = own.user.is_some() && factor.end() - factor.start() <= MAX_SPREAD;
        Some(Self {
            account: own.account.clone(),
            user: own.user.clone(),
            partition: own.partition.clone(),
            depth: ancestry[1..].iter().filter(is_shown).count(),
            fair_share: is_known.then(|| match fair_share::is_fair_tree(config) {
                true => own.fair_share.unwrap_or_default(),
                false => f64::midpoint(*factor.start(), *factor.end()),
            }),
            share: own.shares?.of_cluster,
            usage: fair_share::usage(config, ancestry),
        })
    }

    fn name(&self) -> String {
        match &self.user {
            // No row above it names the account, as where that is private.
            Some(user) if self.depth == 0 => format!("{user} in {}", self.account),
            Some(user) => user.to_string(),
            None => format!("account {}", self.account),
        }
    }
}

/// The `chosen` associations and the accounts above them, each followed by what is below it.
pub fn rows(config: &Config, accounting: &Accounting, chosen: &[&Association]) -> Vec<ShareRow> {
    let mut by_path = BTreeMap::new();
    for ancestry in chosen.iter().map(|entry| accounting.ancestry(entry)) {
        for line in (0..ancestry.len()).map(|height| &ancestry[height..]) {
            let path = line.iter().rev().map(|it| (&it.user, &it.account, &it.partition));
            by_path.entry(Vec::from_iter(path)).or_insert_with(|| ShareRow::new(config, line));
        }
    }
    by_path.into_values().flatten().collect()
}

/// What lowers the factor of the first of `ancestry`, and how fast that passes.
pub fn explanation(config: &Config, ancestry: &[&Association]) -> Option<String> {
    let own = ShareRow::new(config, ancestry)?;
    let line =
        (0..ancestry.len()).rev().filter_map(|height| ShareRow::new(config, &ancestry[height..]));
    let mut over = line.filter(|row| row.usage > Some(row.share));
    let excess = |row: &ShareRow| row.usage.unwrap_or(0.0) / row.share;
    // Under Fair Tree a higher level outweighs all below it.
    let cause = match fair_share::is_fair_tree(config) {
        true => over.next(),
        false => over.max_by(|one, other| excess(one).total_cmp(&excess(other))),
    };
    let is_whole =
        ancestry.iter().all(|it| it.shares.is_some()) && ancestry.last()?.parent.is_none();
    let cause = match cause {
        Some(row) => format!(
            "mostly because {} has {:.0}% of the use on a share of {:.0}%",
            row.name(),
            row.usage? * 100.0,
            row.share * 100.0
        ),
        None if is_whole => "and no level has used more than its share".to_owned(),
        None => "and how much the accounts above have used is private".to_owned(),
    };
    let recovery = match (config.usage_half_life, &config.usage_reset_period) {
        (Some(time), _) => format!("past use counts half as much every {}", time.briefly()),
        (None, Some(period)) => format!("past use is forgotten {}", period.to_lowercase()),
        (None, None) => "past use counts until an admin resets it".to_owned(),
    };
    let (account, factor) = (&own.account, own.fair_share?);
    Some(format!("In {account} the factor is {factor:.2} of 1, {cause}; {recovery}."))
}

type F = Field<ShareRow>;

impl Row for ShareRow {
    const KEY: &'static str = "shares";

    const COLUMNS: &'static [&'static str] = &["place", "share", "usage", "factor"];

    const FIELDS: &'static [F] = &[
        F::new("account", Unit::Name, |row, _| (&row.account).into()).means("An account"),
        F::new("user", Unit::Name, |row, _| row.user.as_ref().into())
            .means("A user in it; null in the account's own row")
            .nullable(),
        F::new("partition", Unit::Name, |row, _| row.partition.as_ref().into())
            .means("The one partition that the row is for, if it is not for all")
            .nullable(),
        F::new("fair_share", Unit::Share, |row, _| row.fair_share.into())
            .means("The factor in the priority of the user's jobs, as sshare's FairShare")
            .nullable(),
        F::new("share", Unit::Share, |row, _| row.share.into())
            .means("The part that it is entitled to, as sshare's NormShares"),
        F::new("usage", Unit::Share, |row, _| Value::or_unknown(row.usage))
            .means("The part that it has used, as sshare's EffectvUsage")
            .heading("USE")
            .nullable(),
        F::new("place", Unit::Name, |row, _| {
            let partition = row.partition.as_ref().map(|name| format!(" in {name}"));
            format!("{}{}{}", "  ".repeat(row.depth), row.name(), partition.unwrap_or_default())
                .into()
        })
        .means("The account or user, indented below its parent")
        .composite("FAIR SHARE OF"),
        F::new("factor", Unit::Figures, |row, _| match row.user {
            Some(_) => Value::or_unknown(row.fair_share.map(|factor| format!("{factor:.2}"))),
            None => Value::Empty,
        })
        .means("fair_share, to two places")
        .composite("FACTOR")
        .sorts_as(&["fair_share"]),
    ];
}
