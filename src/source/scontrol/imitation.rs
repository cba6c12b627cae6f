//! Tells what seem to be records, but are a job's own text.
//!
//! scontrol prints a job's name, command line, comment and paths raw, and keys of its own after
//! them: `UserId` after the name, `WorkDir` after the command, and a batch job's `StdOut` last.
//! What stands between a job and a key that it still awaits is that job's text.

use foldhash::HashMap;
use memchr::memmem;

use super::kind::Kind;

/// What is known of each seeming record, in order.
pub struct Candidate<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub is_job: bool,
    pub has_free_text: bool,
    /// A prompt follows it, so the next is from another command.
    pub ends_output: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Awaited {
    UserId,
    WorkDir,
    StdOut,
}

impl Awaited {
    const ALL: [Self; 3] = [Self::UserId, Self::WorkDir, Self::StdOut];

    fn key(self) -> &'static str {
        match self {
            Self::UserId => "UserId=",
            Self::WorkDir => "WorkDir=",
            Self::StdOut => "StdOut=",
        }
    }
}

/// Where `key` starts a word.
fn places<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = usize> {
    let found = memmem::find_iter(text.as_bytes(), key);
    found.filter(|&at| text[..at].ends_with(char::is_whitespace))
}

fn holds(text: &str, key: &str) -> bool {
    places(text, key).next().is_some()
}

fn is_batch(text: &str) -> bool {
    places(text, "BatchFlag=").next().is_some_and(|at| !text[at..].starts_with("BatchFlag=0"))
}

impl Candidate<'_> {
    /// Whether a job that is whole as far as it goes has this key.
    fn calls_for(&self, awaited: Awaited) -> bool {
        self.is_job
            && match awaited {
                Awaited::UserId => true,
                Awaited::WorkDir => holds(self.text, "Command="),
                Awaited::StdOut => is_batch(self.text) && holds(self.text, "Command="),
            }
    }

    fn awaits(&self) -> Option<Awaited> {
        let lacks =
            |awaited: &Awaited| !holds(self.text, awaited.key()) && self.calls_for(*awaited);
        Awaited::ALL.into_iter().filter(|_| self.is_job).find(lacks)
    }
}

/// For each candidate, the first from there on, before any prompt, that gives one awaited key.
struct Givers {
    /// Beyond what it needs itself.
    spare: Vec<Option<usize>>,
    any: Vec<Option<usize>>,
}

impl Givers {
    fn new(candidates: &[Candidate], awaited: Awaited) -> Self {
        let nobody = vec![None; candidates.len() + 1];
        let (mut spare, mut any) = (nobody.clone(), nobody);
        for (index, candidate) in candidates.iter().enumerate().rev() {
            let count = places(candidate.text, awaited.key()).count();
            let has_spare = count > usize::from(candidate.calls_for(awaited));
            spare[index] = if has_spare { Some(index) } else { spare[index + 1] };
            any[index] = if count > 0 { Some(index) } else { any[index + 1] };
            // A script may hold what looks like a prompt, but a spare key is proof enough.
            if index > 0 && candidates[index - 1].ends_output {
                any[index] = None;
            }
        }
        Self { spare, any }
    }
}

/// For each candidate, the job whose text it is taken to be.
pub fn owners(candidates: &[Candidate]) -> Vec<Option<usize>> {
    let mut owners = vec![None; candidates.len()];
    let mut givers: [Option<Givers>; 3] = Default::default();
    let (mut index, mut latest_job) = (0, None);
    while let Some(candidate) = candidates.get(index) {
        let mut last = index;
        if candidate.is_job {
            latest_job = Some(index);
            let (mut awaited, mut batch) = (candidate.awaits(), None);
            while let Some(key) = awaited {
                let givers =
                    givers[key as usize].get_or_insert_with(|| Givers::new(candidates, key));
                let Some(giver) = givers.spare[last + 1].or(givers.any[last + 1]) else {
                    break;
                };
                let text = candidates[giver].text;
                let body = if key == Awaited::UserId { text } else { candidate.text };
                let batch = *batch.get_or_insert_with(|| is_batch(body));
                (last, awaited) = (giver, still_awaited(text, key, batch));
            }
            owners[index + 1..=last].fill(Some(index));
        } else if let Some(job) = latest_job
            && ["StdIn=", "StdOut="].iter().all(|key| holds(candidate.text, key))
        {
            // The job's text has imitated its closing keys, and these are the real ones.
            let unowned =
                owners[job + 1..=index].iter_mut().rev().take_while(|owner| owner.is_none());
            unowned.for_each(|owner| *owner = Some(job));
        }
        index = last + 1;
    }
    disown_strangers(candidates, &mut owners);
    owners
}

/// What a job awaits after `text`, whose last `given` key is the job's own.
fn still_awaited(text: &str, given: Awaited, is_batch: bool) -> Option<Awaited> {
    let rest = &text[places(text, given.key()).last()?..];
    match given {
        Awaited::UserId if !holds(rest, "Command=") => None,
        Awaited::UserId if !holds(rest, "WorkDir=") => Some(Awaited::WorkDir),
        Awaited::StdOut => None,
        _ => (is_batch && !holds(rest, "StdOut=")).then_some(Awaited::StdOut),
    }
}

/// No key follows a job's last path. So a record in the midst of the jobs is a job's text too, if
/// most of its kind stand elsewhere.
fn disown_strangers(candidates: &[Candidate], owners: &mut [Option<usize>]) {
    let mut amid: Vec<(usize, usize)> = Vec::new();
    let (mut since_job, mut job) = (Vec::new(), None);
    let mut lead_elsewhere: HashMap<Kind, isize> = HashMap::default();
    for (index, candidate) in candidates.iter().enumerate().filter(|&(at, _)| owners[at].is_none())
    {
        if candidate.is_job {
            amid.append(&mut since_job);
            job = candidate.has_free_text.then_some(index);
        } else {
            *lead_elsewhere.entry(candidate.kind).or_default() += 1;
            since_job.extend(job.map(|job| (index, job)));
        }
        if candidate.ends_output {
            since_job.clear();
            job = None;
        }
    }
    for &(index, _) in &amid {
        *lead_elsewhere.entry(candidates[index].kind).or_default() -= 2;
    }
    for (index, job) in amid {
        if lead_elsewhere[&candidates[index].kind] >= 0 {
            owners[index] = Some(job);
        }
    }
}
