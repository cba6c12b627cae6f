//! The commands that the scontrol back end runs.

use super::{sealed, sprio};
use crate::{
    model::{JobScope, Needs, Users},
    source::scontrol::Kind,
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
}

impl Query {
    pub fn title(self) -> String {
        match self {
            Self::Show(kind) | Self::IfAllowed(kind) => format!("scontrol show {}", kind.noun()),
            Self::Sacctmgr => "sacctmgr".to_owned(),
            Self::Sprio => "sprio".to_owned(),
            Self::Squeue => "squeue".to_owned(),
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
        let words = match self {
            Self::Show(kind) | Self::IfAllowed(kind) => {
                let all =
                    needs.all || (kind == Kind::Job && needs.jobs == Some(JobScope::Everywhere));
                let words = [
                    all.then_some("-a"),
                    matches!(kind, Kind::Node | Kind::Job).then_some("-d"),
                    Some("show"),
                    Some(kind.noun()),
                    number.as_deref(),
                    users.as_deref().filter(|_| kind == Kind::AssocMgr),
                ];
                words.into_iter().flatten().collect()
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

/// The optional ones come last.
pub fn queries(needs: &Needs) -> impl Iterator<Item = Query> {
    let accounting = needs.accounting.is_some();
    let wanted = [
        (Query::Show(Kind::Node), needs.nodes),
        (Query::Show(Kind::Partition), needs.partitions),
        (Query::Show(Kind::Job), needs.jobs.is_some()),
        (Query::Show(Kind::Reservation), needs.reservations),
        (Query::Show(Kind::Config), needs.requires_settings()),
        (Query::Show(Kind::AssocMgr), accounting),
        (Query::Show(Kind::License), needs.licenses),
        (Query::IfAllowed(Kind::Partition), needs.nodes && !needs.partitions),
        (Query::IfAllowed(Kind::Config), needs.uses_settings() && !needs.requires_settings()),
        (Query::Sacctmgr, accounting),
        (Query::Sprio, needs.priority_factors),
    ];
    wanted.into_iter().filter_map(|(query, is_wanted)| is_wanted.then_some(query))
}
