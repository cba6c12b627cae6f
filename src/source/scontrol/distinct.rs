//! Records by name, of which one that is repeated identically counts once.

use std::{collections::hash_map::Entry, hash::Hash};

use foldhash::HashMap;

use super::fields::Parsed;

pub struct Distinct<K, T> {
    /// `None` until the input has a record of this kind, or says that there are none.
    pub items: Option<Vec<T>>,
    /// Each one's position, and its line.
    seen: HashMap<K, (usize, usize)>,
}

impl<K, T> Default for Distinct<K, T> {
    fn default() -> Self {
        Self { items: None, seen: HashMap::default() }
    }
}

impl<K: Hash + Eq, T: PartialEq> Distinct<K, T> {
    pub fn expect(&mut self) {
        self.items.get_or_insert_default();
    }

    pub fn add(&mut self, key: K, item: T, line: usize) -> Parsed<()> {
        let items = self.items.get_or_insert_default();
        match self.seen.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert((items.len(), line));
                items.push(item);
                Ok(())
            }
            Entry::Occupied(entry) if items[entry.get().0] == item => Ok(()),
            Entry::Occupied(entry) => Err(format!(
                "it is repeated, and differs from the earlier one at line {}",
                entry.get().1
            )),
        }
    }
}
