//! The fair-share factor that a new job of an association gets, from 0 to 1.

use std::ops::RangeInclusive;

use crate::model::{Association, Config};

/// The least and the most that it can be. `ancestry` starts with the job's own association.
pub fn factor(config: &Config, ancestry: &[&Association]) -> RangeInclusive<f64> {
    let known = || {
        let own = ancestry.first()?;
        let margin = own.shares.map_or(Association::PRINTED_MARGIN, |shares| shares.margin);
        if is_fair_tree(config) {
            return own.fair_share.map(|factor| (factor - margin, factor + margin));
        }
        // Up to 25.05 the controller keeps no factor for the classic algorithm, so it is worked out
        // as in `priority_p_calc_fs_factor`.
        let shares = own.shares?;
        let usage = usage(config, ancestry)?;
        let damping = f64::from(config.priority_weights.fair_share_damping.max(1));
        let factor = |usage: f64, share: f64| match share > 0.0 {
            true => (-usage / share / damping).exp2(),
            false => 0.0,
        };
        let share = shares.of_cluster;
        Some((factor(usage + margin, share - margin), factor(usage - margin, share + margin)))
    };
    let (least, most) = known().unwrap_or((0.0, 1.0));
    least.max(0.0)..=most.min(1.0)
}

/// Whether shares and usage are compared among those with the same parent, level by level.
pub fn is_fair_tree(config: &Config) -> bool {
    !["DEPTH_OBLIVIOUS", "NO_FAIR_TREE"].iter().any(|flag| config.priority_flags.contains(flag))
}

/// The usage that the first association's share is held against: sshare's `EffectvUsage`.
pub fn usage(config: &Config, ancestry: &[&Association]) -> Option<f64> {
    let own = ancestry.first()?.shares?;
    if is_fair_tree(config) {
        // As in `_ft_set_assoc_usage_efctv`.
        let of_parent = || Some(own.usage / ancestry.get(1)?.shares?.usage.max(1.0));
        own.effective_usage.or_else(of_parent)
    } else if config.priority_flags.contains("DEPTH_OBLIVIOUS") {
        own.effective_usage
    } else {
        effective_usage(ancestry)
    }
}

/// Slurm works it out for a user only once they have a job (`_set_usage_efctv`).
fn effective_usage(ancestry: &[&Association]) -> Option<f64> {
    let (own, above) = ancestry.split_first()?;
    let shares = own.shares?;
    shares.effective_usage.or_else(|| {
        let root = above.last().filter(|top| top.parent.is_none())?.shares?;
        let usage = if root.usage > 0.0 { shares.usage / root.usage } else { 0.0 };
        let of_parent = if above.len() == 1 { usage } else { effective_usage(above)? };
        Some(usage + (of_parent - usage) * shares.of_siblings)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Shares;

    /// Down the tree the effective usage is 0.45, 0.3 and 0.275, which is 5.5 times the user's share.
    #[test]
    fn the_classic_factor_follows_from_usage_and_shares() {
        let entry = |parent, of_cluster, of_siblings, usage| Association {
            parent,
            shares: Some(Shares {
                of_cluster,
                of_siblings,
                usage,
                effective_usage: None,
                margin: 0.0,
            }),
            ..Association::default()
        };
        let tree = [
            entry(Some(3), 0.05, 0.5, 25.0),
            entry(Some(2), 0.1, 0.25, 25.0),
            entry(Some(1), 0.4, 0.4, 45.0),
            entry(None, 1.0, 1.0, 100.0),
        ];
        let ancestry = Vec::from_iter(&tree);
        let mut config =
            Config { priority_flags: ["NO_FAIR_TREE"].into_iter().collect(), ..Config::default() };
        assert!((factor(&config, &ancestry).start() - 0.022_097).abs() < 1e-6);
        config.priority_weights.fair_share_damping = 2;
        assert!((factor(&config, &ancestry).end() - 0.148_651).abs() < 1e-6);
        // The accounts above are private.
        assert_eq!(factor(&config, &ancestry[..1]), 0.0..=1.0);
    }
}
