//! The least, the middle and the most of some figures.

#[derive(Clone, Copy)]
pub struct Spread {
    pub least: u64,
    /// Of two in the middle, the lesser.
    pub median: u64,
    pub most: u64,
}

impl Spread {
    pub fn of(figures: impl Iterator<Item = u64>) -> Option<Self> {
        let mut sorted: Vec<u64> = figures.collect();
        sorted.sort_unstable();
        Some(Self {
            least: *sorted.first()?,
            median: sorted[(sorted.len() - 1) / 2],
            most: *sorted.last()?,
        })
    }
}
