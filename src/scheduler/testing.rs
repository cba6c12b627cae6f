//! Small sites in scontrol's words, for the tables of cases beside the rules.

use jiff::tz::TimeZone;

use super::{
    Obstacle, Request, Submitter,
    obstacle::{Cause, Effect},
    placement::candidate::Candidate,
    queue::Queue,
    rules::Case,
};
use crate::{
    model::{
        Cluster, JobIndex, JobScope, Needs, WhoseRules,
        time::{self, Limit},
    },
    source::{Input, SavedOptions, Source},
};

/// Makes the job of a case out of one that asks for nothing.
pub type Ask = fn(&mut Request);

/// A site's text, its job, and the obstacles that the rule must find, each as its effect and its cause.
pub type Row<'a> = (&'a str, Ask, &'a str);

pub const NOTHING: Ask = |_| {};
/// The site's first job, which is in the queue.
pub const FIRST_PENDING: Ask = |job| job.pending_job = Some(JobIndex(0));

/// Holds `rule` to each row, for a job of user1's in the partition `main`.
#[track_caller]
pub fn assert_rule(rule: fn(&Case) -> Vec<Obstacle>, rows: &[Row]) {
    let mut wrong = Vec::new();
    for (number, &(text, ask, expected)) in rows.iter().enumerate() {
        let (cluster, mut request) = (site(text), Request::default());
        ask(&mut request);
        if let Some(job) = request.pending_job {
            request = Request::of_pending(&cluster, job);
        }
        let submitter = Submitter {
            name: Some("user1".into()),
            uid: Some(2001),
            groups: Some(vec!["staff".to_owned()]),
        };
        let partition = cluster.partition("main").unwrap();
        let reservation =
            cluster.reservations.iter().find(|it| request.reservations == [&*it.name]);
        let qos = request.qos.first().map(String::as_str);
        let candidate = Candidate::new(&cluster, &submitter, &request, partition, qos, reservation);
        let found: Vec<String> =
            rule(&Case::new(&candidate, &Queue::new(&cluster))).iter().map(briefly).collect();
        if found.join("; ") != expected {
            wrong.push(format!("row {number}: {found:?}, not {expected:?}, on {text}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

pub fn minutes(count: u64) -> Option<Limit> {
    Some(Limit::Seconds(count * 60))
}

pub fn names(list: &str) -> Vec<String> {
    list.split(',').map(String::from).collect()
}

/// Each record is `;`, then a kind and a name, then the words that differ from the usual ones. A
/// node `a`, a partition `main` and an empty queue are there unless the text has its own.
pub fn site(text: &str) -> Cluster {
    let records: Vec<&str> =
        text.split(';').map(str::trim).filter(|record| !record.is_empty()).collect();
    let implied = ["node a", "partition main"].into_iter();
    let implied = implied.filter(|usual| !records.iter().any(|record| record.starts_with(usual)));
    let lines: String = implied.chain(records.iter().copied()).map(expand).collect();
    saved_cluster(&format!(
        "DefMemPerCPU = 1024\nNo jobs in the system\nNo reservations in the system\n{lines}"
    ))
}

/// As it is at 09:00. In a record, `@10:00` is ten o'clock on that day.
fn saved_cluster(text: &str) -> Cluster {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let now = time::parse_local("2026-03-10T09:00:00", &TimeZone::system());
    let jobs = Some(JobScope::Everywhere);
    let needs = Needs {
        nodes: true,
        partitions: true,
        jobs,
        reservations: true,
        policy: true,
        rules: Some(WhoseRules::Viewer),
        ..Needs::default()
    };
    let input = Input::Saved(SavedOptions {
        files: vec![file.path().to_owned()],
        now,
        max_age: Default::default(),
    });
    let cluster = Source::open(input).unwrap().read(&needs, false).unwrap();
    assert_eq!(cluster.warnings, [""; 0]);
    cluster
}

fn expand(record: &str) -> String {
    let mut words = record.splitn(3, ' ');
    let [kind, name, changes] = [(); 3].map(|()| words.next().unwrap_or_default());
    let (key, usual) = match kind {
        "node" => (
            "NodeName",
            "CPUAlloc=0 CPUTot=8 RealMemory=32768 AllocMem=0 State=IDLE Partitions=main",
        ),
        "partition" => {
            ("PartitionName", "AllowGroups=ALL MaxTime=1-00:00:00 DefaultTime=60 State=UP")
        }
        "reservation" => ("ReservationName", "StartTime=@08:00 EndTime=@12:00 Nodes=a"),
        "pending" => (
            "JobId",
            "JobName=x UserId=user1(2001) JobState=PENDING Reason=Resources TimeLimit=60 Partition=main NumNodes=1 ReqTRES=cpu=8,mem=1G",
        ),
        "running" => (
            "JobId",
            "JobName=x UserId=user2(2002) JobState=RUNNING EndTime=@11:00 Partition=main NodeList=a NumNodes=1 AllocTRES=cpu=2,mem=1G",
        ),
        "accounts" => return accounts(name, changes),
        _ => return format!("{record}\n"),
    };
    let key_of = |word: &str| word.split('=').next().map(String::from);
    let changed = |word: &'static str| {
        changes.split(' ').find(|change| key_of(change) == key_of(word)).unwrap_or(word)
    };
    let added = changes
        .split(' ')
        .filter(|change| usual.split(' ').all(|word| key_of(word) != key_of(change)));
    let words: Vec<&str> = usual.split(' ').map(changed).chain(added).collect();
    format!("{key}={name} {}\n", words.join(" ").replace('@', "2026-03-10T"))
}

/// user1 in the account `lab`, below `school`, with the QOS `normal` and `long`; `extra` is not
/// theirs, preempts `normal` and has `DenyOnLimit`. `limits` go to the one of those that `owner`
/// names, or with `user`, to user1.
fn accounts(owner: &str, limits: &str) -> String {
    let of = |name| if owner == name { limits } else { "" };
    let tree = [
        ("root", "", ""),
        ("school", "", "root(1)"),
        ("lab", "", "school(2)"),
        ("lab", "user1(2001)", ""),
    ];
    let associations = tree.iter().zip(1..).map(|(&(account, user, parent), id)| {
        let limits = of(if user.is_empty() { account } else { "user" });
        format!(
            "ClusterName=c Account={account} UserName={user} Partition= ID={id} \
             SharesRaw/Norm/Level/Factor=1/1/1/0.5 ParentAccount={parent} {limits} MinPrioThresh=\n"
        )
    });
    let qos = ["normal", "long", "extra"].into_iter().zip(1..).map(|(name, id)| {
        let (own, of_user) =
            if of(name).contains("PU=") { ("", of(name)) } else { (of(name), "MaxTRESPU=") };
        format!(
            "QOS={name}({id}) {own} MinPrioThresh= PreemptMode=OFF Priority=0 Account Limits \
             No Accounts User Limits user1(2001) MaxJobsPU=N(0) {of_user}\n"
        )
    });
    format!(
        "AccountingStorageEnforce = associations,limits,qos\n\nCurrent Association Manager state\n\n\
         User Records\n\nUserName=user1(2001) DefAccount=lab DefWckey=(null) AdminLevel=None\n\n\
         Association Records\n\n{}\nQOS Records\n\n{}\n\
         Cluster|Account|User|Partition|QOS|Def QOS\nc|lab|user1||long,normal|normal\n\n\
         Name|Flags|Preempt|UsageFactor|MaxTRESPU|MaxTRESPA\nnormal|||1||\n\
         long|PartitionTimeLimit,PartitionMaxNodes,OverPartQOS||1||\nextra|DenyOnLimit|normal|1||\n\n",
        associations.collect::<String>(),
        qos.collect::<String>(),
    )
}

/// Such as `never TimeLimit`, `later Quota 2+1/2` or `maybe PrivateJobs`.
fn briefly(obstacle: &Obstacle) -> String {
    let name = |value: &dyn std::fmt::Debug| {
        format!("{value:?}").split(['(', ' ']).next().unwrap().to_owned()
    };
    let cause = match &obstacle.cause {
        Cause::Access(restriction) => name(restriction),
        Cause::Doubt(doubt) => name(doubt),
        Cause::Gate(gate) => name(gate),
        Cause::Quota(breach) => format!(
            "{} {}+{}/{}",
            name(&breach.level),
            breach.asked,
            breach.used.unwrap_or(0),
            breach.limit
        ),
        Cause::Hardware(nodes) | Cause::Resources(nodes) => nodes
            .rejections
            .iter()
            .map(|(rejection, _)| name(rejection))
            .collect::<Vec<_>>()
            .join(","),
        other => name(other),
    };
    let verdict = match obstacle.effect {
        Effect::Uncertain => "maybe",
        Effect::Temporary => "later",
        Effect::Permanent => "never",
    };
    format!("{verdict} {cause}")
}
