//! sbatch refuses a feature that no node has, even as one choice of several or as a preference.

use foldhash::HashSet;

use super::Case;
use crate::scheduler::obstacle::{Cause, Obstacle};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let (cluster, request) = (case.candidate.cluster, case.candidate.request);
    let named =
        request.constraint.iter().chain(&request.prefer).flat_map(|wanted| wanted.features());
    let named: Vec<&str> = named.collect();
    if named.is_empty() {
        return Vec::new();
    }
    let lists: HashSet<_> = cluster.nodes.iter().map(|node| &node.available_features).collect();
    let unknown = named.into_iter().filter(|name| !lists.iter().any(|list| list.contains(name)));
    unknown.map(|name| Obstacle::permanent(Cause::UnknownFeature(name.to_owned()))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::assert_rule;

    #[test]
    #[rustfmt::skip]
    fn every_named_feature_must_exist() {
        assert_rule(check, &[
            ("node a AvailableFeatures=ib", |job| job.constraint = "ib".parse().ok(), ""),
            ("node a AvailableFeatures=ib",
             |job| job.constraint = "ib|opa".parse().ok(), "never UnknownFeature"),
            ("", |job| job.prefer = "opa".parse().ok(), "never UnknownFeature"),
        ]);
    }
}
