//! The columns of sacct and sstat that cinfo reads, and the forms of their values.

/// Declares [`Row`], with a member for each column, and the headings that each goes by.
macro_rules! columns {
    ($($member:ident: $($heading:literal)|+,)*) => {
        /// A column that the table lacks is empty, as is one that Slurm has no value for.
        #[derive(Default, PartialEq)]
        pub struct Row<'a> {
            $(pub $member: &'a str,)*
        }

        fn setter(heading: &str) -> Option<Setter> {
            $(if [$($heading),+].iter().any(|known| known.eq_ignore_ascii_case(heading)) {
                return Some(|row, value| row.$member = value);
            })*
            None
        }
    };
}

type Setter = for<'a> fn(&mut Row<'a>, &'a str);

columns! {
    id: "JobID",
    raw_id: "JobIDRaw",
    name: "JobName",
    user: "User",
    uid: "UID",
    account: "Account",
    qos: "QOS",
    partition: "Partition",
    reservation: "Reservation",
    priority: "Priority",
    features: "Constraints",
    state: "State",
    exit: "ExitCode",
    failed_node: "FailedNode",
    submit: "Submit",
    eligible: "Eligible",
    start: "Start",
    end: "End",
    elapsed: "Elapsed" | "ElapsedRaw",
    time_limit: "Timelimit" | "TimelimitRaw",
    nodes: "NodeList",
    node_count: "NNodes" | "AllocNodes",
    nodes_requested: "ReqNodes",
    tasks: "NTasks",
    cpus: "AllocCPUS" | "NCPUS",
    cpus_requested: "ReqCPUS",
    memory_requested: "ReqMem",
    tres_requested: "ReqTRES",
    tres_allocated: "AllocTRES",
    cpu_time: "TotalCPU",
    user_time: "UserCPU",
    system_time: "SystemCPU",
    max_rss: "MaxRSS",
    mean_rss: "AveRSS",
    usage_total: "TRESUsageInTot",
    usage_max: "TRESUsageInMax",
    workdir: "WorkDir",
    stdout: "StdOut",
    stderr: "StdErr",
}

/// What each column of a table is.
pub struct Heading(Vec<Option<Setter>>);

impl Heading {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        Self(names.into_iter().map(|name| setter(name.trim())).collect())
    }

    pub fn width(&self) -> usize {
        self.0.len()
    }

    pub fn row<'a>(&self, values: impl IntoIterator<Item = &'a str>) -> Row<'a> {
        let mut row = Row::default();
        for (set, value) in self.0.iter().zip(values) {
            set.inspect(|set| set(&mut row, value.trim()));
        }
        row
    }
}

/// Reads `D-HH:MM:SS`, `HH:MM:SS`, `MM:SS.mmm` or a number of seconds.
pub fn millis(text: &str) -> Option<u64> {
    let number = |part: &str| part.parse::<u32>().ok().map(u64::from);
    let (days, clock) = text.split_once('-').unwrap_or(("0", text));
    let (clock, fraction) = clock.split_once('.').unwrap_or((clock, "0"));
    let mut parts = clock.rsplit(':').zip([1, 60, 3600]);
    let seconds = parts.try_fold(0, |sum, (part, unit)| Some(sum + number(part)? * unit))?;
    Some((number(days)? * 86_400 + seconds) * 1000 + number(fraction)?)
}

/// Reads a size in bytes, such as `4130036K` or `1.50G`. Zero is what was not measured.
pub fn kib(text: &str) -> Option<u64> {
    let number = text.trim_end_matches(['K', 'M', 'G', 'T', 'P']);
    let power =
        ["", "K", "M", "G", "T", "P"].iter().position(|&unit| unit == &text[number.len()..])?;
    let kib = number.parse::<f64>().ok()? * 1024_f64.powi(power as i32 - 1);
    (kib > 0.0 && kib.is_finite()).then(|| kib.ceil() as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_time_and_size() {
        let times = ["1-02:00:03", "02:00:03", "01:24.054", "91", "", "INVALID"].map(millis);
        assert_eq!(
            times,
            [Some(93_603_000), Some(7_203_000), Some(84_054), Some(91_000), None, None]
        );
        let sizes = ["4130036K", "1.50G", "2048", "0", "", "1KK", "inf"].map(kib);
        assert_eq!(sizes, [Some(4_130_036), Some(1_572_864), Some(2), None, None, None, None]);
    }
}
