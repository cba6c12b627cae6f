//! `cinfo limits`: which accounts, QOS and partitions are the user's, and what is left of each limit.

use crate::{
    error::{Error, Result},
    model::{Cluster, Measure, Needs, QuotaScope, Text, WhoseRules, natural},
    report::{
        Report, View,
        fields::{
            Field, Row, Scope, Unit,
            layout::Layout,
            value::{Tone, Value},
        },
        page::{Block, Paragraph},
        wording::{amounts, assumptions::PRIVATE_USAGE, missing::require},
    },
    scheduler::{
        Submitter,
        advice::entitlements::{self, Entitlement},
        obstacle::QuotaLevel,
        policy::quotas::AppliedQuota,
    },
};

pub struct Limits {
    /// Whose they are, if not the viewer's.
    pub user: Option<String>,
    pub layout: Layout<LimitRow>,
}

impl View for Limits {
    fn needs(&self) -> Needs {
        let whose = self.user.clone().map_or(WhoseRules::Viewer, WhoseRules::User);
        Needs { partitions: true, policy: true, rules: Some(whose), ..Needs::default() }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let scope = Scope { cluster, partitions: &[] };
        let mut report = Report::default();
        let config = require(&cluster.config, "config")?;
        if !config.enforces_accounts {
            report.add_data(self.layout.table(Vec::<LimitRow>::new(), scope));
            report.add_data(Layout::<Access>::complete().table(Vec::<Access>::new(), scope));
            let words = "This cluster enforces no accounts or QOS limits. `cinfo partitions` shows each partition's own.";
            report.show(Block::Prose(vec![Paragraph::Caveat(words.to_owned())]));
            return Ok(report);
        }

        require(&cluster.partitions, "partition")?;
        let submitter = self.submitter(cluster)?;
        let entitlements = entitlements::of(cluster, &submitter);
        let limits = limit_rows(&entitlements);
        let access: Vec<Access> = entitlements.iter().map(Access::new).collect();
        let has_limits = !limits.is_empty();
        let limits = self.layout.table(limits, scope);
        report.add_data(limits.clone());
        report.show(Block::Table(Layout::<Access>::usual().table(access.clone(), scope)));
        report.add_data(Layout::<Access>::complete().table(access, scope));
        report.show(match has_limits {
            true => Block::Table(limits),
            false if config.enforces_limits => {
                Block::Prose(vec![Paragraph::Text("No limit applies to them.".to_owned())])
            }
            false => Block::Prose(vec![Paragraph::Text(
                "This cluster does not enforce limits.".to_owned(),
            )]),
        });

        let unknown_qos =
            "Which QOS the user has is unknown; `sacctmgr -P show assoc` and `show qos` tell it.";
        let is_private = config.private_usage && !cluster.is_unrestricted();
        let caveats = [
            (is_private, PRIVATE_USAGE),
            (entitlements.iter().any(|it| it.qos.is_none()), unknown_qos),
        ];
        let caveats = caveats
            .into_iter()
            .filter(|caveat| caveat.0)
            .map(|(_, words)| Paragraph::Caveat(words.to_owned()));
        let legend = Paragraph::Text("* is what a job gets without -A, -q or -p.".to_owned());
        report.show(Block::Prose(caveats.chain([legend]).collect()));
        Ok(report)
    }
}

impl Limits {
    fn submitter(&self, cluster: &Cluster) -> Result<Submitter> {
        let accounting = require(&cluster.accounting, "assoc_mgr")?;
        let submitter = match &self.user {
            Some(name) => Submitter::named(cluster, name),
            None => Submitter::viewer(cluster),
        };
        let Some(name) = &submitter.name else {
            return Err(Error::Usage(
                "the input does not say who is asking; give -u USER".to_owned(),
            ));
        };
        if accounting.associations_of(name).next().is_none() {
            return Err(Error::NoMatch(format!(
                "Slurm shows no account for {name}\n  An admin can add one, unless it is only private (PrivateData)."
            )));
        }
        Ok(submitter)
    }
}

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
    fn new(entitlement: &Entitlement) -> Self {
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

/// One limit, with all the user's ways of running a job that it applies to.
pub struct LimitRow {
    level: QuotaLevel,
    scope: QuotaScope,
    measure: Measure,
    limit: u64,
    used: Option<u64>,
    accounts: Vec<Text>,
    qos: Vec<Text>,
    partitions: Vec<Text>,
}

fn limit_rows(entitlements: &[Entitlement]) -> Vec<LimitRow> {
    let mut rows: Vec<LimitRow> = Vec::new();
    for Entitlement { account, qos, partitions, .. } in entitlements {
        for (partition, quota) in partitions
            .iter()
            .flat_map(|(partition, quotas)| quotas.iter().map(move |quota| (partition, quota)))
        {
            let position =
                rows.iter().position(|row| row.is(quota, account)).unwrap_or_else(|| {
                    rows.push(LimitRow::new(quota));
                    rows.len() - 1
                });
            let row = &mut rows[position];
            row.accounts.push(account.clone());
            row.qos.extend(qos.clone());
            row.partitions.push(partition.name.clone());
        }
    }
    for row in &mut rows {
        for names in [&mut row.accounts, &mut row.qos, &mut row.partitions] {
            *names = natural::distinct(std::mem::take(names));
        }
    }
    rows.sort_by(|a, b| (&a.level, a.scope, &a.measure).cmp(&(&b.level, b.scope, &b.measure)));
    rows
}

type F = Field<LimitRow>;

impl Row for LimitRow {
    const KEY: &'static str = "limits";

    const COLUMNS: &'static [&'static str] =
        &["set_by", "applies_to", "resource", "used_label", "limit_label", "left_label"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |row, _| row.slurm_name().into())
            .means("Slurm's name for the limit, as sacctmgr takes it"),
        F::new("level", Unit::Word(&["qos", "partition_qos", "user", "account"]), |row, _| {
            Value::Word(row.level().0, Tone::Plain)
        })
        .means("What sets it; user is the user's own association"),
        F::new("subject", Unit::Name, |row, _| row.level().1.into())
            .means("The name of that QOS or account"),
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
            .means("How much is taken; null for a limit on each job")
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
            QuotaLevel::User(name) => format!("user in {name}").into(),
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
    fn new(quota: &AppliedQuota) -> Self {
        Self {
            level: quota.level.clone(),
            scope: quota.scope,
            measure: quota.measure.clone(),
            limit: quota.limit,
            used: quota.used(),
            accounts: Vec::new(),
            qos: Vec::new(),
            partitions: Vec::new(),
        }
    }

    /// A limit for each account has a row for each.
    fn is(&self, quota: &AppliedQuota, account: &Text) -> bool {
        (&self.level, self.scope, &self.measure, self.limit, self.used)
            == (&quota.level, quota.scope, quota.measure, quota.limit, quota.used())
            && (self.scope != QuotaScope::Account || self.accounts.contains(account))
    }

    fn left(&self) -> Option<u64> {
        self.used.map(|used| self.limit.saturating_sub(used))
    }

    fn figure(&self, amount: Option<u64>) -> Value<'static> {
        amount.map(|amount| amounts::figure(&self.measure, amount)).into()
    }

    fn level(&self) -> (&'static str, &Text) {
        match &self.level {
            QuotaLevel::Qos(name) => ("qos", name),
            QuotaLevel::PartitionQos(name) => ("partition qos", name),
            QuotaLevel::User(name) => ("user", name),
            QuotaLevel::Account(name) => ("account", name),
        }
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
