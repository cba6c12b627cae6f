//! The kinds of record, and the keys by which each is recognised.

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

    /// Keys near the end of a record, in order. Each is in all of a release's records, or in none,
    /// and every release prints the first.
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
