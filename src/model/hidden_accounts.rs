//! Under `PrivateData=usage` the controller keeps back the accounts above a user's own association.
//! slurmdbd may still tell their limits, though not their use.

use foldhash::{HashMap, HashSet};

use super::{Accounting, Association, AssociationIndex, Quota, Text};

/// An account as slurmdbd has it.
pub struct RecordedAccount {
    pub name: Text,
    /// `None` for the root, and where the source does not tell.
    pub parent: Option<Text>,
    /// Those on the whole group. The controller has put the others into its users' associations.
    pub quotas: Vec<Quota>,
}

const ROOT: &str = "root";

/// Stands for the id of an account that is not known. Real ids start at 1.
pub const UNKNOWN_ASSOCIATION: u32 = 0;

impl Accounting {
    /// Whether some association's parent is missing.
    pub fn has_gaps(&self) -> bool {
        let ids: HashSet<u32> = self.associations.iter().map(|entry| entry.id).collect();
        self.associations.iter().filter_map(|entry| entry.parent).any(|id| !ids.contains(&id))
    }

    /// Adds the accounts that are missing, and hangs each association below its parent.
    pub fn add_hidden_accounts(&mut self, recorded: Vec<RecordedAccount>) {
        let accounts = self.associations.iter().filter(|entry| entry.user.is_none());
        let mut ids: HashMap<Text, u32> = accounts.map(|it| (it.account.clone(), it.id)).collect();
        let mut parents = HashMap::default();
        // Not every source tells the real ids, and nothing shows them.
        for (RecordedAccount { name, parent, quotas }, id) in
            recorded.into_iter().zip((0..u32::MAX).rev())
        {
            parents.extend(parent.map(|parent| (name.clone(), parent)));
            if *ids.entry(name.clone()).or_insert(id) == id {
                self.associations.push(Association {
                    parent: (&*name != ROOT).then_some(UNKNOWN_ASSOCIATION),
                    account: name,
                    is_use_hidden: true,
                    id,
                    quotas,
                    ..Association::default()
                });
            }
        }
        for entry in &mut self.associations {
            let parent = if entry.user.is_some() {
                Some(&entry.account)
            } else {
                parents.get(&entry.account)
            };
            entry.parent = parent.and_then(|name| ids.get(name)).copied().or(entry.parent);
        }
        self.index = AssociationIndex::default();
    }

    /// Whether `ancestry` has every limit of the accounts above its first association.
    pub fn has_every_limit(&self, ancestry: &[&Association]) -> bool {
        let is_whole = ancestry.last().is_none_or(|top| top.parent.is_none());
        // A table may list every account without saying which is above which.
        let are_others_unlimited = || {
            let is_other = |entry: &&Association| ancestry.iter().all(|own| own.id != entry.id);
            let hidden = self.associations.iter().filter(|entry| entry.is_use_hidden);
            self.account(ROOT).is_some_and(|root| root.is_use_hidden)
                && hidden.filter(|entry| !entry.quotas.is_empty()).find(is_other).is_none()
        };
        is_whole || are_others_unlimited()
    }
}
