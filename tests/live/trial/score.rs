//! The figures of a trial, with every rule that adjusts or skips a case.

use std::fmt;

use super::{case::Case, free_gpus::FreeGpus, submission::Outcome};
use crate::reading::sorted;

#[derive(Default)]
pub struct Score {
    pub cases: Vec<Case>,
    /// Submissions that were repeated, because the other jobs changed meanwhile.
    pub repeated: usize,
    pub free_gpus: FreeGpus,
}

impl Score {
    fn count(&self, counts: impl Fn(&Case) -> bool) -> usize {
        self.cases.iter().filter(|case| !case.is_usage_error() && counts(case)).count()
    }

    fn judged(&self) -> usize {
        self.count(|_| true)
    }

    fn percent(&self, counts: impl Fn(&Case) -> bool) -> f64 {
        100.0 * self.count(counts) as f64 / self.judged() as f64
    }

    fn falsely(&self, verdict: &str) -> usize {
        self.count(|case| case.is_falsely(verdict))
    }

    fn failed_suggestions(&self) -> usize {
        self.cases.iter().flat_map(Case::failed_suggestions).count()
    }

    fn truths(&self) -> [usize; 3] {
        ["now", "later", "never"].map(|truth| self.count(|case| case.truth() == truth))
    }

    /// Prints the figures, and asserts that cinfo made no false claim.
    #[track_caller]
    pub fn assert_sound(&self) {
        println!("{self}");
        assert_eq!((self.falsely("now"), self.falsely("never")), (0, 0), "false now, never");
        // Slurm hides a default partition from a user whose groups may not use it.
        let unanswered = self.count(|case| case.verdict() == "no row" && case.truth() != "never");
        assert_eq!(self.falsely("usage error") + unanswered, 0, "no answer");
        assert_eq!(self.failed_suggestions(), 0, "suggestions that did not start");
        assert_eq!(self.free_gpus.refused, 0, "false free GPUs");
    }

    fn write_estimates(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let planned = || self.cases.iter().filter(|case| case.truth() == "later");
        let planned = || planned().filter(|case| case.submission.start.is_some());
        let minutes_off =
            |case: &Case| Some((case.estimated_start()? - case.submission.start?).abs() / 60);
        let off = sorted(planned().filter_map(minutes_off));
        write!(
            out,
            "starts that Slurm planned: {}, cinfo estimated {}",
            planned().count(),
            off.len()
        )?;
        let Some(worst) = off.last() else { return Ok(()) };
        write!(
            out,
            ", {} within 10 minutes; minutes off: median {}, 90th percentile {}, worst {worst}",
            off.iter().filter(|&&minutes| minutes <= 10).count(),
            off[off.len() / 2],
            off[off.len() * 9 / 10],
        )
    }
}

impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (all, judged) = (self.cases.len(), self.judged());
        let suggested: usize = self.cases.iter().map(|case| case.suggestions.len()).sum();
        let preempting = |case: &Case| case.truth() == "now" && case.submission.preempted > 0;
        let counted = |case: &Case| {
            case.row().is_some_and(|row| row["preempts"] == case.submission.preempted)
        };
        let FreeGpus { granted, beyond_limits, refused } = self.free_gpus;

        writeln!(out, "requests: {all}, of which {} usage errors, not scored", all - judged)?;
        writeln!(out, "Slurm's now, later and never: {:?}", self.truths())?;
        for (name, counts) in [
            ("right", &(|case: &Case| !case.is_wrong()) as &dyn Fn(&Case) -> bool),
            ("maybe", &|case| case.verdict() == "maybe"),
        ] {
            writeln!(
                out,
                "{name}: {} of {judged} ({:.1}%)",
                self.count(counts),
                self.percent(counts)
            )?;
        }
        let wrong = ["now", "later", "never"].map(|verdict| self.falsely(verdict));
        writeln!(out, "false now, later and never: {wrong:?}")?;
        writeln!(
            out,
            "suggestions: {suggested}, of which {} did not start",
            self.failed_suggestions()
        )?;
        writeln!(
            out,
            "started by preempting: {}, of which {} with cinfo's count of jobs",
            self.count(preempting),
            self.count(|case| preempting(case) && counted(case)),
        )?;
        writeln!(
            out,
            "free GPUs: {granted} granted, {refused} refused, {beyond_limits} beyond the user's limits or access"
        )?;
        let submissions = self.cases.iter().flat_map(Case::submissions);
        let short = submissions.filter(|it| it.outcome == Outcome::StartedShortOfGpus).count();
        writeln!(
            out,
            "repeated: {}; short of GPUs, scored as not started: {short}",
            self.repeated
        )?;
        self.write_estimates(out)
    }
}
