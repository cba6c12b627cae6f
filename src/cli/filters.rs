//! The options that choose nodes and jobs.

use clap::builder::NonEmptyStringValueParser;

use super::{options::CommonArgs, states};
use crate::{
    error::{Error, Result},
    model::{constraint::Constraint, hostlist::Hostlist},
    report::filters::{
        HostSet, NodeFilter, NodeStateTest, PartitionFilter,
        jobs::{JobFilter, User},
    },
    source::{DEMO_USER, users},
};

// The two filters that nodes and jobs share.
#[derive(clap::Args)]
struct PlaceArgs {
    /// Only these partitions (a name or a comma list)
    #[arg(short, long, value_name = "NAMES", value_delimiter = ',')]
    partition: Vec<String>,

    /// Only these nodes, as a hostlist such as g[01-04]
    #[arg(short = 'w', long, value_name = "HOSTLIST", value_parser = hostlist)]
    nodelist: Vec<Hostlist>,
}

impl PlaceArgs {
    fn resolve(self) -> (PartitionFilter, Option<HostSet>) {
        (
            PartitionFilter(self.partition),
            (!self.nodelist.is_empty()).then(|| HostSet::new(&self.nodelist)),
        )
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct NodeFilterArgs {
    #[command(flatten)]
    place: PlaceArgs,

    /// Only nodes in these states, such as idle, busy, down or drain
    #[arg(
        long,
        value_name = "STATES",
        value_delimiter = ',',
        ignore_case = true,
        hide_possible_values = true,
        value_parser = states::of_nodes()
    )]
    state: Vec<NodeStateTest>,

    /// Only nodes with these types of GPU
    #[arg(long, value_name = "TYPES", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    gpu_type: Vec<String>,

    /// Only nodes with these features, joined by & or |
    #[arg(short = 'C', long, value_name = "FEATURES")]
    constraint: Option<Constraint>,

    /// Only nodes that are idle, running or busy
    #[arg(long)]
    usable: bool,
}

impl NodeFilterArgs {
    pub fn resolve(self) -> NodeFilter {
        let (partitions, hosts) = self.place.resolve();
        let Self { state: states, gpu_type: gpu_types, constraint, usable, .. } = self;
        NodeFilter { hosts, partitions, states, gpu_types, constraint, usable }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct JobFilterArgs {
    /// Only your own jobs
    #[arg(long)]
    me: bool,

    /// Only these users' jobs, by name or id, or all
    #[arg(short, long, value_name = "USERS", value_delimiter = ',')]
    user: Vec<String>,

    /// Only jobs of these accounts
    #[arg(short = 'A', long, value_name = "ACCOUNTS", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    account: Vec<String>,

    /// Only jobs with these QOS
    #[arg(short, long, value_name = "NAMES", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    qos: Vec<String>,

    /// Only jobs that hold or ask for these types of GPU
    #[arg(long, value_name = "TYPES", value_delimiter = ',', value_parser = NonEmptyStringValueParser::new())]
    gpu_type: Vec<String>,

    #[command(flatten)]
    place: PlaceArgs,
}

/// The id of a user of this machine, given by name or number.
pub fn known_uid(name: &str) -> Result<u32> {
    users::uid_of(name)
        .ok_or_else(|| Error::unknown("user", name, [], "Give a login name or a numeric id."))
}

impl JobFilterArgs {
    pub fn default_to_own(&mut self) {
        self.me |= self.user.is_empty() && self.account.is_empty();
    }

    /// Saved text may be from a machine with other users, so only a live read looks them up.
    pub fn resolve(self, common: &CommonArgs) -> Result<JobFilter> {
        let (is_live, mut chosen) = (common.is_live(), Vec::new());
        let is_everyone = self.user.iter().any(|name| name == "all");
        for name in self.user.into_iter().filter(|_| !is_everyone) {
            let uid = if is_live { Some(known_uid(&name)?) } else { name.parse().ok() };
            chosen.push(User { name, uid });
        }
        if self.me && !is_everyone {
            let uid = users::own_uid();
            let name =
                if common.is_demo() { Some(DEMO_USER.to_owned()) } else { users::name_of(uid) };
            chosen.push(User {
                name: name.unwrap_or_else(|| uid.to_string()),
                uid: is_live.then_some(uid),
            });
        }
        let (partitions, hosts) = self.place.resolve();
        Ok(JobFilter {
            users: chosen,
            partitions,
            hosts,
            accounts: self.account,
            qos: self.qos,
            gpu_types: self.gpu_type,
            ..JobFilter::default()
        })
    }
}

/// An empty list is refused: it is usually a variable that a script failed to set.
pub fn hostlist(text: &str) -> Result<Hostlist, String> {
    match text.parse::<Hostlist>() {
        Ok(list) if list.len() == 0 => Err("it names no node".to_owned()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}

pub fn job_id(text: &str) -> Result<String, &'static str> {
    let is_id = text.splitn(2, ['_', '+']).all(|part| part.parse::<u32>().is_ok());
    is_id.then(|| text.to_owned()).ok_or("expected a job id such as 7, 7_3 or 7+1")
}
