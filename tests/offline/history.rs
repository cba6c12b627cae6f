//! `cinfo job` and `--since`, on sacct's text and the demo.

use serde_json::{Value, json};

use crate::harness::{column, demo, from, job, node, partition, printed_json};

const HEADING: &str = "JobID|JobName|User|State|ExitCode|Submit|Start|End|Timelimit|NodeList|AllocTRES|NTasks|TotalCPU|MaxRSS|TRESUsageInTot";
const HELD: &str = "cpu=8,mem=20G,node=1,gres/gpu=4";

/// A job of 8 CPUs, 20 GiB and 4 GPUs, which ran from 10:00 to 11:00 with a limit of 4 hours.
fn run(id: &str, state: &str) -> String {
    let times = "2026-03-01T09:50:00|2026-03-01T10:00:00|2026-03-01T11:00:00";
    format!("{id}|test|ann|{state}|0:0|{times}|04:00:00|n1|{HELD}||00:00:00||\n")
}

/// `minutes` are those of its start and end, and `used` its last four columns.
fn step(id: &str, minutes: (u32, u32), used: &str) -> String {
    let time = |minute| format!("2026-03-01T{}:{:02}:00", 10 + minute / 60, minute % 60);
    format!("{id}|prog||COMPLETED|0:0||{}|{}||n1|node=1|{used}\n", time(minutes.0), time(minutes.1))
}

fn table(rows: &[String]) -> String {
    format!("{HEADING}\n{}", rows.concat())
}

fn row(rows: &[String]) -> Value {
    from(table(rows), "job 7 --json").json()["job"][0].take()
}

fn with_steps(state: &str, steps: &[((u32, u32), &str)]) -> Vec<String> {
    let steps = steps
        .iter()
        .enumerate()
        .map(|(n, (minutes, used))| step(&format!("7.{n}"), *minutes, used));
    [run("7", state)].into_iter().chain(steps).collect()
}

const HOUR: (u32, u32) = (0, 60);

#[test]
fn memory_adds_up_tasks_and_the_steps_that_overlap() {
    let big = "1|01:00:00|8G|mem=8G";
    for (steps, share, bound) in [
        (&[(HOUR, "8|04:00:00|2G|mem=16G")][..], json!(0.8), json!("at_most")),
        (&[(HOUR, "8|04:00:00|9G|mem=16G")], json!(0.8), json!("at_most")),
        (&[((0, 40), big), ((30, 60), big)], json!(0.8), json!("at_most")),
        (&[((0, 30), big), ((30, 60), big)], json!(0.4), json!("exact")),
        (&[((0, 30), big), ((30, 60), "1|00:00:00||")], json!(0.4), json!("at_least")),
        (&[(HOUR, "8|00:00:00|0|")], json!(null), json!(null)),
        (&[], json!(null), json!(null)),
    ] {
        let job = row(&with_steps("COMPLETED", steps));
        assert_eq!((&job["mem_efficiency"], &job["mem_peak_bound"]), (&share, &bound), "{steps:?}");
        assert_eq!(job["cpu_efficiency"].is_null(), share.is_null(), "{steps:?}");
    }
}

#[test]
fn cpus_and_gpus_are_shares_of_what_was_held() {
    let of = |used| row(&with_steps("COMPLETED", &[(HOUR, used)]));
    let job = of("1|02:00:00|1G|cpu=01:59:00,mem=1G,gres/gpumem=4G,gres/gpuutil=200");
    assert_eq!([&job["cpu_efficiency"], &job["gpu_peak"]], [0.25, 0.5]);
    assert_eq!(
        [&job["cpu_time"], &job["elapsed"], &job["waited"], &job["gpus_alloc"]],
        [7200, 3600, 600, 4]
    );
    // Some sites have no TotalCPU, and a card that Slurm cannot read gives 0.
    let job = of("1|00:00:00|1G|cpu=04:00:00,mem=1G,gres/gpumem=0,gres/gpuutil=0");
    assert_eq!((&job["cpu_efficiency"], &job["gpu_peak"]), (&json!(0.5), &json!(null)));
}

#[test]
fn advice_is_smaller_only_after_a_whole_and_measured_run() {
    let (busy, serial) = ("1|07:00:00|4G|mem=4G", "1|01:00:00|18G|mem=18G");
    let options = |rows: &[String]| column(&row(rows)["advice"], "options");
    let changed =
        |rows: Vec<String>, old, new| Vec::from_iter(rows.iter().map(|row| row.replace(old, new)));
    let completed = || with_steps("COMPLETED", &[(HOUR, busy)]);
    let mut starved = with_steps("FAILED", &[(HOUR, busy)]);
    starved[1] = starved[1].replace("COMPLETED", "OUT_OF_MEMORY");
    assert_eq!(row(&starved)["outcome"], "out_of_memory");
    let ranks = with_steps("COMPLETED", &[(HOUR, "8|07:00:00|1G|mem=2G")]);
    for (rows, expected) in [
        (completed(), "--mem=5G --time=01:30:00"),
        (
            with_steps("COMPLETED", &[(HOUR, serial)]),
            "--ntasks=1 --cpus-per-task=2 --mem=20G --time=01:30:00",
        ),
        // One busy thread on each core of two.
        (with_steps("COMPLETED", &[(HOUR, "1|04:00:00|18G|mem=18G")]), "--time=01:30:00"),
        (changed(ranks.clone(), "node=1", "node=2"), "--mem-per-cpu=1280M --time=01:30:00"),
        (changed(ranks, "20G,node=1", "20G,node=4"), ""),
        (starved.clone(), "--mem=40G"),
        (changed(starved, "FAILED", "COMPLETED"), "--mem=40G"),
        (
            changed(with_steps("TIMEOUT", &[(HOUR, busy)]), "|04:00:00|n1", "|01:00:00|n1"),
            "--time=02:00:00",
        ),
        (with_steps("TIMEOUT", &[(HOUR, busy)]), ""),
        (with_steps("CANCELLED by 0", &[(HOUR, busy)]), ""),
        (with_steps("FAILED", &[(HOUR, busy)]), ""),
        (with_steps("COMPLETED", &[(HOUR, "1|07:00:00||")]), ""),
        (changed(completed(), "T11:00", "T10:02"), ""),
        (
            [vec![run("7", "REQUEUED").replace("T09:50", "T08:00")], completed()].concat(),
            "--mem=5G",
        ),
    ] {
        assert_eq!(
            options(&rows),
            json!(Vec::from_iter(Some(expected).filter(|it| !it.is_empty()))),
            "{rows:#?}"
        );
    }
    assert!(
        from(table(&with_steps("TIMEOUT", &[])), "job 7").text().contains("not its time limit")
    );
}

#[test]
fn a_finished_job_shows_its_outcome() {
    let states =
        ["COMPLETED", "FAILED", "TIMEOUT", "OUT_OF_MEMORY", "CANCELLED", "NODE_FAIL", "PREEMPTED"];
    let record = |(id, state): (usize, &&str)| {
        job(&id.to_string(), &format!("JobState={state} NodeList=n1 ExitCode=2:0"))
    };
    let text: String = (1..).zip(&states).map(record).collect();
    let rows = from(&text, "jobs --state all --json").json()["jobs"].take();
    let outcomes = [
        "completed",
        "failed",
        "timeout",
        "out_of_memory",
        "cancelled",
        "node_failure",
        "preempted",
    ];
    assert_eq!(
        (column(&rows, "outcome"), column(&rows, "state")),
        (json!(outcomes), json!(vec!["finished"; 7]))
    );
    let failed = from(&text, "jobs --state failed").text();
    assert!(failed.contains(" Failed ") && failed.ends_with("\n1 failed\n"), "{failed}");
    assert!(from(&text, "job 2").text().starts_with("Job 2 (test) failed with exit code 2"));
}

#[test]
fn a_log_has_its_patterns_filled_in() {
    let text = "JobID|JobIDRaw|JobName|User|State|NodeList|WorkDir|StdOut|StdErr\n\
                7_3|9|a b|ann|FAILED|n[4-5]|/w|%x/%u-%A_%3a.%j%%%q|/e/%N\n";
    let job = from(text, "jobs --json").json()["jobs"][0].take();
    assert_eq!([&job["stdout"], &job["stderr"]], ["/w/a b/ann-7_003.9%%q", "/e/n4"]);
}

#[test]
fn an_id_that_wrapped_is_not_an_earlier_run() {
    let stranger = run("7", "FAILED").replace("ann", "bob").replace("2026", "2024");
    let document = from(table(&[stranger, run("7", "COMPLETED")]), "job 7 --json").json();
    assert_eq!(
        (column(&document["job"], "user"), &document["earlier_runs"]),
        (json!(["ann"]), &json!([]))
    );
}

#[test]
fn sacct_text_reads_as_people_save_it() {
    let clean = table(&with_steps("COMPLETED", &[(HOUR, "1|01:00:00|8G|mem=8G")]));
    let list = |text: &str| from(text, "jobs --json -o id,outcome,mem_peak_mib,cpu_time");
    let expected = list(&clean).json();
    for text in [
        format!("\u{feff}$ sacct -P -o ALL | cat\n{clean}\n").replace('\n', "\r\n"),
        clean.replace('\n', "|\n"),
        clean.replace("|test|", "|a|b|"),
        clean.repeat(2),
    ] {
        assert_eq!(list(&text).json(), expected, "{text}");
    }
    list(&clean[..clean.len() - 20]).fails(1, &["line 3", "cut off"]);
    list(clean.split_once('\n').unwrap().1).fails(1, &["without a heading"]);
    list(&clean.replace('|', " ")).fails(1, &["without -P"]);
    list(&clean.replace("2026-03-01T09:50:00", "Ystday 09:50")).fails(1, &["SLURM_TIME_FORMAT"]);
    let old = "JobID|State|AllocCPUS|NNodes|ReqMem\n1|FAILED|8|2|2Gc\n2|FAILED|8|2|2Gn\n";
    assert_eq!(
        column(&from(old, "jobs --json").json()["jobs"], "mem_alloc_mib"),
        json!([16384, 4096])
    );
    let both = from(job("9", "") + &clean, "jobs --since 2026-01-01 --names");
    assert_eq!(both.text(), "7\n9\n");
}

#[test]
fn the_window_and_the_filters_choose_runs() {
    for (arguments, expected) in [
        ("--since 13h --state finished", "4076"),
        ("--since 2026-03-09 --state failed,oom", "4074 4076"),
        ("--since today -u user1 -n solver", "4124"),
        ("--since 1w -n '*l*er' -u all", "4058 4058 4124"),
        ("4040_7 4071", "4040_7 4071"),
    ] {
        let ids = demo(&format!("jobs --names {arguments}")).text();
        assert_eq!(ids.replace('\n', " ").trim_end(), expected, "{arguments}");
    }
    demo("jobs --since 7").fails(2, &["7d"]);
    demo("job 99").fails(3, &["no job 99"]);
    demo("job 4071 --wait").fails(2, &["--wait"]);
    assert!(demo("why 4074").text().contains("ran out of memory"));
}

#[test]
fn a_snapshot_has_past_runs_only_if_asked() {
    let without = from(demo("snapshot").text(), "jobs --since 1d --names");
    assert!(
        without.code == Some(1) && without.stderr.contains("take it with --since"),
        "{without:#?}"
    );
    let snapshot = demo("snapshot --since 9d").text();
    for view in [
        "jobs --since 5d -o id,outcome,cpu_time,mem_peak_mib,advice",
        "job 4058 4040 -o id,elapsed",
        "jobs -o id",
    ] {
        let view = format!("{view} --csv");
        assert_eq!(from(&snapshot, &view).text(), demo(&view).text(), "{view}");
    }
}

#[test]
fn every_card_fits_80_by_24() {
    for id in demo("jobs --since 9d --names")
        .text()
        .lines()
        .filter(|id| id.len() == 4 && *id > "4030")
        .chain(["4040", "4130"])
    {
        let card = demo(&format!("job {id} --width 80")).text();
        assert!(
            card.lines().count() < 24 && card.lines().all(|line| line.chars().count() <= 80),
            "{card}"
        );
    }
}

#[test]
fn hours_are_those_inside_the_window() {
    let mut rows = with_steps("COMPLETED", &[(HOUR, "1|02:00:00|5G|mem=5G")]);
    rows.extend([run("8", "TIMEOUT"), run("9", "FAILED").replace("03-01", "02-01")]);
    let who = |since| {
        from(table(&rows), &format!("who --since 2026-03-01T{since} --json")).json()["who"][0]
            .take()
    };
    let fields = [
        "jobs",
        "failures",
        "cpu_hours",
        "gpu_hours",
        "cpu_efficiency",
        "mem_efficiency",
        "cpu_hours_unused",
    ];
    let figures = |row: Value| fields.map(|field| row[field].as_f64().unwrap());
    assert_eq!(figures(who("09:00")), [2.0, 1.0, 16.0, 8.0, 0.25, 0.25, 6.0]);
    assert_eq!(figures(who("10:45")), [2.0, 1.0, 4.0, 2.0, 0.25, 0.25, 1.5]);
}

/// Jobs of one CPU and an hour that were submitted at 06:00, and started after these minutes.
fn waited(partition: &str, first_id: u32, minutes: impl IntoIterator<Item = u32>) -> String {
    let row = |(id, wait): (u32, u32)| {
        let start = format!("2026-03-01T{:02}:{:02}:00", 6 + wait / 60, wait % 60);
        format!(
            "{id}|COMPLETED|{partition}|2026-03-01T06:00:00|{start}|{start}|01:00:00|cpu=1|cpu=1\n"
        )
    };
    let rows: String = (first_id..).zip(minutes).map(row).collect();
    format!("JobID|State|Partition|Submit|Start|End|Timelimit|ReqTRES|AllocTRES\n{rows}")
}

const AT_NOON: &str = "--since 1d --now 2026-03-01T12:00:00 --json";

#[test]
fn jobs_that_still_wait_do_not_flatter_a_partition() {
    let waits = |pending: u32, submitted: &str| {
        let queue: String = (1..=pending)
            .map(|id| job(&id.to_string(), &format!("SubmitTime=2026-03-01T{submitted}:00")))
            .collect();
        let text = node("n1", "")
            + &partition("main", "")
            + &queue
            + &waited("main", 100, (1..=10).map(|n| n * 10));
        let row = from(text, &format!("partitions {AT_NOON}")).json()["partitions"][0].take();
        json!([row["wait_median"], row["wait_p90"], row["wait_jobs"]])
    };
    assert_eq!(waits(0, ""), json!([3000, 5400, 10]));
    assert_eq!(waits(6, "11:59"), json!([3000, 5400, 16]));
    assert_eq!(waits(6, "07:00"), json!([4800, null, 16]));
}

#[test]
fn like_jobs_rank_the_later_rows_and_change_no_verdict() {
    let full = node("n1", "State=ALLOCATED CPUAlloc=8 Partitions=a,b,c");
    let partitions = ["a", "b", "c"].map(|name| partition(name, "")).concat();
    let large = waited("c", 400, [1; 20]).replace("cpu=1", "cpu=8");
    let history = waited("a", 100, [120; 10])
        + &waited("b", 200, [30; 10].into_iter().chain([0; 50]))
        + &waited("c", 300, [5; 3]);
    let text = full + &partitions + "No jobs in the system\n" + &history + &large;
    let rows = printed_json(&from(&text, &format!("fit -t 90 {AT_NOON}")))["fit"].take();
    let columns =
        ["partition", "verdict", "wait_median", "wait_jobs"].map(|key| column(&rows, key));
    assert_eq!(
        json!(columns),
        json!([["b", "a", "c"], ["later", "later", "later"], [1800, 7200, null], [10, 10, 3]])
    );
    let page = from(&text, &format!("fit -t 90 {}", AT_NOON.replace("--json", ""))).stdout;
    assert!(
        page.contains("waited 30m; 9 in 10 under 30m (10 jobs)")
            && page.contains("too few similar"),
        "{page}"
    );
}
