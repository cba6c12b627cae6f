//! What an account's running jobs hold can be summed from the queue, even where its use is private.

use foldhash::HashMap;

use super::{Association, Cluster, Job, Measure, NodeIndex, Usage, tres};

impl Cluster {
    /// The use of an account that the controller keeps back, if the jobs tell this measure of it.
    pub fn counted_use(&self, account: &Association, measure: &Measure) -> Option<&Usage> {
        is_countable(measure).then_some(())?;
        self.index.hidden_use.get_or_init(|| self.count_use()).as_ref()?.get(&account.id)
    }

    /// By the id of each hidden account. `None` unless every running job is seen, and can be traced
    /// to the root of the accounts.
    fn count_use(&self) -> Option<HashMap<u32, Usage>> {
        let (accounting, jobs) = (self.accounting.loaded()?, self.all_jobs()?);
        let mut nodes = self.nodes.loaded()?.iter().zip((0..).map(NodeIndex));
        if nodes.any(|(node, index)| node.cpus_alloc > 0 && self.jobs_on(index).is_empty()) {
            return None;
        }
        let hidden = accounting.associations.iter().filter(|it| it.is_use_hidden);
        let mut used = HashMap::from_iter(hidden.map(|account| {
            let measures = account.quotas.iter().map(|quota| &quota.measure);
            let none = measures.filter(|it| is_countable(it)).map(|it| (it.clone(), 0));
            (account.id, Usage(none.collect()))
        }));
        for job in jobs.iter().filter(|job| job.state.holds_nodes()) {
            let ancestry = accounting.ancestry(accounting.account(job.account.as_ref()?)?);
            if ancestry.last()?.parent.is_some() {
                return None;
            }
            for account in ancestry {
                for (measure, sum) in used.get_mut(&account.id).into_iter().flat_map(|it| &mut it.0)
                {
                    *sum = sum.saturating_add(held(job, measure)?);
                }
            }
        }
        Some(used)
    }
}

/// Jobs that share a node count it once, and minutes depend on what has been spent.
fn is_countable(measure: &Measure) -> bool {
    match measure {
        Measure::Tres(name) => &**name != "node",
        _ => *measure == Measure::RunningJobs,
    }
}

fn held(job: &Job, measure: &Measure) -> Option<u64> {
    let Measure::Tres(name) = measure else { return Some(1) };
    Some(tres::amount(job.tres.as_deref()?, name).unwrap_or(0))
}
