//! Tells the real jobs of a live `scontrol show job` from those that a job's own text imitates.
//!
//! scontrol prints times in whatever format `SLURM_TIME_FORMAT` gives. cinfo ends that format
//! with a random word, the seal, which no user can know, so only a real record has a sealed
//! `SubmitTime`. The output is cut into parts at each line that starts as a job's record does.
//! An unsealed part is either the end of the job before it, or the start of a job whose name
//! imitates a record. squeue, which prints no free text, tells which of those ids is real.

use std::hash::{BuildHasher, RandomState};

use foldhash::{HashMap, HashSet};
use memchr::memmem;

use crate::source::scontrol::fields::user_and_uid;

pub const SQUEUE_FORMAT: &str = "%A|%U";

/// It is short, as old releases have room for only 31 characters in a time.
pub fn new_seal() -> String {
    format!("~{:010x}", RandomState::new().hash_one(()) >> 24)
}

pub struct SealedJobs {
    seal: String,
    /// The latest part, or once an unsealed one has come, every part from the one before that.
    held: Vec<Part>,
    /// The ids of sealed parts that follow sealed parts, and so cannot be imitations.
    certain: HashSet<u32>,
}

pub struct Part {
    pub text: String,
    pub line: usize,
    is_sealed: bool,
}

impl SealedJobs {
    pub fn new(seal: String) -> Self {
        Self { seal, held: Vec::new(), certain: HashSet::default() }
    }

    /// Takes the next part. Returns the one before it, if that is now known to be a whole record.
    pub fn take(&mut self, text: &str, line: usize) -> Option<Part> {
        let is_sealed = memmem::find(text.as_bytes(), self.seal.as_bytes()).is_some();
        if is_sealed && self.held.last().is_none_or(|part| part.is_sealed) {
            self.certain.extend(id(text));
        }
        let is_whole = is_sealed && matches!(self.held[..], [Part { is_sealed: true, .. }]);
        self.held.push(Part { text: text.to_owned(), line, is_sealed });
        is_whole.then(|| self.held.remove(0))
    }

    pub fn needs_listing(&self) -> bool {
        self.held.windows(2).any(|pair| !pair[0].is_sealed && pair[1].is_sealed)
            || (self.held.len() > 1 && self.lacks_seals())
    }

    /// A wrapper around scontrol may drop `SLURM_TIME_FORMAT`.
    fn lacks_seals(&self) -> bool {
        !self.held.iter().any(|part| part.is_sealed)
    }

    /// The remaining records, given squeue's `listing`, each with its line.
    /// The text is `None` for a job whose first line is still in doubt.
    pub fn finish(&self, listing: &str) -> Vec<(Option<String>, usize)> {
        let row = |line: &str| {
            let (id, uid) = line.trim().split_once('|')?;
            Some((id.parse().ok()?, uid.parse().ok()?))
        };
        let mut owners: HashMap<u32, u32> = listing.lines().filter_map(row).collect();
        owners.retain(|id, _| !self.certain.contains(id));
        let (parts, lacks_seals) = (&self.held, self.lacks_seals());
        // The part that each record starts with, and whether that is sure.
        let (mut starts, mut after_seal) = (Vec::new(), 0);
        for (index, part) in parts.iter().enumerate() {
            let listed = |at: usize| owners.get(&id(&parts[at].text)?);
            if part.is_sealed {
                let uid = owner(&part.text, &self.seal);
                let is_real = |&at: &usize| {
                    after_seal == index || (uid.is_some() && listed(at) == uid.as_ref())
                };
                let real = (after_seal..=index).rfind(is_real);
                real.and_then(|at| owners.remove(&id(&parts[at].text)?));
                starts.push((real.unwrap_or(index), real.is_some()));
                after_seal = index + 1;
            } else if lacks_seals && (owners.is_empty() || listed(index).is_some()) {
                starts.push((index, true));
            }
        }
        let ends = starts.iter().skip(1).map(|&(start, _)| start).chain([parts.len()]);
        let record = |(&(start, is_sure), end): (&(usize, bool), usize)| {
            let text = parts[start..end].iter().map(|part| &*part.text);
            (is_sure.then(|| text.collect()), parts[start].line)
        };
        starts.iter().zip(ends).map(record).collect()
    }
}

fn id(text: &str) -> Option<u32> {
    text.strip_prefix("JobId=")?.split(' ').next()?.parse().ok()
}

/// The real `UserId` is the last one before the seal.
fn owner(text: &str, seal: &str) -> Option<u32> {
    let (_, user) = text.split_once(seal)?.0.rsplit_once("\n   UserId=")?;
    user_and_uid(user.split(" GroupId=").next()?).1
}
