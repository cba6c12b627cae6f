//! The output of `scontrol show assoc_mgr`: users, associations and QOS.
//!
//! A limit stands beside its use, as in `GrpJobs=8(3)` or `GrpTRES=cpu=N(64),mem=4096(0)`, where
//! `N` is no limit. A QOS's limits for each user are printed only under the users who have had
//! jobs in it, and likewise for accounts; [`sacctmgr`](super::sacctmgr) tells the rest.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::fields::{Parsed, user_and_uid};
use crate::{
    model::{
        Accounting, AccountingUser, Association, Interner, Measure, PreemptMode, Qos, Quota,
        QuotaScope, Shares, Text, UNKNOWN_ASSOCIATION, Usage,
    },
    process::printable::excerpt,
};

pub const HEADING: &str = "Current Association Manager state";

#[derive(Default)]
pub struct AssocMgr {
    pub accounting: Accounting,
    pub cluster: Option<Text>,
    /// By user, as the associations tell them.
    pub default_accounts: HashMap<Text, Text>,
}

impl AssocMgr {
    /// Takes in another output. With `flags=`, each holds only users, associations or QOS.
    pub fn join(&mut self, other: Self) -> Parsed<()> {
        fn part<T: PartialEq>(own: &mut Vec<T>, other: Vec<T>) -> Parsed<()> {
            if own.is_empty() {
                *own = other;
            } else if !other.is_empty() && *own != other {
                return Err("it is repeated, and differs from the earlier one".to_owned());
            }
            Ok(())
        }
        self.cluster = self.cluster.take().or(other.cluster);
        self.default_accounts.extend(other.default_accounts);
        part(&mut self.accounting.users, other.accounting.users)?;
        part(&mut self.accounting.associations, other.accounting.associations)?;
        part(&mut self.accounting.qos, other.accounting.qos)
    }
}

/// Without the records of users, the associations still name them. One with a single account has
/// that as the default.
pub fn add_missing_users(accounting: &mut Accounting, default_accounts: &HashMap<Text, Text>) {
    if !accounting.users.is_empty() {
        return;
    }
    let mut only_accounts: BTreeMap<&Text, Option<&Text>> = BTreeMap::new();
    for entry in &accounting.associations {
        if let Some(user) = &entry.user {
            let only = only_accounts.entry(user).or_insert(Some(&entry.account));
            *only = only.filter(|account| **account == entry.account);
        }
    }
    let user = |(name, only): (&Text, Option<&Text>)| AccountingUser {
        name: name.clone(),
        uid: None,
        default_account: default_accounts.get(name).or(only).cloned(),
        is_operator: false,
    };
    accounting.users = only_accounts.into_iter().map(user).collect();
}

/// What the key of a limit counts.
#[derive(Clone, Copy)]
pub enum Counted {
    One(fn() -> Measure),
    EachTres(fn(Text) -> Measure),
}

const RUNNING: Counted = Counted::One(|| Measure::RunningJobs);
const SUBMITTED: Counted = Counted::One(|| Measure::SubmittedJobs);
const TRES: Counted = Counted::EachTres(Measure::Tres);
const TRES_RUN_MINUTES: Counted = Counted::EachTres(Measure::TresRunMinutes);
const TRES_MINUTES: Counted = Counted::EachTres(Measure::TresMinutes);
const WALL: Counted = Counted::One(|| Measure::WallMinutes);

pub fn meaning(key: &str) -> Option<(QuotaScope, Counted)> {
    use QuotaScope::{Account, Group, Job, JobMinimum, Node, User};
    Some(match key {
        "GrpJobs" => (Group, RUNNING),
        "GrpSubmitJobs" => (Group, SUBMITTED),
        "GrpWall" => (Group, WALL),
        "GrpTRES" => (Group, TRES),
        "GrpTRESMins" => (Group, TRES_MINUTES),
        "GrpTRESRunMins" => (Group, TRES_RUN_MINUTES),
        "MaxWallPJ" => (Job, WALL),
        "MaxTRESPJ" => (Job, TRES),
        "MaxTRESMinsPJ" => (Job, TRES_MINUTES),
        "MinTRESPJ" => (JobMinimum, TRES),
        "MaxTRESPN" => (Node, TRES),
        "MaxJobs" | "MaxJobsPU" => (User, RUNNING),
        "MaxSubmitJobs" | "MaxSubmitJobsPU" => (User, SUBMITTED),
        "MaxTRESPU" => (User, TRES),
        "MaxTRESRunMinsPU" => (User, TRES_RUN_MINUTES),
        "MaxJobsPA" => (Account, RUNNING),
        "MaxSubmitJobsPA" => (Account, SUBMITTED),
        "MaxTRESPA" => (Account, TRES),
        "MaxTRESRunMinsPA" => (Account, TRES_RUN_MINUTES),
        _ => return None,
    })
}

pub fn parse(text: &str, strings: &mut Interner) -> Parsed<AssocMgr> {
    let (mut accounting, mut cluster) = (Accounting::default(), None);
    let mut default_accounts = HashMap::default();
    for entry in entries(text) {
        let first = entry.split_ascii_whitespace().next().unwrap_or_default();
        let added = match first.split_once('=') {
            Some(("UserName", _)) => user(entry).map(|user| accounting.users.push(user)),
            Some(("ClusterName", name)) => {
                cluster = Some(strings.share(name));
                association(entry, strings).map(|parsed| {
                    let user =
                        parsed.user.clone().filter(|_| value(entry, "DefAssoc") == Ok("Yes"));
                    default_accounts.extend(user.map(|user| (user, parsed.account.clone())));
                    accounting.associations.push(parsed);
                })
            }
            _ => qos(entry, strings).map(|qos| accounting.qos.push(qos)),
        };
        added.map_err(|problem| {
            format!("at {}, {problem}", excerpt(entry.lines().next().unwrap_or(first)))
        })?;
    }
    // Without `flags=`, it prints users, associations and QOS, and every site has a QOS.
    let has_two_parts = !accounting.users.is_empty() && !accounting.associations.is_empty();
    if has_two_parts && accounting.qos.is_empty() && !text.contains("No QOS currently cached") {
        return Err("it is cut off: it lacks the QOS".to_owned());
    }
    place_users(&mut accounting.associations);
    Ok(AssocMgr { accounting, cluster, default_accounts })
}

/// Whether scontrol prints `line` without indentation.
pub fn is_outer_line(line: &str) -> bool {
    starts_entry(line)
        || [" Records", " Limits", " cached in Slurm."].iter().any(|end| line.ends_with(end))
}

fn starts_entry(line: &str) -> bool {
    ["UserName=", "ClusterName=", "QOS="].iter().any(|key| line.starts_with(key))
}

/// The text of each user, association and QOS.
fn entries(text: &str) -> Vec<&str> {
    let (mut starts, mut at) = (Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let words = line.trim_start();
        if starts_entry(words) {
            starts.push(at + line.len() - words.len());
        }
        at += line.len();
    }
    let ends = starts.iter().skip(1).copied().chain([text.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &text[start..end]).collect()
}

/// The value of the first `key`, which may be empty.
fn value<'a>(entry: &'a str, key: &str) -> Parsed<&'a str> {
    let mut words = entry.split_ascii_whitespace();
    let found = words.find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
    found.ok_or_else(|| format!("it is cut off: it lacks {key}"))
}

fn name(text: &str) -> Option<Text> {
    (!matches!(text, "" | "(null)")).then(|| text.into())
}

fn user(entry: &str) -> Parsed<AccountingUser> {
    /// Slurm's `NO_VAL`, for a user whom the controller's host does not know.
    const NO_UID: u32 = 0xffff_fffe;
    let (user, uid) = user_and_uid(value(entry, "UserName")?);
    Ok(AccountingUser {
        name: user.into(),
        uid: uid.filter(|&uid| uid != NO_UID),
        default_account: name(value(entry, "DefAccount")?),
        is_operator: matches!(value(entry, "AdminLevel")?, "Operator" | "Administrator"),
    })
}

fn association(entry: &str, strings: &mut Interner) -> Parsed<Association> {
    value(entry, "MinPrioThresh")?;
    let id = value(entry, "ID")?;
    let shares = value(entry, "SharesRaw/Norm/Level/Factor")?;
    let user = name(user_and_uid(value(entry, "UserName")?).0);
    let mut association = Association {
        id: id.parse().map_err(|_| invalid("ID", id))?,
        parent: user_and_uid(value(entry, "ParentAccount")?).1,
        account: strings.share(value(entry, "Account")?),
        partition: name(value(entry, "Partition")?),
        fair_share: user.as_ref().and_then(|_| shares.rsplit('/').next()?.parse().ok()),
        shares: value(entry, "UsageRaw/Norm/Efctv")
            .ok()
            .and_then(|usage| read_shares(shares, usage)),
        priority: value(entry, "Priority").ok().and_then(priority).unwrap_or(0),
        user,
        ..Association::default()
    };
    // A comment follows the limits, and may hold anything.
    let words = entry.split_ascii_whitespace();
    for word in words.take_while(|word| !word.starts_with("MinPrioThresh=")) {
        read_limit(word, &mut association.quotas, &mut association.usage, strings)?;
    }
    Ok(association)
}

/// Reads the values of `SharesRaw/Norm/Level/Factor` and `UsageRaw/Norm/Efctv`.
fn read_shares(shares: &str, usage: &str) -> Option<Shares> {
    let (mut shares, (raw, scaled)) = (shares.split('/'), usage.split_once('/')?);
    let (own, of_cluster) = (shares.next()?.parse().ok()?, shares.next()?.parse().ok()?);
    Some(Shares {
        of_cluster,
        of_siblings: Shares::part_of(own, shares.next()?.parse().ok()?),
        usage: raw.parse().ok()?,
        // This is also how it prints a usage that has not been worked out.
        effective_usage: scaled.rsplit('/').next()?.parse().ok().filter(|_| scaled != "1.00/1.00"),
        margin: Association::PRINTED_MARGIN,
    })
}

/// One that is not set is printed as nothing, or as one of the two greatest numbers.
fn priority(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&priority| priority < u32::MAX - 1)
}

/// A user's association does not name its parent, which is that of its account.
pub fn place_users(associations: &mut [Association]) {
    let accounts = associations.iter().filter(|entry| entry.user.is_none());
    let ids: HashMap<Text, u32> = accounts.map(|entry| (entry.account.clone(), entry.id)).collect();
    for entry in associations.iter_mut().filter(|entry| entry.user.is_some()) {
        entry.parent = Some(ids.get(&entry.account).copied().unwrap_or(UNKNOWN_ASSOCIATION));
    }
}

fn qos(entry: &str, strings: &mut Interner) -> Parsed<Qos> {
    let cut = |part| format!("it is cut off: it lacks {part}");
    let (own, rest) = entry.split_once("Account Limits").ok_or_else(|| cut("Account Limits"))?;
    let (accounts, users) = rest.split_once("User Limits").ok_or_else(|| cut("User Limits"))?;
    // `OFF` is also how it prints a QOS that follows the cluster.
    let mode = PreemptMode::parse(value(own, "PreemptMode")?);
    let mut qos = Qos {
        name: user_and_uid(value(own, "QOS")?).0.into(),
        priority: value(own, "Priority")?.parse().unwrap_or(0),
        min_priority: value(own, "MinPrioThresh").ok().and_then(priority),
        preempt_mode: mode.filter(|&mode| mode != PreemptMode::Off),
        ..Qos::default()
    };
    for word in own.split_ascii_whitespace() {
        read_limit(word, &mut qos.quotas, &mut qos.usage, strings)?;
    }
    for (account, usage) in holders(accounts, "MaxJobsPA=", &mut qos.quotas, strings)? {
        qos.usage_by_account.push((strings.share(account), usage));
    }
    for (user, usage) in holders(users, "MaxJobsPU=", &mut qos.quotas, strings)? {
        // Old releases print the id alone.
        let uid = user_and_uid(user).1.or_else(|| user.parse().ok());
        qos.usage_by_user.push((uid.ok_or_else(|| invalid("User", user))?, usage));
    }
    Ok(qos)
}

/// The users or accounts of a QOS. Each name is followed by `first_key`, and by the same limits.
fn holders<'a>(
    text: &'a str,
    first_key: &str,
    quotas: &mut Vec<Quota>,
    strings: &mut Interner,
) -> Parsed<Vec<(&'a str, Usage)>> {
    let mut holders: Vec<(&str, Usage)> = Vec::new();
    let (mut limits, mut previous, mut lacks_tres) = (Vec::new(), "", false);
    // With `-o`, each is written `name={…}`.
    let words = text.split(|c: char| c.is_ascii_whitespace() || matches!(c, '{' | '}'));
    for word in words.filter(|word| !word.is_empty()) {
        if word.starts_with(first_key) {
            holders.push((previous.trim_end_matches('='), Usage::default()));
            limits.clear();
            lacks_tres = true;
        }
        if let Some((_, usage)) = holders.last_mut() {
            read_limit(word, &mut limits, usage, strings)?;
            lacks_tres &= !word.starts_with("MaxTRES");
        }
        previous = word;
    }
    if lacks_tres {
        return Err("it is cut off: it lacks MaxTRESPU".to_owned());
    }
    quotas.append(&mut limits);
    Ok(holders)
}

/// Takes in `word` if it is a limit.
fn read_limit(
    word: &str,
    quotas: &mut Vec<Quota>,
    usage: &mut Usage,
    strings: &mut Interner,
) -> Parsed<()> {
    let Some((key, list)) = word.split_once('=').filter(|(_, list)| !list.is_empty()) else {
        return Ok(());
    };
    let Some((scope, counted)) = meaning(key) else {
        return Ok(());
    };
    for item in list.split(',') {
        let (tres, amounts) = item.rsplit_once('=').unwrap_or(("", item));
        let (limit, used) = limit_and_use(amounts).ok_or_else(|| invalid(key, item))?;
        let mut measure = || match counted {
            Counted::One(measure) => measure(),
            Counted::EachTres(measure) => measure(strings.share(tres)),
        };
        quotas.extend(limit.map(|limit| Quota { scope, measure: measure(), limit }));
        // An association prints the same use beside both `GrpJobs` and `MaxJobs`.
        if used > 0 && usage.of(&measure()) == 0 {
            usage.0.push((measure(), used));
        }
    }
    Ok(())
}

/// Reads `8`, `8(3)` or `N(2.50)`.
fn limit_and_use(text: &str) -> Option<(Option<u64>, u64)> {
    let (limit, used) = match text.split_once('(') {
        Some((limit, used)) => (limit, used.strip_suffix(')')?.split('.').next()?.parse().ok()?),
        None => (text, 0),
    };
    Some((if limit == "N" { None } else { Some(limit.parse().ok()?) }, used))
}

fn invalid(key: &str, value: &str) -> String {
    format!("{key}={} is not valid", excerpt(value))
}
