//! Nodes, cores or licences set aside for a time.

use bitflags::bitflags;
use jiff::{SignedDuration, Timestamp};

use super::{NameList, Text, coverage::Unmodelled, hostlist::Hostlist};

#[derive(Clone, Debug, PartialEq)]
pub struct Reservation {
    pub name: Text,
    /// Of one that repeats, the present or next time.
    pub start: Timestamp,
    pub end: Timestamp,
    pub nodes: Hostlist,
    /// The nodes of which it holds only some cores, each with the number of those.
    pub cores: Vec<(Text, u32)>,
    /// What it holds in all, as Slurm writes it, such as `cpu=8,gres/gpu=1`.
    pub tres: Option<Text>,
    pub licenses: Option<Text>,
    pub flags: ReservationFlags,
    /// The partition that its nodes were taken from, where its jobs go unless they name another.
    pub partition: Option<Text>,
    /// In these five, a name after `-` is shut out.
    pub users: NameList,
    pub accounts: NameList,
    pub groups: NameList,
    pub qos: NameList,
    pub allowed_partitions: NameList,
    pub unmodelled: Vec<Unmodelled>,
}

bitflags! {
    /// The flags that bear on a start, named as scontrol prints them.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct ReservationFlags: u32 {
        const ALL_NODES = 1;
        /// Its jobs may run on any node.
        const ANY_NODES = 1 << 1;
        const DAILY = 1 << 2;
        /// Its jobs may also run outside its nodes and times.
        const FLEX = 1 << 3;
        const HOURLY = 1 << 4;
        /// It takes in jobs that do not ask for it.
        const MAGNETIC = 1 << 5;
        const MAINT = 1 << 6;
        const OVERLAP = 1 << 7;
        const PART_NODES = 1 << 8;
        /// It stays the same distance ahead, and so never begins.
        const TIME_FLOAT = 1 << 9;
        const WEEKDAY = 1 << 10;
        const WEEKEND = 1 << 11;
        const WEEKLY = 1 << 12;
    }
}

impl Reservation {
    pub fn is_active(&self, now: Timestamp) -> bool {
        (self.start..self.end).contains(&now)
    }

    /// Whether it has nodes, and has yet to begin. A floating one never does.
    pub fn will_take_nodes(&self, now: Timestamp) -> bool {
        let is_floating = self.flags.contains(ReservationFlags::TIME_FLOAT);
        self.start > now && self.nodes.len() > 0 && !is_floating
    }

    pub fn is_maintenance(&self) -> bool {
        self.flags.contains(ReservationFlags::MAINT)
    }

    /// The shortest time after which it comes again.
    pub fn period(&self) -> Option<SignedDuration> {
        let daily = ReservationFlags::DAILY | ReservationFlags::WEEKDAY | ReservationFlags::WEEKEND;
        let periods = [(ReservationFlags::HOURLY, 1), (daily, 24), (ReservationFlags::WEEKLY, 168)];
        let (_, hours) = periods.into_iter().find(|&(flags, _)| self.flags.intersects(flags))?;
        Some(SignedDuration::from_hours(hours))
    }
}
