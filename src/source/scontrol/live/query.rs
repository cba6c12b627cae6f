//! The commands that the scontrol back end runs.

use super::{sealed, sprio, user_jobs};
use crate::{
    model::{JobScope, Needs, Users},
    source::{scontrol::Kind, users},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    Show(Kind),
    /// The same, but a failure is ignored. The view only gains from it, as the table of nodes
    /// does from the partitions' lists of nodes.
    IfAllowed(Kind),
    Sacctmgr,
    Sprio,
    Squeue,
    /// Which jobs one user has.
    JobsOf(u32),
    /// Those jobs in full, by commands on standard input.
    EachJob,
}

impl Query {
    pub fn title(self) -> String {
        match self {
            Self::Show(kind) | Self::IfAllowed(kind) => format!("scontrol show {}", kind.noun()),
            Self::Sacctmgr => "sacctmgr".to_owned(),
            Self::Sprio => "sprio".to_owned(),
            Self::Squeue | Self::JobsOf(_) => "squeue".to_owned(),
            Self::EachJob => Self::Show(Kind::Job).title(),
        }
    }

    /// Without its answer, some facts are unknown and the rest still hold.
    pub fn is_optional(self) -> bool {
        !matches!(self, Self::Show(_))
    }

    pub fn arguments(self, needs: &Needs) -> Vec<String> {
        let users = match &needs.accounting {
            Some(Users::Named(names)) => Some(format!("users={}", names.join(","))),
            _ => None,
        };
        let number = match needs.jobs {
            Some(JobScope::Only(number)) if self == Self::Show(Kind::Job) => {
                Some(number.to_string())
            }
            _ => None,
        };
        // scontrol would take a name that starts with a hyphen for an option.
        let node =
            needs.only_node.as_deref().filter(|name| name.starts_with(char::is_alphanumeric));
        let uid;
        let words = match self {
            Self::Show(kind) | Self::IfAllowed(kind) => {
                let all = needs.all
                    || (kind == Kind::Job && needs.jobs.is_some_and(JobScope::takes_in_hidden));
                let words = [
                    all.then_some("-a"),
                    matches!(kind, Kind::Node | Kind::Job).then_some("-d"),
                    Some("show"),
                    Some(kind.noun()),
                    number.as_deref(),
                    node.filter(|_| kind == Kind::Node),
                    users.as_deref().filter(|_| kind == Kind::AssocMgr),
                ];
                words.into_iter().flatten().collect()
            }
            Self::EachJob => vec!["-a", "-d"],
            Self::JobsOf(user) => {
                uid = format!("--user={user}");
                let words = [&uid, "--states=all", "--noheader", "--Format", user_jobs::FORMAT];
                needs.all.then_some("--all").into_iter().chain(words).collect()
            }
            Self::Sacctmgr => vec!["--readonly", "--parsable2"],
            Self::Sprio => vec!["--noheader", "--format", sprio::FORMAT],
            Self::Squeue => {
                vec!["--all", "--states=all", "--noheader", "--format", sealed::SQUEUE_FORMAT]
            }
        };
        words.into_iter().map(str::to_owned).collect()
    }
}

/// The query for one user's jobs, if those are enough. Old releases of squeue list nothing for an
/// id that has no name.
pub fn of_one_user(needs: &Needs) -> Option<Query> {
    match needs.jobs? {
        JobScope::User(uid) => users::name_of(uid).map(|_| Query::JobsOf(uid)),
        _ => None,
    }
}

/// The optional ones come last.
pub fn queries(needs: &Needs) -> impl Iterator<Item = Query> {
    let accounting = needs.accounting.is_some();
    let of_one_user = of_one_user(needs);
    let wanted = [
        (Query::Show(Kind::Node), needs.nodes),
        (Query::Show(Kind::Partition), needs.partitions),
        (Query::Show(Kind::Job), needs.jobs.is_some() && of_one_user.is_none()),
        (Query::Show(Kind::Reservation), needs.reservations),
        (Query::Show(Kind::Config), needs.requires_settings()),
        (Query::Show(Kind::AssocMgr), accounting),
        (Query::Show(Kind::License), needs.licenses),
        (Query::IfAllowed(Kind::Partition), needs.nodes && !needs.partitions),
        (Query::IfAllowed(Kind::Config), needs.uses_settings() && !needs.requires_settings()),
        (Query::Sacctmgr, accounting),
        (Query::Sprio, needs.priority_factors),
    ];
    wanted
        .into_iter()
        .filter_map(|(query, is_wanted)| is_wanted.then_some(query))
        .chain(of_one_user)
}
