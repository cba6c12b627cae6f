//! The kinds of record, and the keys by which each is recognised.

use crate::process::printable::excerpt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Node,
    Partition,
    Job,
    Reservation,
    /// A run of lines of `scontrol show config`.
    Config,
    License,
    /// The whole output of `scontrol show assoc_mgr`.
    AssocMgr,
    /// A whole table of associations or of QOS.
    Sacctmgr,
}

impl Kind {
    /// The kinds that are printed as a list of records.
    pub const LISTED: [Self; 5] =
        [Self::Node, Self::Partition, Self::Job, Self::Reservation, Self::License];

    /// How each record of a [listed](Self::LISTED) kind starts, and what is printed if there are none.
    pub fn first_key_and_none(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Node => ("NodeName=", "No nodes in the system"),
            Self::Partition => ("PartitionName=", "No partitions in the system"),
            Self::Job => ("JobId=", "No jobs in the system"),
            Self::Reservation => ("ReservationName=", "No reservations in the system"),
            Self::License => ("LicenseName=", "No licenses configured in Slurm."),
            Self::Config | Self::AssocMgr | Self::Sacctmgr => return None,
        })
    }

    /// The word after `scontrol show`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Partition => "partition",
            Self::Job => "job",
            Self::Reservation => "reservation",
            Self::Config => "config",
            Self::License => "licenses",
            Self::AssocMgr => "assoc_mgr",
            Self::Sacctmgr => "sacctmgr",
        }
    }

    /// The message for a `record` of this kind that has a `problem`.
    pub fn unusable(self, record: &str, problem: &str) -> String {
        let first_word = excerpt(record.split_whitespace().next().unwrap_or_default());
        format!("the {} record {first_word} cannot be used: {problem}", self.noun())
    }

    /// How the second line begins in the long form. Kinds that have no `-o` form give `""`.
    pub fn second_line(self) -> &'static str {
        match self {
            Self::Node => "CPUAlloc=",
            Self::Partition => "AllowGroups=",
            Self::Job => "UserId=",
            Self::Reservation => "Nodes=",
            Self::License => "Total=",
            Self::Config | Self::AssocMgr | Self::Sacctmgr => "",
        }
    }

    /// Keys near the end of a record, in order. Every release prints the first. A release that
    /// prints one of the others does so in all its records.
    pub fn closing_keys(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["AveWatts=", "ExtSensorsTemp=", "TLSCertLastRenewal="],
            Self::Partition => &["MaxMemPer", "TRES="],
            Self::Job => &["WorkDir=", "Power="],
            Self::Reservation => &["Accounts=", "MaxStartDelay="],
            Self::License => &["Remote="],
            Self::Config | Self::AssocMgr | Self::Sacctmgr => &[],
        }
    }
}
