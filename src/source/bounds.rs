//! The limits on saved input, which bound the time and memory of any view.

/// About five times the text of 100,000 nodes.
pub const MAX_INPUT_MIB: u64 = 512;

/// In one file. It bounds the memory that very short records could take.
pub const MAX_RECORDS: usize = 4_000_000;

const MAX_HOSTLIST_NAMES: u64 = 50_000_000;
const MAX_RESERVED_NAMES: u64 = 5_000_000;

/// Takes the number of names in all the hostlists of one input, and in its reservations' alone.
pub fn check_hostlists(all: u64, reserved: u64) -> Result<(), String> {
    let (lists, limit) = if all > MAX_HOSTLIST_NAMES {
        ("hostlists", MAX_HOSTLIST_NAMES)
    } else if reserved > MAX_RESERVED_NAMES {
        ("reservations", MAX_RESERVED_NAMES)
    } else {
        return Ok(());
    };
    Err(format!("the {lists} so far expand to more than the limit of {limit} names"))
}
