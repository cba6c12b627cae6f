//! The tables of `sacctmgr -P show assoc` and `show qos`, which tell what `assoc_mgr` does not.

use foldhash::HashMap;

use super::{
    assoc_mgr::{AssocMgr, Counted, RUNNING, SUBMITTED, TRES, TRES_RUN_MINUTES},
    fields::Parsed,
};
use crate::{
    model::{
        NameList, PreemptMode, Qos, QosFlags, Quota, QuotaScope, Text, gres::parse_count, tres,
    },
    process::printable::excerpt,
};

/// The columns that a table must have to be read.
const ASSOCIATION_COLUMNS: [&str; 6] =
    ["Cluster", "Account", "User", "Partition", "QOS", "Def QOS"];
const QOS_COLUMNS: [&str; 6] =
    ["Name", "Flags", "Preempt", "UsageFactor", "MaxTRESPU", "MaxTRESPA"];

const LIMIT_COLUMNS: [(&str, QuotaScope, Counted); 8] = [
    ("MaxJobsPA", QuotaScope::Account, RUNNING),
    ("MaxSubmitPA", QuotaScope::Account, SUBMITTED),
    ("MaxTRESPA", QuotaScope::Account, TRES),
    ("MaxTRESRunMinsPA", QuotaScope::Account, TRES_RUN_MINUTES),
    ("MaxJobsPU", QuotaScope::User, RUNNING),
    ("MaxSubmitPU", QuotaScope::User, SUBMITTED),
    ("MaxTRESPU", QuotaScope::User, TRES),
    ("MaxTRESRunMinsPU", QuotaScope::User, TRES_RUN_MINUTES),
];

/// What to type at sacctmgr's prompt for both tables, as far as they concern `users`.
#[cfg(feature = "scontrol")]
pub fn commands(users: &crate::model::Users) -> String {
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
    if is_for_all || !users.is_empty() {
        let filter = if is_for_all { String::new() } else { format!("users={}", users.join(",")) };
        let format = "Cluster,Account,User,Partition,QOS,DefaultQOS";
        commands += &format!("show assoc {filter} format={format}\n");
    }
    commands
}

pub fn is_heading(line: &str) -> bool {
    let has_all = |columns: &[&str]| {
        columns.iter().all(|name| line.split('|').any(|heading| heading == *name))
    };
    line.contains('|') && (has_all(&ASSOCIATION_COLUMNS) || has_all(&QOS_COLUMNS))
}

/// The cluster, account, user and partition of an association.
type Place = [Text; 4];

#[derive(Default)]
pub struct Tables {
    /// The allowed QOS, and the default.
    associations: HashMap<Place, (NameList, Option<Text>)>,
    qos: HashMap<Text, Qos>,
}

impl Tables {
    /// Reads each table by its heading, and passes over any prompts.
    pub fn add(&mut self, text: &str) -> Parsed<()> {
        let mut headings = Vec::new();
        for line in text.lines().map(str::trim).filter(|line| line.contains('|')) {
            let cells: Vec<&str> = line.split('|').collect();
            if is_heading(line) {
                headings = cells;
                continue;
            }
            if cells.len() != headings.len() {
                if line.contains(" |") {
                    continue;
                }
                return Err(format!("the row {} is cut off", excerpt(line)));
            }
            let cell = |name: &str| {
                headings
                    .iter()
                    .position(|heading| *heading == name)
                    .map_or("", |index| cells[index])
            };
            if headings.contains(&"Def QOS") {
                let place = ["Cluster", "Account", "User", "Partition"].map(cell).map(Text::from);
                self.associations
                    .insert(place, (text_of(cell("QOS")).into(), text_of(cell("Def QOS"))));
            } else {
                let qos =
                    qos(cell).ok_or_else(|| format!("the row {} is not valid", excerpt(line)))?;
                self.qos.insert(qos.name.clone(), qos);
            }
        }
        Ok(())
    }

    pub fn complete(mut self, AssocMgr { accounting, cluster }: &mut AssocMgr) {
        for entry in &mut accounting.associations {
            let place = [
                cluster.clone(),
                Some(entry.account.clone()),
                entry.user.clone(),
                entry.partition.clone(),
            ];
            if let Some((allowed, default)) =
                self.associations.remove(&place.map(Option::unwrap_or_default))
            {
                (entry.allowed_qos, entry.default_qos) = (Some(allowed), default);
            }
        }
        for qos in &mut accounting.qos {
            let Some(mut told) = self.qos.remove(&qos.name) else {
                continue;
            };
            told.quotas.retain(|quota| match quota.scope {
                QuotaScope::User => qos.usage_by_user.is_empty(),
                _ => qos.usage_by_account.is_empty(),
            });
            // A relative QOS's limits are percentages, which only the controller turns into amounts.
            if told.has(QosFlags::Relative) && !told.quotas.is_empty() {
                continue;
            }
            qos.quotas.append(&mut told.quotas);
            qos.flags = told.flags;
            qos.preempts = told.preempts;
            qos.preempt_mode = told.preempt_mode.or(qos.preempt_mode);
            qos.usage_factor = told.usage_factor;
            qos.limit_factor = told.limit_factor;
        }
    }
}

fn text_of(cell: &str) -> Option<Text> {
    (!cell.is_empty()).then(|| cell.into())
}

fn qos<'a>(cell: impl Fn(&str) -> &'a str) -> Option<Qos> {
    let mut quotas = Vec::new();
    for (column, scope, counted) in LIMIT_COLUMNS {
        for item in cell(column).split(',').filter(|item| !item.is_empty()) {
            let (measure, limit) = match (counted, item.rsplit_once('=')) {
                (Counted::One(measure), _) => (measure(), item.parse().ok()?),
                (Counted::EachTres(measure), Some((name, amount))) => {
                    let is_size = matches!(name, "mem" | "gres/gpumem") || name.starts_with("bb/");
                    let amount =
                        if is_size { tres::parse_mib(amount) } else { parse_count(amount) };
                    (measure(name.into()), amount?)
                }
                (Counted::EachTres(_), None) => return None,
            };
            quotas.push(Quota { scope, measure, limit });
        }
    }
    Some(Qos {
        name: cell("Name").into(),
        flags: Some(cell("Flags").split(',').filter_map(QosFlags::from_name).collect()),
        preempts: text_of(cell("Preempt")).into(),
        preempt_mode: PreemptMode::parse(cell("PreemptMode")),
        usage_factor: cell("UsageFactor").parse().ok(),
        limit_factor: cell("LimitFactor").parse().ok(),
        quotas,
        ..Qos::default()
    })
}
