//! Seeded choices.

/// SplitMix64, so that a seed means the same choices whatever the versions of crates.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % bound
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    /// One of the words. Repeat a word to make it likelier; `-` stands for the empty one.
    pub fn pick<'a>(&mut self, words: &'a str) -> &'a str {
        let words: Vec<_> = words.split_whitespace().collect();
        Some(words[self.below(words.len())]).filter(|&word| word != "-").unwrap_or_default()
    }

    /// With a chance of `percent`, one of the words.
    pub fn sometimes(&mut self, percent: usize, words: &str) -> Option<String> {
        self.chance(percent).then(|| self.pick(words).to_owned())
    }

    /// With a chance of `percent`, `KEY=VALUE` for one of `keys` and one of `values`.
    pub fn setting(&mut self, percent: usize, keys: &str, values: &str) -> Option<String> {
        self.chance(percent).then(|| format!("{}={}", self.pick(keys), self.pick(values)))
    }
}
