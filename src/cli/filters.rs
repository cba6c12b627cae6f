//! The options that choose nodes and jobs.

use clap::builder::{NonEmptyStringValueParser, PossibleValue};

use crate::{
    error::{Error, Result},
    model::{JobState, NodeState, constraint::Constraint, hostlist::Hostlist},
    report::{
        filter::{HostSet, NodeFilter, PartitionFilter},
        jobs::{JobFilter, User},
    },
    source::users,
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

    /// Only idle, running, busy, reserved, maintenance, offline or down nodes
    #[arg(
        long,
        value_name = "STATES",
        value_delimiter = ',',
        ignore_case = true,
        hide_possible_values = true
    )]
    state: Vec<NodeState>,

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
pub struct JobFilterArgs {
    /// Only these jobs: 7, a task 7_3 or a component 7+1
    #[arg(value_name = "ID", value_delimiter = ',', value_parser = job_id)]
    ids: Vec<String>,

    /// Only your own jobs
    #[arg(long, help_heading = "Filters")]
    me: bool,

    /// Only these users' jobs, by name or id
    #[arg(short, long, value_name = "USERS", value_delimiter = ',', help_heading = "Filters")]
    user: Vec<String>,

    /// Only jobs that are running, suspended, completing, queued, blocked, pending or finished
    #[arg(long, value_name = "STATES", value_delimiter = ',', value_parser = job_states, help_heading = "Filters")]
    state: Vec<&'static [JobState]>,

    #[command(flatten, next_help_heading = "Filters")]
    place: PlaceArgs,
}

impl JobFilterArgs {
    /// Saved text may be from a machine with other users, so only a live read looks them up.
    pub fn resolve(self, is_live: bool) -> Result<JobFilter> {
        let mut chosen = Vec::new();
        for name in self.user {
            let uid = if is_live { users::uid_of(&name) } else { name.parse().ok() };
            if is_live && uid.is_none() {
                return Err(Error::unknown(
                    "user",
                    &name,
                    [],
                    "Give a login name or a numeric id.",
                ));
            }
            chosen.push(User { name, uid });
        }
        if self.me {
            let uid = users::own_uid();
            chosen.push(User {
                name: users::name_of(uid).unwrap_or_else(|| uid.to_string()),
                uid: is_live.then_some(uid),
            });
        }
        let (partitions, hosts) = self.place.resolve();
        Ok(JobFilter {
            ids: self.ids,
            users: chosen,
            partitions,
            hosts,
            states: self.state.concat(),
        })
    }
}

impl clap::ValueEnum for NodeState {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let slurms_words: &[&str] = match self {
            Self::Running => &["mixed", "mix"],
            Self::Busy => &["allocated", "alloc"],
            Self::Reserved => &["resv"],
            Self::Maintenance => &["maint"],
            Self::Idle | Self::Offline | Self::Down => &[],
        };
        Some(PossibleValue::new(self.label().to_lowercase()).aliases(slurms_words))
    }
}

/// An empty list is refused: it is usually a variable that a script failed to set.
pub fn hostlist(text: &str) -> Result<Hostlist, String> {
    match text.parse::<Hostlist>() {
        Ok(list) if list.len() == 0 => Err("it names no node".to_owned()),
        parsed => parsed.map_err(|error| error.to_string()),
    }
}

fn job_states(word: &str) -> Result<&'static [JobState], &'static str> {
    let named = JobState::ALL.iter().find(|state| state.label().eq_ignore_ascii_case(word));
    match (named, word.to_ascii_lowercase().as_str()) {
        (Some(state), _) => Ok(std::slice::from_ref(state)),
        (_, "pending" | "pd") => Ok(&[JobState::Queued, JobState::Blocked]),
        (_, "r") => Ok(&[JobState::Running]),
        _ => Err("expected running, suspended, completing, queued, blocked, pending or finished"),
    }
}

fn job_id(text: &str) -> Result<String, &'static str> {
    let is_id = text.splitn(2, ['_', '+']).all(|part| part.parse::<u32>().is_ok());
    is_id.then(|| text.to_owned()).ok_or("expected a job id such as 7, 7_3 or 7+1")
}
