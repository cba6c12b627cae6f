//! A site's `job_submit` and `cli_filter` plugins may refuse any new job, or change it.

use super::{Case, accounting_limits, partition_access, time_limit};
use crate::{
    model::{EnforcePartLimits, Text},
    scheduler::{
        obstacle::{Cause, Doubt, Effect, Obstacle, QuotaBreach, QuotaLevel},
        placement::candidate::Candidate,
        policy::{membership::Membership, plugin_qos},
    },
};

pub fn check(case: &Case) -> Vec<Obstacle> {
    let Candidate { cluster, submitter, request, partition, .. } = case.candidate;
    if !request.meets_submit_plugin(cluster) {
        return Vec::new();
    }
    // The case is under the first.
    let others = plugin_qos::possible(cluster, submitter, request, partition).into_iter().skip(1);
    let doubts = others.filter_map(|name| {
        let cause = Box::new(holds_under(case, &name)?);
        Some(Doubt::UnderOtherQos { name, cause })
    });
    [Doubt::SubmitPlugin].into_iter().chain(doubts).map(Obstacle::doubt).collect()
}

/// What would leave the job waiting under this QOS, though Slurm's test accepts it.
fn holds_under(case: &Case, qos: &str) -> Option<Cause> {
    let Candidate { cluster, config, submitter, request, partition, reservation, .. } =
        *case.candidate;
    let other = Candidate::new(cluster, submitter, request, partition, Some(qos), reservation);
    let (account, asked) = (request.account.as_deref(), request.qos.first().map(String::as_str));
    let own = Membership::new(cluster, submitter, Some(partition), account, asked).qos_name;
    let is_own = own.is_some_and(|own| own.eq_ignore_ascii_case(qos));
    // A plugin would not choose a QOS under which the job can never run, but it may leave one be.
    let holds = |obstacle: &Obstacle| match (&obstacle.cause, obstacle.effect) {
        (Cause::Quota(_), Effect::Permanent) => is_own && !other.is_denied_on_limit(),
        (_, Effect::Permanent) => is_own && config.partition_limits == EnforcePartLimits::No,
        (cause, _) => matches!(cause, Cause::Quota(_)),
    };
    let case = Case::new(&other, case.queue);
    let rules = [partition_access::check, time_limit::check, accounting_limits::check];
    rules.iter().flat_map(|rule| rule(&case)).find(holds).map(|obstacle| obstacle.cause)
}

/// Plugins commonly fill in or rename what sbatch would refuse as it stands. And where nothing
/// points to one QOS, the limits of the case's own prove nothing.
pub fn allow_for(case: &Case, obstacles: &mut [Obstacle]) {
    let Candidate { cluster, submitter, request, partition, .. } = case.candidate;
    if !request.meets_submit_plugin(cluster) {
        return;
    }
    let is_guess = |name: &Text| {
        !cluster.qos_of_jobs_in(&partition.name).contains(name)
            && !request.qos.iter().any(|asked| asked.eq_ignore_ascii_case(name))
            && plugin_qos::possible(cluster, submitter, request, partition).len() > 1
    };
    let is_open = |obstacle: &&mut Obstacle| match &obstacle.cause {
        Cause::Quota(QuotaBreach { level: QuotaLevel::Qos(name), .. }) => is_guess(name),
        cause => cause.is_checked_on_submission(),
    };
    obstacles.iter_mut().filter(is_open).for_each(|it| it.effect = Effect::Uncertain);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scheduler::testing::{NOTHING, assert_rule};

    #[test]
    #[rustfmt::skip]
    fn the_limits_of_any_qos_that_it_may_choose_count() {
        assert_rule(check, &[
            ("accounts", NOTHING, ""),
            ("accounts; JobSubmitPlugins = lua", NOTHING, "maybe SubmitPlugin"),
            ("accounts long MaxTRESPU=cpu=2(2); JobSubmitPlugins = lua; running 1 QOS=normal",
             NOTHING, "maybe SubmitPlugin"),
            ("accounts long MaxTRESPU=cpu=2(2); JobSubmitPlugins = lua; running 1 QOS=normal; running 2 QOS=long",
             NOTHING, "maybe SubmitPlugin; maybe UnderOtherQos"),
            ("accounts long MaxWallPJ=1; JobSubmitPlugins = lua; running 1 QOS=normal; running 2 QOS=long",
             NOTHING, "maybe SubmitPlugin"),
            ("accounts normal MaxWallPJ=1; JobSubmitPlugins = lua; running 2 QOS=long",
             NOTHING, "maybe SubmitPlugin; maybe UnderOtherQos"),
        ]);
    }
}
