//! From Slurm's base state and flags to the seven states that cinfo shows.

use bitflags::bitflags;

use super::{Text, coverage::NODE_FLAGS};

/// In the order of the summary: usable states first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NodeState {
    Idle,
    Running,
    Busy,
    Reserved,
    Maintenance,
    Offline,
    Down,
}

impl NodeState {
    pub const ALL: [Self; 7] = [
        Self::Idle,
        Self::Running,
        Self::Busy,
        Self::Reserved,
        Self::Maintenance,
        Self::Offline,
        Self::Down,
    ];

    pub fn label(self) -> &'static str {
        match self {
            Self::Idle => "Idle",
            Self::Running => "Running",
            Self::Busy => "Busy",
            Self::Reserved => "Reserved",
            Self::Maintenance => "Maintenance",
            Self::Offline => "Offline",
            Self::Down => "Down",
        }
    }

    pub fn is_usable(self) -> bool {
        self <= Self::Busy
    }

    pub fn is_out_of_service(self) -> bool {
        self >= Self::Maintenance
    }
}

bitflags! {
    /// The flags that bear on what cinfo shows, named as scontrol prints them.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Flags: u32 {
        const BLOCKED = 1;
        const COMPLETING = 1 << 1;
        const DRAIN = 1 << 2;
        const FAIL = 1 << 3;
        const INVALID_REG = 1 << 4;
        const MAINTENANCE = 1 << 5;
        const NOT_RESPONDING = 1 << 6;
        const PLANNED = 1 << 7;
        const POWER_DOWN = 1 << 8;
        const POWERED_DOWN = 1 << 9;
        const POWERING_DOWN = 1 << 10;
        const POWERING_UP = 1 << 11;
        const REBOOT_ISSUED = 1 << 12;
        const REBOOT_REQUESTED = 1 << 13;
        const RESERVED = 1 << 14;
        /// Slurm keeps a record of the node, but runs no job there.
        const EXTERNAL = 1 << 15;
        /// Stands for any flag that is not in the table of node flags.
        const UNMODELLED = 1 << 16;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Base {
    Down,
    Idle,
    Mixed,
    Allocated,
    /// UNKNOWN, FUTURE, or a word from a later release.
    Other,
}

/// A node's state as Slurm wrote it, and what that means.
#[derive(Clone, Debug, PartialEq)]
pub struct Status {
    pub raw: Text,
    pub state: NodeState,
    pub flags: Flags,
    base: Base,
}

impl Status {
    /// Reads `IDLE+DRAIN`, and the `DOWN*` or `RESERVED` of 20.11 and earlier. Those
    /// releases print some flags in place of the base, which the CPU counts then supply.
    pub fn parse(raw: Text, cpus_alloc: u32, cpus_effective: u32) -> Self {
        let mut flags = Flags::empty();
        let mut base = Base::Other;
        for (position, marked) in raw.split('+').enumerate() {
            let word = marked.trim_end_matches(|c: char| suffix(c).is_some());
            flags.extend(marked[word.len()..].chars().filter_map(suffix));
            match (position, word) {
                (0, "DOWN" | "ERROR") => base = Base::Down,
                (0, "IDLE") => base = Base::Idle,
                (0, "MIXED") => base = Base::Mixed,
                (0, "ALLOCATED" | "ALLOC") => base = Base::Allocated,
                _ => {
                    let flag = flag(word);
                    flags.extend(flag);
                    if position > 0 && is_unmodelled(word) {
                        flags |= Flags::UNMODELLED;
                    }
                    if position == 0 && flag.is_some() {
                        base = Base::of_load(cpus_alloc, cpus_effective);
                    }
                }
            }
        }
        if raw.ends_with('+') {
            flags |= Flags::COMPLETING;
        }
        let state = classify(base, flags);
        Self { raw, state, flags, base }
    }

    pub fn unmodelled_flags(&self) -> impl Iterator<Item = &str> {
        let words = self.raw.split('+').skip(1);
        words
            .map(|word| word.trim_end_matches(|c| suffix(c).is_some()))
            .filter(|word| is_unmodelled(word))
    }

    /// Whether power saving alone keeps it out of service, which passes by itself.
    pub fn is_only_powering_down(&self) -> bool {
        let mut others = self.flags - Flags::POWER_DOWN;
        if others.contains(Flags::POWERING_DOWN) {
            others -= Flags::POWERING_DOWN | Flags::NOT_RESPONDING;
        }
        self.state.is_out_of_service() && !classify(self.base, others).is_out_of_service()
    }

    /// Whether slurmd can be expected to answer now.
    pub fn is_reachable(&self) -> bool {
        let silent = Flags::NOT_RESPONDING | Flags::POWERED_DOWN | Flags::POWERING_UP;
        self.base != Base::Other && !self.flags.intersects(silent)
    }

    /// What the one-word state leaves unsaid.
    pub fn remarks(&self) -> impl Iterator<Item = &'static str> {
        let busy = matches!(self.base, Base::Mixed | Base::Allocated)
            || self.flags.contains(Flags::COMPLETING);
        let words = [
            (Flags::DRAIN, if busy { "draining" } else { "drained" }),
            (Flags::FAIL, "failing"),
            (Flags::INVALID_REG, "invalid registration"),
            (Flags::REBOOT_ISSUED, "rebooting"),
            (Flags::REBOOT_REQUESTED, "reboot requested"),
            (Flags::POWERED_DOWN, "powered down"),
            (Flags::POWERING_UP, "powering up"),
            (Flags::POWERING_DOWN, "powering down"),
            (Flags::POWER_DOWN, "power-down pending"),
            (Flags::NOT_RESPONDING, "not responding"),
            (Flags::COMPLETING, "completing"),
            (Flags::PLANNED, "planned"),
            (Flags::BLOCKED, "blocked"),
            (Flags::EXTERNAL, "external"),
        ];
        let mut flags = self.flags;
        if flags.intersects(IN_TRANSITION) {
            flags.remove(Flags::NOT_RESPONDING);
        }
        let said = words.into_iter().filter(move |&(flag, _)| flags.contains(flag));
        let unknown = (self.base == Base::Other).then_some("not in service");
        unknown.into_iter().chain(said.map(|(_, word)| word))
    }
}

/// A node in one of these states is not expected to respond. One that is powered down is marked
/// as not responding only after it has failed to boot, and Slurm then starts nothing there.
const IN_TRANSITION: Flags = Flags::POWERING_UP.union(Flags::POWERING_DOWN);

impl Base {
    fn of_load(alloc: u32, effective: u32) -> Self {
        match alloc {
            0 => Self::Idle,
            _ if alloc < effective => Self::Mixed,
            _ => Self::Allocated,
        }
    }
}

fn classify(base: Base, flags: Flags) -> NodeState {
    let withdrawn = Flags::DRAIN | Flags::FAIL | Flags::INVALID_REG | Flags::POWERING_DOWN;
    match base {
        _ if flags.contains(Flags::REBOOT_ISSUED) => NodeState::Offline,
        Base::Down => NodeState::Down,
        _ if flags.contains(Flags::NOT_RESPONDING) && !flags.intersects(IN_TRANSITION) => {
            NodeState::Down
        }
        _ if flags.intersects(withdrawn) => NodeState::Offline,
        Base::Idle if flags.contains(Flags::POWER_DOWN) => NodeState::Offline,
        Base::Other => NodeState::Offline,
        _ if flags.contains(Flags::MAINTENANCE) => NodeState::Maintenance,
        _ if flags.contains(Flags::RESERVED) => NodeState::Reserved,
        Base::Allocated => NodeState::Busy,
        Base::Mixed => NodeState::Running,
        Base::Idle => NodeState::Idle,
    }
}

fn is_unmodelled(word: &str) -> bool {
    !word.is_empty() && flag(word).is_none() && NODE_FLAGS.gap(word).is_some()
}

fn flag(word: &str) -> Option<Flags> {
    match word {
        "DRAINED" | "DRAINING" => Some(Flags::DRAIN),
        "FAILING" => Some(Flags::FAIL),
        "INVAL" => Some(Flags::INVALID_REG),
        "MAINT" => Some(Flags::MAINTENANCE),
        "NO_RESPOND" => Some(Flags::NOT_RESPONDING),
        "POWER" | "POWER_SAVE" => Some(Flags::POWERED_DOWN),
        // The word hides the base and covers both reboot flags, so assume the worse.
        "REBOOT" => Some(Flags::REBOOT_ISSUED),
        "RES" => Some(Flags::RESERVED),
        "PERFCTRS" => Some(Flags::empty()),
        _ => Flags::from_name(word),
    }
}

fn suffix(mark: char) -> Option<Flags> {
    Some(match mark {
        '*' => Flags::NOT_RESPONDING,
        '~' => Flags::POWERED_DOWN,
        '#' => Flags::POWERING_UP,
        '%' => Flags::POWERING_DOWN,
        '!' => Flags::POWER_DOWN,
        '$' => Flags::MAINTENANCE,
        '@' => Flags::REBOOT_REQUESTED,
        '^' => Flags::REBOOT_ISSUED,
        '-' => Flags::PLANNED,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::{NodeState::*, *};

    #[test]
    fn each_spelling_has_its_state() {
        let table: [(NodeState, &[&str]); 7] = [
            (
                Idle,
                &[
                    "IDLE",
                    "IDLE~",
                    "IDLE+CLOUD+POWER",
                    "IDLE+?",
                    "IDLE+NEW_FLAG",
                    "IDLE+BLOCKED",
                    "IDLE+POWER_UP",
                    "IDLE+EXTERNAL",
                    "COMPLETING",
                ],
            ),
            (
                Running,
                &[
                    "MIXED",
                    "MIXED-",
                    "MIXED+POWER_DOWN",
                    "MIXED+REBOOT_REQUESTED",
                    "MIXED#",
                    "MIXED+NOT_RESPONDING+POWERING_UP",
                ],
            ),
            (Busy, &["ALLOCATED", "ALLOCATED+", "ALLOCATED+COMPLETING", "ALLOCATED@"]),
            (Reserved, &["RESERVED", "MIXED+RESERVED"]),
            (Maintenance, &["MAINT", "ALLOCATED$", "IDLE+MAINTENANCE+RESERVED"]),
            (
                Offline,
                &[
                    "DOWN+REBOOT_ISSUED",
                    "REBOOT*",
                    "IDLE+DRAIN+MAINTENANCE",
                    "MIXED+FAIL",
                    "IDLE+INVALID_REG",
                    "IDLE%",
                    "IDLE+POWERING_DOWN+NOT_RESPONDING",
                    "IDLE+POWER_DOWN",
                    "RESERVED+DRAIN",
                    "DRAINED",
                    "UNKNOWN",
                    "FUTURE",
                    "INVALID",
                    "NEW_BASE+RESERVED",
                    "",
                    "CLOUD",
                    "NEW_BASE+IDLE",
                ],
            ),
            (
                Down,
                &[
                    "DOWN",
                    "ERROR",
                    "DOWN*+DRAIN",
                    "IDLE*",
                    "MAINT*",
                    "DOWN~",
                    "IDLE+POWERED_DOWN+NOT_RESPONDING",
                    "UNKNOWN*",
                    "MIXED+DRAIN+NOT_RESPONDING",
                ],
            ),
        ];
        for (state, spellings) in table {
            for &raw in spellings {
                assert_eq!(Status::parse(raw.into(), 0, 8).state, state, "{raw}");
            }
        }
    }

    #[test]
    fn a_flag_in_place_of_the_base_takes_it_from_the_load() {
        assert_eq!(Status::parse("COMPLETING".into(), 2, 8).state, Running);
        assert_eq!(Status::parse("COMPLETING".into(), 8, 8).state, Busy);
    }
}
