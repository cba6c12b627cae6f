//! Finds an association without a walk over all: one user may have thousands.

use std::sync::OnceLock;

use foldhash::HashMap;

/// Positions in the list of associations. Names are in lower case, as Slurm ignores their case.
#[derive(Clone, Debug, Default)]
pub struct Positions {
    pub by_id: HashMap<u32, usize>,
    /// By user and account. An account's own association has the empty name as its user.
    pub by_names: HashMap<(String, String), Vec<usize>>,
    pub by_user: HashMap<String, Vec<usize>>,
}

/// Built at the first search, after which the list must not change.
#[derive(Clone, Debug, Default)]
pub struct AssociationIndex(pub(super) OnceLock<Positions>);

/// It tells nothing that the list does not.
impl PartialEq for AssociationIndex {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Positions {
    /// Takes each association's id, user and account.
    pub fn of<'a>(all: impl Iterator<Item = (u32, &'a str, &'a str)>) -> Self {
        let mut positions = Self::default();
        for (position, (id, user, account)) in all.enumerate() {
            let (user, account) = (user.to_ascii_lowercase(), account.to_ascii_lowercase());
            positions.by_id.entry(id).or_insert(position);
            positions.by_user.entry(user.clone()).or_default().push(position);
            positions.by_names.entry((user, account)).or_default().push(position);
        }
        positions
    }
}
