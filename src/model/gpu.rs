//! How many GPUs a node has, and how many of them are taken.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    Text,
    gres::{self, Entry},
    tres,
};

/// The type of a GPU that has none.
pub const UNTYPED: &str = "gpu";

/// A node's GPUs of one type.
#[derive(Clone, Debug, PartialEq)]
pub struct Gpu {
    pub kind: Text,
    pub total: u32,
    /// Given out whole or carrying shares; `None` when the record does not tell.
    pub used: Option<u32>,
}

impl Gpu {
    pub fn unallocated(&self) -> Option<u32> {
        Some(self.total - self.used?)
    }

    fn is(&self, kind: Option<&str>) -> bool {
        self.kind.eq_ignore_ascii_case(kind.unwrap_or(UNTYPED))
    }
}

/// What a node record says besides `GresUsed`.
pub struct Allocation<'a> {
    /// No CPU and no memory is allocated.
    pub is_empty: bool,
    pub configured_tres: Option<&'a str>,
    pub allocated_tres: Option<&'a str>,
}

/// Counts GPUs, reading each distinct pair of `Gres` and `GresUsed` once.
#[derive(Default)]
pub struct Counter(HashMap<(Text, Option<Text>), Arc<[Gpu]>>);

impl Counter {
    pub fn count(
        &mut self,
        gres: Option<&Text>,
        gres_used: Option<&Text>,
        allocation: &Allocation,
    ) -> Arc<[Gpu]> {
        let Some(gres) = gres else {
            return Arc::default();
        };
        let gpus = self
            .0
            .entry((gres.clone(), gres_used.cloned()))
            .or_insert_with(|| from_gres(gres, gres_used.map_or("", |used| used)).into());
        if gpus.iter().all(|gpu| gpu.used.is_some()) {
            return gpus.clone();
        }
        let told = |text: &Text| gres::entries(text).any(|entry| entry.is_gpu());
        if gres_used.is_some_and(told) {
            return gpus.clone();
        }
        let mut gpus = gpus.to_vec();
        count_from_tres(&mut gpus, gres, allocation);
        gpus.into()
    }
}

fn from_gres(gres: &str, gres_used: &str) -> Vec<Gpu> {
    let mut gpus: Vec<Gpu> = Vec::new();
    for entry in gres::entries(gres).filter(|entry| entry.is_gpu() && entry.count > 0) {
        match gpus.iter_mut().find(|gpu| gpu.is(entry.kind)) {
            Some(gpu) => gpu.total = gpu.total.saturating_add(narrow(entry.count)),
            None => gpus.push(Gpu {
                kind: entry.kind.unwrap_or(UNTYPED).into(),
                total: narrow(entry.count),
                used: None,
            }),
        }
    }
    if gres::entries(gres_used).any(|entry| entry.is_gpu()) {
        gpus.iter_mut().for_each(|gpu| gpu.used = Some(0));
        for entry in gres::entries(gres_used) {
            if entry.is_gpu() {
                take(&mut gpus, entry.kind, Some(narrow(entry.count)));
            } else if gres::is_gpu_share(entry.name) {
                take(&mut gpus, entry.kind, gpus_carrying(&entry));
            }
        }
    }
    gpus
}

/// The number of GPUs behind a used `shard` or `mps` entry.
fn gpus_carrying(shares: &Entry) -> Option<u32> {
    match shares.note {
        _ if shares.count == 0 => Some(0),
        // To 23.02 the count is already one of GPUs.
        Some(note) if note.starts_with("IDX:") => Some(narrow(shares.count)),
        _ => {
            let busy = shares.shares_by_device()?.iter().filter(|&&(used, _)| used > 0).count();
            // Pairs that deny the count do not say where the shares are.
            (busy > 0).then(|| narrow(busy as u64))
        }
    }
}

/// Marks `count` GPUs (`None`: at least one) of type `kind` as used.
fn take(gpus: &mut [Gpu], kind: Option<&str>, count: Option<u32>) {
    match gpus.iter().position(|gpu| gpu.is(kind)) {
        Some(index) => spread(std::iter::once(&mut gpus[index]), count),
        None => spread(gpus.iter_mut(), count),
    }
}

/// Adds `count` used GPUs to `gpus`, which become unknown unless there is one way to do so.
fn spread<'a>(gpus: impl Iterator<Item = &'a mut Gpu>, count: Option<u32>) {
    let gpus: Vec<&mut Gpu> = gpus.filter(|gpu| gpu.unallocated() != Some(0)).collect();
    let room: Option<u64> = gpus.iter().map(|gpu| gpu.unallocated().map(u64::from)).sum();
    let fills = room.is_some_and(|room| u64::from(count.unwrap_or(1)) >= room);
    let alone = gpus.len() == 1;
    for gpu in gpus {
        gpu.used = match count {
            Some(0) => gpu.used,
            _ if fills => Some(gpu.total),
            Some(count) if alone => gpu.used.map(|used| used + count),
            _ => None,
        };
    }
}

fn count_from_tres(gpus: &mut [Gpu], gres: &str, allocation: &Allocation) {
    if allocation.is_empty && allocation.allocated_tres.is_none_or(str::is_empty) {
        return gpus.iter_mut().for_each(|gpu| gpu.used = Some(0));
    }
    let Some(allocated) = allocation.allocated_tres.filter(|tres| !tres.is_empty()) else {
        return;
    };
    // Zero counts are left out of AllocTRES, so CfgTRES says what is tracked.
    let tracked = |name: &str, kind: Option<&str>| {
        let find = |tres| {
            tres::generic(tres).find(|entry| {
                entry.name == name
                    && entry.kind.map(str::to_lowercase) == kind.map(str::to_lowercase)
            })
        };
        let configured = allocation.configured_tres.and_then(find).map(|_| 0);
        find(allocated).map(|entry| narrow(entry.count)).or(configured)
    };

    let mut rest = tracked("gpu", None);
    let mut untracked = Vec::new();
    for gpu in gpus.iter_mut() {
        match tracked("gpu", Some(&gpu.kind)) {
            Some(used) => {
                gpu.used = Some(used.min(gpu.total));
                rest = rest.map(|rest| rest.saturating_sub(used));
            }
            None => untracked.push(gpu),
        }
    }
    match rest {
        // Jobs that asked for any type are not always counted under the type they got.
        Some(_) if untracked.is_empty() => spread(gpus.iter_mut(), rest),
        Some(_) => {
            untracked.iter_mut().for_each(|gpu| gpu.used = Some(0));
            spread(untracked.into_iter(), rest);
        }
        None => {}
    }

    // TRES counts shares, not the GPUs that carry them.
    for shares in gres::entries(gres).filter(|entry| gres::is_gpu_share(entry.name)) {
        match tracked(shares.name, shares.kind).or(tracked(shares.name, None)) {
            Some(0) => {}
            Some(1) if gpus.len() == 1 => take(gpus, shares.kind, Some(1)),
            Some(_) if gpus.len() == 1 => take(gpus, shares.kind, None),
            _ => {
                let sharable =
                    gpus.iter_mut().filter(|gpu| shares.kind.is_none() || gpu.is(shares.kind));
                let open = sharable.filter(|gpu| gpu.unallocated() != Some(0));
                open.for_each(|gpu| gpu.used = None);
            }
        }
    }
}

fn narrow(count: u64) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The used count of each type on a node that runs jobs, with `?` for unknown.
    fn used(gres: &str, gres_used: Option<&str>, configured: &str, allocated: &str) -> String {
        let allocation = Allocation {
            is_empty: false,
            configured_tres: Some(configured),
            allocated_tres: Some(allocated),
        };
        let gres_used = gres_used.map(Text::from);
        let gpus = Counter::default().count(Some(&gres.into()), gres_used.as_ref(), &allocation);
        let show = |gpu: &Gpu| gpu.used.map_or("?".into(), |used| used.to_string());
        gpus.iter().map(show).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn gres_used_in_each_releases_spelling() {
        for (gres, gres_used, expected) in [
            ("gpu:4", "gpu:3,shard:0", "3"),
            ("gpu:4(S:0-1)", "gpu:(null):2(IDX:0-1),shard:0,mps:0", "2"),
            ("gpu:a:2(S:0),gpu:a:2(S:1)", "gpu:a:3(IDX:0,2-3)", "3"),
            ("gpu:a:4,shard:a:16", "gpu:a:1(IDX:0),shard:a:2(IDX:1-2)", "3"),
            ("gpu:a:4,shard:a:16", "gpu:a:1(IDX:0),shard:a:5(0/4,3/4,2/4,0/4)", "3"),
            ("gpu:a:4,shard:a:16", "gpu:a:1(IDX:0),shard:a:5(-/4,3/4,2/4,0/4)", "3"),
            ("gpu:a:2,mps:200", "gpu:a:0(IDX:N/A),mps:(null):50(50/100,0/100)", "1"),
            ("gpu:4,shard:16", "gpu:4,shard:(null):2(IDX:1-2),mps:0", "4"),
            ("gpu:a:4,shard:16", "gpu:a:1,shard:5", "?"),
            ("gpu:a:1,shard:16", "gpu:a:0,shard:5", "1"),
            ("gpu:a:2,gpu:b:2,shard:8", "gpu:a:0,gpu:b:0,shard:1(1/2,0/2,0/2,0/2)", "? ?"),
            ("gpu:a:2,gpu:b:2", "gpu:1", "? ?"),
            ("gpu:a:2,gpu:b:2", "gpu:4", "2 2"),
            ("gpu:2", "gpu:a:1(IDX:0)", "1"),
            ("gpu:1g.5gb:7,gpu:3g.20gb:2", "gpu:3g.20gb:1(IDX:7),gpu:1g.5gb:2(IDX:0-1)", "2 1"),
            ("gpu:2,gpumem:80G,gpu_x:4", "gpumem:40,gpu_x:4,gpu:1", "1"),
            ("gpumem:80G", "gpu:0,gpumem:40", ""),
        ] {
            assert_eq!(used(gres, Some(gres_used), "", "cpu=1"), expected, "{gres_used}");
        }
    }

    #[test]
    fn tres_counts_only_where_it_tracks_gpus() {
        let two = "gpu:a:2,gpu:b:2";
        let shared = "gpu:a:4,shard:a:16";
        for (gres, configured, allocated, expected) in [
            ("gpu:a:4", "cpu=8", "cpu=1", "?"),
            ("gpu:a:4", "gres/gpumem=8", "cpu=1,gres/gpumem=1", "?"),
            ("gpu:a:4", "gres/gpu=4", "cpu=1", "0"),
            ("gpu:a:4", "gres/gpu=4", "", "?"),
            ("gpu:A:4", "gres/gpu:a=4", "cpu=1,gres/gpu:a=3", "3"),
            ("gpu:a:4", "gres/gpu=4,gres/gpu:a=4", "gres/gpu=2,gres/gpu:a=2", "2"),
            ("gpu:a:4", "gres/gpu=4,gres/gpu:a=4", "gres/gpu=2", "2"),
            (two, "gres/gpu=4", "gres/gpu=1", "? ?"),
            (two, "gres/gpu=4", "gres/gpu=4", "2 2"),
            (two, "gres/gpu=4,gres/gpu:a=2", "gres/gpu=3,gres/gpu:a=2", "2 1"),
            (two, "gres/gpu:a=2", "cpu=1", "0 ?"),
            (shared, "gres/gpu=4", "gres/gpu=1", "?"),
            (shared, "gres/gpu=4", "gres/gpu=4", "4"),
            (shared, "gres/gpu=4,gres/shard=16", "gres/gpu=1", "1"),
            (shared, "gres/gpu=4,gres/shard=16", "gres/gpu=1,gres/shard=5", "?"),
        ] {
            assert_eq!(used(gres, None, configured, allocated), expected, "{gres} {allocated}");
        }
    }
}
