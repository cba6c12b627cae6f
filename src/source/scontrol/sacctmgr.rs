//! The tables of `sacctmgr -P show assoc` and `show qos`, each read by its heading.
//!
//! They tell what `assoc_mgr` does not. Without `assoc_mgr` they still give the limits, but no use.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::{
    assoc_mgr::{self, AssocMgr, Counted},
    fields::Parsed,
};
use crate::{
    model::{
        Accounting, Association, Measure, PreemptMode, Qos, QosFlags, Quota, QuotaScope,
        RecordedAccount, Text, UNKNOWN_ASSOCIATION, gres::parse_count, time::Limit, tres,
    },
    process::printable::excerpt,
};

/// Without one of these columns, a table does not tell all that `assoc_mgr` leaves out.
const ASSOCIATION_COLUMNS: [&str; 6] =
    ["Cluster", "Account", "User", "Partition", "QOS", "Def QOS"];
const QOS_COLUMNS: [&str; 6] =
    ["Name", "Flags", "Preempt", "UsageFactor", "MaxTRESPU", "MaxTRESPA"];

/// Without all of these, a table does not show that an account has no limit.
const GROUP_COLUMNS: [&str; 6] =
    ["GrpJobs", "GrpSubmit", "GrpWall", "GrpTRES", "GrpTRESMins", "GrpTRESRunMins"];

/// sacct and sshare print tables with `Account` and `User` too.
const COLUMNS_OF_OTHER_COMMANDS: [&str; 6] =
    ["JobID", "JobIDRaw", "JobName", "State", "RawShares", "RawUsage"];

/// What to type at sacctmgr's prompt for both tables, as far as a view needs them.
#[cfg(feature = "scontrol")]
pub fn commands(needs: &crate::model::Needs) -> String {
    let Some(users) = &needs.accounting else { return String::new() };
    // Any other character could end the word, or the command.
    let is_plain = |c: char| c.is_alphanumeric() || "._-@$".contains(c);
    let is_for_all = users.filter().is_empty();
    let users: Vec<&str> = users
        .filter()
        .iter()
        .map(String::as_str)
        .filter(|user| user.chars().all(is_plain))
        .collect();
    let mut commands = "show qos format=Name,Flags,Preempt,PreemptMode,UsageFactor,LimitFactor,\
        MaxJobsPA,MaxSubmitJobsPA,MaxTRESPA,MaxTRESRunMinsPA,\
        MaxJobsPU,MaxSubmitJobsPU,MaxTRESPU,MaxTRESRunMinsPU\n"
        .to_owned();
    let format = "Cluster,Account,User,Partition,QOS,DefaultQOS";
    if is_for_all || !users.is_empty() {
        let filter = if is_for_all { String::new() } else { format!("users={}", users.join(",")) };
        commands += &format!("show assoc {filter} format={format}\n");
    }
    if needs.hidden_accounts {
        let limits = GROUP_COLUMNS.join(",");
        commands += &format!("show assoc users= format={format},ParentName,{limits}\n");
    }
    commands
}

/// The limit in a column. Most columns are named as the keys of `assoc_mgr` are.
fn limit_in(column: &str) -> Option<(QuotaScope, Counted)> {
    assoc_mgr::meaning(match column {
        "GrpSubmit" => "GrpSubmitJobs",
        "MaxSubmit" => "MaxSubmitJobs",
        "MaxSubmitPA" => "MaxSubmitJobsPA",
        "MaxSubmitPU" => "MaxSubmitJobsPU",
        "MaxTRES" => "MaxTRESPJ",
        "MaxTRESMins" => "MaxTRESMinsPJ",
        "MaxTRESPerNode" => "MaxTRESPN",
        "MaxWall" => "MaxWallPJ",
        "MinTRES" => "MinTRESPJ",
        _ => column,
    })
}

/// With or without `-P`.
pub fn is_heading(line: &str) -> bool {
    let columns = || line.split(['|', ' ']).filter(|column| !column.is_empty());
    let has = |name| columns().any(|column| column == name);
    columns().take(2).any(|column| ["Cluster", "Account", "User", "Name"].contains(&column))
        && (has("Name") || (has("Account") && has("User")))
        && columns().any(|it| limit_in(it).is_some() || ["QOS", "Flags", "Preempt"].contains(&it))
        && !COLUMNS_OF_OTHER_COMMANDS.into_iter().any(has)
}

/// The cluster, account, user and partition of an association.
type Place = [Text; 4];

#[derive(Default)]
pub struct Tables {
    associations: HashMap<Place, Association>,
    /// Each with the name of its cluster.
    accounts: Vec<(Text, RecordedAccount)>,
    qos: HashMap<Text, Qos>,
    /// Each table that lacks columns.
    pub warnings: Vec<String>,
}

struct Row<'a> {
    headings: &'a [&'a str],
    cells: Vec<&'a str>,
}

impl Tables {
    /// Reads each table by its heading, and passes over any prompts.
    pub fn add(&mut self, text: &str) -> Parsed<()> {
        let mut headings = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| line.contains('|')) {
            let cells: Vec<&str> = line.split('|').collect();
            if is_heading(line) {
                self.warnings.extend(lacking_columns(&cells));
                headings = cells;
            } else if cells.len() == headings.len() {
                let added = self.add_row(&Row { headings: &headings, cells });
                added.ok_or_else(|| format!("the row {} is not valid", excerpt(line)))?;
            } else if !line.contains(" |") && !headings.is_empty() {
                return Err(format!("the row {} is cut off", excerpt(line)));
            }
        }
        Ok(())
    }

    fn add_row(&mut self, row: &Row) -> Option<()> {
        let is_whole = lacking_columns(row.headings).is_none();
        let quotas = row.quotas()?;
        if row.headings.contains(&"Account") {
            if row.cell("User").is_empty()
                && GROUP_COLUMNS.iter().all(|it| row.headings.contains(it))
            {
                let of_group = quotas.iter().filter(|quota| quota.scope == QuotaScope::Group);
                let account = RecordedAccount {
                    name: row.cell("Account").into(),
                    parent: row.text("ParentName").or_else(|| row.text("Par Name")),
                    quotas: of_group.cloned().collect(),
                };
                self.accounts.push((row.cell("Cluster").into(), account));
            }
            let place = ["Cluster", "Account", "User", "Partition"].map(|it| row.cell(it).into());
            let association = Association {
                account: row.cell("Account").into(),
                user: row.text("User"),
                partition: row.text("Partition"),
                allowed_qos: is_whole.then(|| row.text("QOS").into()),
                default_qos: row.text("Def QOS"),
                quotas,
                ..Association::default()
            };
            self.associations.insert(place, association);
        } else {
            let flags = row.cell("Flags").split(',').filter_map(QosFlags::from_name);
            let qos = Qos {
                name: row.cell("Name").into(),
                priority: row.cell("Priority").parse().unwrap_or(0),
                flags: is_whole.then(|| flags.collect()),
                preempts: row.text("Preempt").into(),
                preempt_mode: PreemptMode::parse(row.cell("PreemptMode")),
                usage_factor: row.cell("UsageFactor").parse().ok(),
                limit_factor: row.cell("LimitFactor").parse().ok(),
                quotas,
                ..Qos::default()
            };
            self.qos.insert(qos.name.clone(), qos);
        }
        Some(())
    }

    /// Adds what the tables tell to what `assoc_mgr` told. `cluster` is the configuration's name.
    pub fn complete(self, told: Option<AssocMgr>, cluster: Option<Text>) -> Option<Accounting> {
        let has_tables = !(self.associations.is_empty() && self.qos.is_empty());
        let told = told.or(has_tables.then(AssocMgr::default))?;
        let mut accounting = told.accounting;
        let cluster = told.cluster.or(cluster);
        if accounting.has_gaps() {
            let is_local = |(name, _): &(Text, _)| {
                cluster.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name))
            };
            let accounts = self.accounts.into_iter().filter(is_local);
            accounting.add_hidden_accounts(accounts.map(|(_, account)| account).collect());
        }
        complete_associations(&mut accounting, self.associations, cluster);
        complete_qos(&mut accounting, self.qos);
        assoc_mgr::add_missing_users(&mut accounting, &told.default_accounts);
        Some(accounting)
    }
}

fn lacking_columns(headings: &[&str]) -> Option<String> {
    let (table, columns) = match headings.contains(&"Account") {
        true => ("assoc", ASSOCIATION_COLUMNS),
        false => ("qos", QOS_COLUMNS),
    };
    let lacking = Vec::from_iter(columns.into_iter().filter(|name| !headings.contains(name)));
    (!lacking.is_empty()).then(|| {
        let lacking = lacking.join(", ");
        format!("a table of sacctmgr lacks the columns {lacking}; save `sacctmgr -P show {table}`")
    })
}

fn complete_associations(
    accounting: &mut Accounting,
    mut rows: HashMap<Place, Association>,
    cluster: Option<Text>,
) {
    // slurmdbd may serve several clusters.
    let first = rows.keys().next().map(|[name, ..]| name.clone());
    let only = first.filter(|first| rows.keys().all(|[name, ..]| name == first));
    let Some(cluster) = cluster.or(only) else { return };
    if accounting.associations.is_empty() {
        rows.retain(|[name, ..], _| name.is_empty() || name.eq_ignore_ascii_case(&cluster));
        let mut rows = Vec::from_iter(rows);
        rows.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        // The table does not say which account is above which.
        let parent = Some(UNKNOWN_ASSOCIATION);
        let numbered =
            rows.into_iter().zip(1..).map(|((_, row), id)| Association { id, parent, ..row });
        accounting.associations.extend(numbered);
        assoc_mgr::place_users(&mut accounting.associations);
        accounting.lacks_usage |= !accounting.associations.is_empty();
        return;
    }
    for entry in accounting.associations.iter_mut().filter(|entry| !entry.is_use_hidden) {
        let (user, partition) = (entry.user.clone(), entry.partition.clone());
        let place = [Some(cluster.clone()), Some(entry.account.clone()), user, partition];
        if let Some(row) = rows.remove(&place.map(Option::unwrap_or_default)) {
            (entry.allowed_qos, entry.default_qos) = (row.allowed_qos, row.default_qos);
        }
    }
}

fn complete_qos(accounting: &mut Accounting, mut rows: HashMap<Text, Qos>) {
    // A relative QOS's limits are percentages, which only the controller turns into amounts.
    let is_usable = |row: &Qos| !row.has(QosFlags::Relative) || row.quotas.is_empty();
    if accounting.qos.is_empty() {
        accounting.lacks_usage |= !rows.is_empty();
        accounting.qos.extend(rows.into_values().filter(is_usable));
        accounting.qos.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        return;
    }
    for qos in &mut accounting.qos {
        let Some(mut row) = rows.remove(&qos.name) else { continue };
        row.quotas.retain(|quota| match quota.scope {
            QuotaScope::User => qos.usage_by_user.is_empty(),
            QuotaScope::Account => qos.usage_by_account.is_empty(),
            _ => false,
        });
        if is_usable(&row) {
            qos.quotas.append(&mut row.quotas);
            qos.flags = row.flags;
            qos.preempts = row.preempts;
            qos.preempt_mode = row.preempt_mode.or(qos.preempt_mode);
            qos.usage_factor = row.usage_factor;
            qos.limit_factor = row.limit_factor;
        }
    }
}

impl Row<'_> {
    /// Empty if the table lacks the column.
    fn cell(&self, column: &str) -> &str {
        self.headings.iter().position(|heading| *heading == column).map_or("", |at| self.cells[at])
    }

    fn text(&self, column: &str) -> Option<Text> {
        Some(self.cell(column)).filter(|cell| !cell.is_empty()).map(Text::from)
    }

    /// `None` if one is not valid.
    fn quotas(&self) -> Option<Vec<Quota>> {
        let mut quotas = Vec::new();
        for (column, cell) in self.headings.iter().zip(&self.cells) {
            let Some((scope, counted)) = limit_in(column) else { continue };
            for item in cell.split(',').filter(|item| !item.is_empty()) {
                let (measure, limit) = match counted {
                    Counted::One(measure) if measure() == Measure::WallMinutes => {
                        let Limit::Seconds(seconds) = Limit::parse(item)? else { continue };
                        (measure(), seconds / 60)
                    }
                    Counted::One(measure) => (measure(), item.parse().ok()?),
                    Counted::EachTres(measure) => {
                        let (name, amount) = item.rsplit_once('=')?;
                        let is_size =
                            matches!(name, "mem" | "gres/gpumem") || name.starts_with("bb/");
                        let amount =
                            if is_size { tres::parse_mib(amount) } else { parse_count(amount) };
                        (measure(name.into()), amount?)
                    }
                };
                quotas.push(Quota { scope, measure, limit });
            }
        }
        // As in `assoc_mgr`: accounts before users, and jobs before TRES.
        let counts_jobs =
            |it: &Quota| matches!(it.measure, Measure::RunningJobs | Measure::SubmittedJobs);
        quotas.sort_by_key(|quota| Reverse((quota.scope, counts_jobs(quota))));
        Some(quotas)
    }
}
