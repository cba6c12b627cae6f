//! Whether a kind of record is at hand, and if not, why.

/// The records of one kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Records<T> {
    Loaded(T),
    /// The view has no need of them.
    #[default]
    NotAsked,
    /// The saved input does not hold them.
    Absent,
    /// The controller keeps them from this user (`PrivateData`).
    Refused,
}

impl<T> Records<T> {
    /// For a live read, which lacks only what it did not ask for.
    #[cfg(libslurm)]
    pub fn if_asked(records: Option<T>) -> Self {
        records.map_or(Self::NotAsked, Self::Loaded)
    }

    /// For an input that may lack what was asked for.
    pub fn if_found(records: Option<T>, is_asked: bool) -> Self {
        let missing = if is_asked { Self::Absent } else { Self::NotAsked };
        records.map_or(missing, Self::Loaded)
    }

    pub fn loaded(&self) -> Option<&T> {
        match self {
            Self::Loaded(records) => Some(records),
            _ => None,
        }
    }

    pub fn loaded_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Loaded(records) => Some(records),
            _ => None,
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded().is_some()
    }

    /// Takes the outcome of a later read, if the first did not ask.
    pub fn fill(&mut self, later: Self) {
        if matches!(self, Self::NotAsked) {
            *self = later;
        }
    }
}

impl<T> Records<Vec<T>> {
    /// Searches what is at hand. To list or count them, or to say that there are none, a caller
    /// must get past [`Self::loaded`].
    pub fn iter(&self) -> impl Iterator<Item = &T> + Clone {
        self.loaded().into_iter().flatten()
    }
}
