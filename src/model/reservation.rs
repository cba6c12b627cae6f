//! Nodes or cores set aside for a time.

use jiff::Timestamp;

use super::{NameList, Text, hostlist::Hostlist};

#[derive(Clone, Debug, PartialEq)]
pub struct Reservation {
    pub name: Text,
    pub start: Timestamp,
    pub end: Timestamp,
    pub nodes: Hostlist,
    /// The nodes of which it holds only some cores, each with the number of those.
    pub cores: Vec<(Text, u32)>,
    /// Whether it sets GPUs or other generic resources aside.
    pub holds_gres: bool,
    pub is_maintenance: bool,
    /// Its jobs may also run outside its nodes and times.
    pub is_flexible: bool,
    /// In these three, a name after `-` is shut out.
    pub users: NameList,
    pub accounts: NameList,
    pub groups: NameList,
}

impl Reservation {
    pub fn is_active(&self, now: Timestamp) -> bool {
        (self.start..self.end).contains(&now)
    }
}
