//! What a view costs the controller and the host.

use serde_json::Value;

use crate::{
    cluster::Cluster,
    patience::eventually,
    reading::{BACKENDS, FIT, VIEWS, number, sorted},
    snapshots::WITHOUT_PATHS,
};

/// The `NAME ( id) count:N` lines of one of sdiag's lists.
fn counts<'a>(sdiag: &'a str, list: &str) -> impl Iterator<Item = (&'a str, u64)> {
    let (_, lines) = sdiag.split_once(list).expect("sdiag has this list");
    lines.lines().skip(1).map_while(|line| {
        let (name, rest) = line.split_once('(')?;
        let count = rest.split_once("count:")?.1.split(' ').next()?;
        Some((name.trim(), number(count)))
    })
}

#[test]
#[ignore = "needs a cluster"]
fn each_view_sends_one_rpc_for_each_kind_of_record() {
    let cluster = Cluster::loaded();
    for (view, kinds) in [
        ("", &["NODE", "PARTITION"][..]),
        ("-strudel", &["NODE", "PARTITION"]),
        ("overview", &["JOB_USER", "NODE", "PARTITION", "RESERVATION"]),
        ("overview --json", &["NODE", "PARTITION"]),
        ("who", &["JOB"]),
        ("reservations", &["BUILD", "JOB", "RESERVATION"]),
        ("reservations --names", &["BUILD", "RESERVATION"]),
        ("node c[1-2]", &["JOB", "NODE", "PARTITION", "RESERVATION"]),
        ("node c1", &["JOB", "NODE", "PARTITION", "RESERVATION"]),
        ("-w c1", &["NODE", "PARTITION"]),
        ("jobs 1", &["JOB_INFO_SINGLE"]),
        ("gpus", &["JOB", "NODE", "PARTITION"]),
        ("partitions", &["JOB", "NODE", "PARTITION"]),
        ("partitions -o name,state,nodes", &["NODE", "PARTITION"]),
        ("problems -o reason,nodes", &["NODE", "PARTITION", "RESERVATION"]),
        ("partition-stats", &["JOB", "NODE", "PARTITION"]),
        ("jobs", &["JOB"]),
        ("jobs --me", &["JOB_USER"]),
        ("jobs -u user2", &["JOB_USER"]),
        ("jobs -p gpu", &["JOB", "PARTITION"]),
        ("problems", &["JOB", "NODE", "PARTITION", "RESERVATION"]),
        (FIT, &["BUILD", "JOB", "NODE", "PARTITION", "RESERVATION"]),
    ] {
        assert_sends(&cluster, view, kinds);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_queue_is_read_only_for_a_node_that_has_jobs() {
    let cluster = Cluster::to_change();
    let without_jobs = ["NODE", "PARTITION", "RESERVATION"];
    let with_jobs = ["JOB", "NODE", "PARTITION", "RESERVATION"];
    cluster.admin("trial empty; scontrol update nodename=c2 state=drain reason=fan");
    assert_sends(&cluster, "problems", &without_jobs);
    assert_sends(&cluster, "node c1", &without_jobs);
    assert_eq!(cluster.view("node c1")["jobs"], serde_json::json!([]));

    cluster.admin(
        "runuser -u user2 -- sbatch -w c1 --mem=1G -D /tmp -o /dev/null --wrap 'sleep 600'
         until squeue -h -t running | grep -q .; do sleep 0.1; done",
    );
    // Slurm's RPC for one node would still show it empty.
    assert_eq!(cluster.user("cinfo -w c1 --json").json()["nodes"][0]["mem_alloc_mib"], 1024);
    assert_sends(&cluster, "node c1", &with_jobs);
    assert_sends(&cluster, "problems", &without_jobs);
    cluster.admin("scontrol update nodename=c1 state=drain reason=fan");
    assert_sends(&cluster, "problems", &with_jobs);
    // A suspended job leaves its node idle.
    cluster.admin("squeue -h -o %A | xargs scontrol suspend");
    assert_eq!(cluster.view("node c1")["jobs"][0]["state"], "suspended");
}

#[test]
#[ignore = "needs a cluster"]
fn why_and_job_read_the_queue_only_for_a_job_that_waits() {
    let cluster = Cluster::loaded();
    let [running, waiting] =
        ["part", "resources"].map(|name| cluster.count(&format!("squeue -h -n {name} -o %A")));
    assert_eq!(sent(&cluster, "user3", "why"), ["JOB_USER"]);
    assert_eq!(sent(&cluster, "user3", "job"), ["JOB_USER"]);
    assert_eq!(sent(&cluster, "user1", "why -u user3"), ["BUILD", "JOB_USER"]);
    for view in ["why", "job"] {
        assert_sends(&cluster, &format!("{view} {running}"), &["JOB_INFO_SINGLE"]);
        let all = ["BUILD", "JOB", "JOB_INFO_SINGLE", "NODE", "PARTITION", "RESERVATION"];
        assert_sends(&cluster, &format!("{view} {waiting}"), &all);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_fallback_loads_the_queue_only_for_a_user_with_many_jobs() {
    let cluster = Cluster::to_change();
    let of_jobs = |user, view: &str| {
        let mut kinds = sent(&cluster, user, &format!("{view} --backend scontrol"));
        kinds.retain(|kind| kind.starts_with("JOB"));
        kinds
    };
    let job = cluster.count("squeue -h -n part -o %A");
    for view in ["jobs", "job", "why"] {
        assert_eq!(of_jobs("user1", &format!("{view} {job}")), ["JOB_INFO_SINGLE"]);
    }
    assert_eq!(of_jobs("user1", "jobs --me"), ["JOB_INFO_SINGLE", "JOB_USER"]);
    for view in ["jobs --me", "why", "job"] {
        assert_eq!(of_jobs("user3", view), ["JOB_USER"]);
    }
    cluster.user("for _ in {1..20}; do sbatch --hold --wrap true; done").text();
    assert_eq!(of_jobs("user1", "overview"), ["JOB_USER"]);
    assert_eq!(of_jobs("user1", "jobs --me"), ["JOB", "JOB_USER"]);
    cluster.view("jobs --me");
}

/// The kinds of record that `user` asks for with a view, and how many RPCs that takes.
fn calls(cluster: &Cluster, user: &str, view: &str) -> (Vec<String>, u64) {
    // The controller counts a call only after it has answered.
    let sdiag = cluster.admin(&format!(
        "sdiag --reset; runuser -u {user} -- cinfo {view} >/dev/null || (($? == 3)); sleep 0.3; sdiag"
    ));
    let kinds = sorted(counts(&sdiag, "by message type").filter_map(|(name, count)| {
        let kind = name.strip_prefix("REQUEST_").filter(|name| name.contains("_INFO"))?;
        let kind = kind.trim_end_matches("_INFO");
        (count > 0 && kind != "STATS").then_some(kind)
    }));
    let total = counts(&sdiag, "by user").find(|&(name, _)| name == user);
    (kinds.into_iter().map(str::to_owned).collect(), total.map_or(0, |(_, count)| count))
}

fn sent(cluster: &Cluster, user: &str, view: &str) -> Vec<String> {
    calls(cluster, user, view).0
}

/// One RPC for each of `kinds`, and no other.
fn assert_sends(cluster: &Cluster, view: &str, kinds: &[&str]) {
    eventually(|| {
        let (sent, total) = calls(cluster, "user1", view);
        let is_right = sent == kinds && total == kinds.len() as u64;
        is_right.then_some(()).ok_or(format!("`cinfo {view}` sent {sent:?}, {total} in all"))
    });
}

#[test]
#[ignore = "needs a cluster"]
fn a_read_of_one_record_prints_what_a_read_of_all_does() {
    let cluster = Cluster::loaded();
    let id = |name: &str, format: &str| {
        let script = format!("squeue -h -n {name} -t running -O {format} | sort -n | sed -n 1p");
        cluster.count(&script)
    };
    let (array, leader) = (id("throttled", "ArrayJobID"), id("het", "HetJobID"));
    let jobs = [id("full", "JobID"), array, id("throttled", "JobID"), leader, leader + 1];
    let ids = jobs.map(|id| id.to_string()).into_iter();
    for id in ids.chain([format!("{array}_2"), format!("{leader}+1")]) {
        // With two ids, every record is read.
        let narrow = BACKENDS.map(|name| format!("cinfo jobs {id} --json --backend {name}"));
        let jobs =
            cluster.agreed(&[&narrow[..], &[format!("cinfo jobs {id} 9999 --json")]].concat());
        assert_ne!(jobs["jobs"][0], Value::Null, "{id}");
    }
    for user in ["user1", "user2", "user3"] {
        // The same goes for two users.
        let narrow = BACKENDS.map(|name| format!("cinfo jobs -u {user} --json --backend {name}"));
        cluster.agreed(&[&narrow[..], &[format!("cinfo jobs -u {user},user4 --json")]].concat());
        let [ours, theirs] = BACKENDS.map(|name| {
            cluster.admin(&format!(
                "runuser -u {user} -- cinfo overview --backend {name} | grep '^You'"
            ))
        });
        assert_eq!(ours, theirs);
    }
    for node in ["c2", "C2", "g4", "orphan1", "hidden1 --all"] {
        assert_ne!(cluster.view(&format!("-w {node}"))["nodes"][0], Value::Null, "{node}");
        cluster.view(&format!("node {node}"));
    }
    for missing in ["jobs 100", "node c11", "node hidden1", "-w future1", "-w nodes"] {
        let [narrow, wide] = BACKENDS.map(|name| {
            let ran = cluster.user(&format!("cinfo {missing} --backend {name}"));
            (ran.code, ran.stdout, ran.stderr)
        });
        assert_eq!(narrow, wide, "{missing}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn slow_fit_makes_at_most_seven_calls_and_none_to_slurmdbd() {
    let cluster = Cluster::new(&["--accounting"]);
    let strace = "strace -f -qq -e trace=connect";
    let calls =
        cluster.user(&format!("{strace} cinfo-libslurm {FIT} 2>&1 >/dev/null || true")).text();
    let to_port = |port: u16| calls.matches(&format!("htons({port})")).count();
    assert!((5..=7).contains(&to_port(6817)), "{calls}");
    assert_eq!(to_port(6819), 0, "{calls}");
}

#[test]
#[ignore = "needs a cluster"]
fn the_plain_build_runs_no_program_and_writes_no_file() {
    let cluster = Cluster::loaded();
    for view in VIEWS.into_iter().chain([FIT]) {
        let strace = "strace -f -qq -e trace=execve,execveat,openat,creat";
        let calls = cluster.user(&format!("{strace} cinfo-libslurm {view} 2>&1 >/dev/null")).text();
        let with = |word| calls.lines().filter(move |call| call.contains(word)).collect::<Vec<_>>();
        assert_eq!(with("execve(").len() + with("execveat(").len(), 1, "only itself: {calls}");
        assert_eq!([with("O_CREAT"), with("O_WRONLY"), with("creat(")].concat(), [""; 0]);
    }
}

/// Older releases load their plugins on first use, which here is from several threads at once.
#[test]
#[ignore = "needs a cluster"]
fn slow_parallel_calls_never_collide() {
    let cluster = Cluster::loaded();
    // This view loads four kinds of record, and does little else.
    let ran = cluster.user(
        "seq 1000 | xargs -P 4 -I RUN cinfo-libslurm problems --csv -o nodes,empty_by |
         sort | uniq -c | awk '{ print $1 }' | sort -u",
    );
    assert_eq!(ran.stderr, "");
    assert_eq!(ran.text(), "1000\n", "each line is printed by every run");
}

/// The controller answers the middle refreshes with "no change", and sends no jobs.
#[test]
#[ignore = "needs a cluster"]
fn a_watch_keeps_unchanged_jobs_and_sees_a_change() {
    let cluster = Cluster::to_change();
    let names = cluster.user(
        "job=$(sbatch --parsable --hold -J before --wrap true); sleep 2
         cinfo-libslurm jobs --watch=2 --json -o name |
         { head -n 3; scontrol update job $job Name=after; read -r; head -n 1; }",
    );
    let has = |line: &str, name| line.contains(&format!(r#""name":"{name}""#));
    let seen = names.text();
    let seen: Vec<_> = seen.lines().map(|line| (has(line, "before"), has(line, "after"))).collect();
    assert_eq!(seen, [(true, false), (true, false), (true, false), (false, true)]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_fresh_shared_snapshot_spares_the_controller_and_no_other_is_used() {
    let cluster = Cluster::loaded();
    cluster.admin(
        r#"runuser -u user2 -- cinfo snapshot --output /tmp/fresh
           jq -c '.time = "2020-01-01T00:00:00Z"' /tmp/fresh >/tmp/old
           jq -c '.cluster = "other"' /tmp/fresh >/tmp/other
           jq -c '.config.private_jobs = true' /tmp/fresh >/tmp/private
           head -c 9000 /tmp/fresh >/tmp/cut
           install -m 600 /tmp/fresh /tmp/closed"#,
    );
    let views = ["", "overview", "node c1", "gpus", "partitions", "jobs", "who", "problems"];
    let run = |file: &str, view: &str| format!("CINFO_SNAPSHOT=/tmp/{file} cinfo {view} --json");
    for view in views {
        let commands = [format!("cinfo {view} --json"), run("fresh", view)];
        cluster.agreed(&commands.map(|command| format!("{command} | jq '{WITHOUT_PATHS}'")));
    }
    // scontrol's one call shows that the count works.
    let all = views.map(|view| run("fresh", view)).join("; ");
    eventually(|| {
        let script =
            format!("{all}; CINFO_SNAPSHOT=/tmp/fresh cinfo overview; scontrol show reservation");
        let sdiag = cluster.admin(&format!(
            "sdiag --reset; runuser -u user1 -- bash -ec '{script}' >/dev/null; sdiag"
        ));
        let sent = counts(&sdiag, "by user").find(|&(user, _)| user == "user1");
        (sent == Some(("user1", 1))).then_some(()).ok_or(format!("sent {sent:?}"))
    });
    let [live, shared] = ["", "CINFO_SNAPSHOT=/tmp/fresh"]
        .map(|file| cluster.user(&format!("{file} cinfo overview | grep '^Your jobs'")).text());
    assert_eq!(live, shared);
    let table = cluster
        .user("CINFO_SNAPSHOT=/tmp/fresh cinfo gpus; CINFO_SNAPSHOT=/tmp/fresh cinfo --names");
    assert!(table.stdout.contains("From a snapshot") && table.stderr.contains("from a snapshot"));

    let own = ["jobs --me", "jobs 1,2", "why", "limits", FIT].map(|view| ("fresh", view));
    let unfit = ["old", "other", "private", "cut", "closed", "missing"].map(|file| (file, "gpus"));
    for (file, view) in own.into_iter().chain(unfit) {
        assert_eq!(cluster.user(&run(file, view)).json()["source"], "libslurm", "{file} {view}");
    }
}
