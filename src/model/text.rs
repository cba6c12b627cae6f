//! Strings that thousands of records share.

use std::sync::Arc;

use foldhash::HashSet;

pub type Text = Arc<str>;

/// Hands out one copy of each distinct string.
#[derive(Default)]
pub struct Interner(HashSet<Text>);

impl Interner {
    pub fn share(&mut self, text: &str) -> Text {
        if let Some(shared) = self.0.get(text) {
            return shared.clone();
        }
        let shared = Text::from(text);
        self.0.insert(shared.clone());
        shared
    }
}

/// Names joined by commas, as Slurm keeps features, partitions and accounts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NameList(Option<Text>);

impl NameList {
    pub fn as_str(&self) -> &str {
        self.0.as_deref().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.as_str().split(',').filter(|name| !name.is_empty())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.iter().any(|listed| listed == name)
    }

    pub fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }
}

impl From<Option<Text>> for NameList {
    fn from(joined: Option<Text>) -> Self {
        Self(joined)
    }
}

impl<'a> FromIterator<&'a str> for NameList {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let joined = names.into_iter().collect::<Vec<_>>().join(",");
        Self((!joined.is_empty()).then(|| joined.into()))
    }
}
