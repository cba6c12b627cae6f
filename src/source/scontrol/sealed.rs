//! The jobs of a live `scontrol show job`, told from any that a job's own text imitates.
//!
//! scontrol prints times in any format that it is given. Each run gives it one that ends in a
//! random seal, which no job can know, so a sealed `SubmitTime` marks each real record. That
//! leaves only the first line in doubt, where text that imitates one stands between two seals.
//! squeue, which prints no free text, then tells which of the ids is real.

use std::hash::{BuildHasher, RandomState};

use foldhash::{HashMap, HashSet};
use memchr::memmem::Finder;

use super::fields::user_and_uid;

pub const SQUEUE_FORMAT: &str = "%A|%U";

/// Old releases have room for 31 characters in a time.
pub fn new_seal() -> String {
    format!("~{:010x}", RandomState::new().hash_one(()) >> 24)
}

pub struct SealedJobs {
    seal: String,
    /// A sealed record whose first line is certain, if nothing in doubt follows it, with its line.
    latest: Option<(String, usize)>,
    /// Runs of seeming records, each from before a doubt to after it.
    tangles: Vec<Vec<Part>>,
    is_tangled: bool,
    /// The ids whose first line is certain.
    certain: HashSet<u32>,
}

/// From one line that starts as a job's does to the next.
struct Part {
    text: String,
    line: usize,
    is_sealed: bool,
}

impl SealedJobs {
    pub fn new(seal: String) -> Self {
        Self {
            seal,
            latest: None,
            tangles: Vec::new(),
            is_tangled: false,
            certain: HashSet::default(),
        }
    }

    /// Takes more of the output, which starts as a record does. Hands over those that are certain.
    pub fn take(&mut self, text: &str, mut line: usize, mut hand_over: impl FnMut(&str, usize)) {
        let (boundary, seal) = (Finder::new("\n\nJobId="), Finder::new(&self.seal));
        let ends = boundary.find_iter(text.as_bytes()).map(|blank| blank + 2).chain([text.len()]);
        let mut start = 0;
        for end in ends {
            let text = &text[start..end];
            let is_sealed = seal.find(text.as_bytes()).is_some();
            let tangle = self.tangles.last_mut().filter(|_| self.is_tangled);
            match tangle {
                Some(tangle) if !is_sealed || tangle.last().is_some_and(|part| !part.is_sealed) => {
                    tangle.push(Part { text: text.to_owned(), line, is_sealed });
                }
                _ if is_sealed => {
                    self.is_tangled = false;
                    self.certain.extend(id(text));
                    if let Some((text, line)) = self.latest.replace((text.to_owned(), line)) {
                        hand_over(&text, line);
                    }
                }
                _ => {
                    let before =
                        self.latest.take().map(|(text, line)| Part { text, line, is_sealed: true });
                    let part = Part { text: text.to_owned(), line, is_sealed };
                    self.tangles.push(before.into_iter().chain([part]).collect());
                    self.is_tangled = true;
                }
            }
            line += memchr::memchr_iter(b'\n', text.as_bytes()).count();
            start = end;
        }
    }

    /// All the output, if it has no seal: there are no jobs, or a wrapper has reset the format.
    pub fn unsealed(&self) -> Option<String> {
        let parts = || self.tangles.iter().flatten();
        let has_seal = self.latest.is_some() || parts().any(|part| part.is_sealed);
        (!has_seal && !self.tangles.is_empty())
            .then(|| parts().map(|part| part.text.as_str()).collect())
    }

    pub fn needs_listing(&self) -> bool {
        let mut pairs = self.tangles.iter().flat_map(|tangle| tangle.windows(2));
        pairs.any(|pair| !pair[0].is_sealed && pair[1].is_sealed)
    }

    /// Hands over the rest, given squeue's `listing`. Returns the lines of jobs still in doubt.
    pub fn finish(self, listing: &str, mut hand_over: impl FnMut(&str, usize)) -> Vec<usize> {
        let row = |line: &str| {
            let (id, uid) = line.trim().split_once('|')?;
            Some((id.parse().ok()?, uid.parse().ok()?))
        };
        let mut owners: HashMap<u32, u32> = listing.lines().filter_map(row).collect();
        owners.retain(|id, _| !self.certain.contains(id));
        let mut doubtful = Vec::new();
        for tangle in &self.tangles {
            // The part that each record starts with, and whether that is known to be so.
            let (mut starts, mut after_seal) = (Vec::new(), 0);
            for (index, part) in tangle.iter().enumerate().filter(|(_, part)| part.is_sealed) {
                let uid = owner(&part.text, &self.seal);
                let is_real = |&at: &usize| {
                    let listed = id(&tangle[at].text).and_then(|id| owners.get(&id));
                    after_seal == index || (listed.is_some() && listed == uid.as_ref())
                };
                let real = (after_seal..=index).rfind(is_real);
                real.and_then(|at| owners.remove(&id(&tangle[at].text)?));
                starts.push((real.unwrap_or(index), real.is_some()));
                after_seal = index + 1;
            }
            let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([tangle.len()]);
            for (&(start, is_known), end) in starts.iter().zip(ends) {
                let text: String = tangle[start..end].iter().map(|part| &*part.text).collect();
                if is_known {
                    hand_over(&text, tangle[start].line)
                } else {
                    doubtful.push(tangle[start].line)
                }
            }
        }
        if let Some((text, line)) = &self.latest {
            hand_over(text, *line);
        }
        doubtful
    }
}

fn id(text: &str) -> Option<u32> {
    text.strip_prefix("JobId=")?.split(' ').next()?.parse().ok()
}

fn owner(text: &str, seal: &str) -> Option<u32> {
    let (_, user) = text.split_once(seal)?.0.rsplit_once("\n   UserId=")?;
    user_and_uid(user.split(" GroupId=").next()?).1
}
