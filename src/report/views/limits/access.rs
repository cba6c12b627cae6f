//! The user's accounts and QOS, and the partitions that take them.

use crate::{
    model::Text,
    report::fields::{Field, Row, Unit, value::Value},
    scheduler::advice::entitlements::Entitlement,
};

/// One account and QOS, with the partitions that take them.
#[derive(Clone)]
pub struct Access {
    account: Text,
    qos: Option<Text>,
    is_default_account: bool,
    is_default_qos: bool,
    partitions: Vec<Text>,
}

impl Access {
    pub fn new(entitlement: &Entitlement) -> Self {
        Self {
            account: entitlement.account.clone(),
            qos: entitlement.qos.clone(),
            is_default_account: entitlement.is_default_account,
            is_default_qos: entitlement.is_default_qos,
            partitions: entitlement
                .partitions
                .iter()
                .map(|(partition, _)| partition.name.clone())
                .collect(),
        }
    }
}

fn starred(name: &str, is_default: bool) -> String {
    format!("{name}{}", if is_default { "*" } else { "" })
}

impl Row for Access {
    const KEY: &'static str = "access";

    const COLUMNS: &'static [&'static str] = &["account_label", "qos_label", "partitions_label"];

    const FIELDS: &'static [Field<Self>] = &[
        Field::<Self>::new("account", Unit::Name, |row, _| (&row.account).into())
            .means("One of the user's accounts"),
        Field::<Self>::new("qos", Unit::Name, |row, _| Value::or_unknown(row.qos.as_ref()))
            .means("A QOS that it may use")
            .nullable(),
        Field::<Self>::new("default_account", Unit::Flag, |row, _| row.is_default_account.into())
            .means("Whether a job without -A gets this account"),
        Field::<Self>::new("default_qos", Unit::Flag, |row, _| row.is_default_qos.into())
            .means("Whether its jobs without -q get this QOS"),
        Field::<Self>::new("partitions", Unit::List, |row, _| Value::list(&row.partitions))
            .means("The partitions that take the two"),
        Field::<Self>::new("account_label", Unit::Name, |row, _| {
            starred(&row.account, row.is_default_account).into()
        })
        .means("The account, with * for the default")
        .composite("ACCOUNT"),
        Field::<Self>::new("qos_label", Unit::Name, |row, _| {
            Value::or_unknown(row.qos.as_ref().map(|qos| starred(qos, row.is_default_qos)))
        })
        .means("The QOS, with * for the account's default")
        .composite("QOS"),
        Field::<Self>::new("partitions_label", Unit::Prose, |row, scope| {
            let is_default =
                |name| scope.cluster.partition(name).is_some_and(|partition| partition.is_default);
            let names: Vec<String> =
                row.partitions.iter().map(|name| starred(name, is_default(name))).collect();
            (!names.is_empty()).then(|| names.join(" ")).into()
        })
        .means("The partitions, with * for the default")
        .composite("PARTITIONS"),
    ];
}
