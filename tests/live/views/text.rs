//! Free text, which users and admins may fill with anything.

use serde_json::{Value, json};

use crate::{
    cluster::Cluster,
    reading::{BACKENDS, assert_has, column, rows},
};

fn submit(cluster: &Cluster, name: &str) {
    let name = shlex::try_quote(name).unwrap();
    cluster.user(&format!("sbatch --hold -p bigmem -o /dev/null --wrap true -J {name}")).text();
}

#[track_caller]
fn assert_harmless(cluster: &Cluster, view: &str) {
    for backend in BACKENDS {
        let ran = cluster.user(&format!("cinfo {view} --backend {backend}"));
        let said = ran.stderr.clone() + &ran.text();
        assert!(!said.contains(|c: char| c.is_control() && c != '\n'), "{said:?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_jobs_name_changes_no_other_field() {
    let cluster = Cluster::loaded();
    let names = [
        "\x1b[2J\x1b]0;title\x07red\u{9b}31m",
        "x UserId=root(0) JobState=RUNNING Partition=gpu NumNodes=9",
        "x TresPerNode=gres/gpu:8 JobName=y",
        "two\nlines",
        "größe 模型, \"quoted\"",
    ];
    names.iter().for_each(|name| submit(&cluster, name));
    let jobs = &cluster.view("jobs -p bigmem")["jobs"];
    assert_eq!(column(jobs, "name"), names);
    let held = json!({"user": "user1", "state": "blocked", "partitions": ["bigmem"],
                      "node_count": 1, "gpus_requested": 0});
    rows(jobs).iter().for_each(|job| assert_has(job, held.clone()));
    assert_harmless(&cluster, "jobs");

    // In scontrol's text, this one looks like a second record of job 1.
    let imitation = "x\n\nJobId=1 JobName=y\n   UserId=root(0) JobState=RUNNING Partition=gpu";
    submit(&cluster, imitation);
    let jobs = &cluster.view("jobs -p bigmem")["jobs"];
    assert_eq!(column(jobs, "name"), [&names[..], &[imitation]].concat());
    rows(jobs).iter().for_each(|job| assert_has(job, held.clone()));
    assert_harmless(&cluster, "jobs");

    cluster.user("scancel -p bigmem").text();
    cluster.wait_until("[[ -z $(squeue -h -t all -p bigmem) ]]");
}

#[test]
#[ignore = "needs a cluster"]
fn a_jobs_script_or_comment_stops_no_view_and_changes_no_figure() {
    let cluster = Cluster::loaded();
    let gpus = cluster.view("gpus")["gpus"].take();
    let ids = cluster.user(
        r#"hold() { sbatch --parsable --hold -p bigmem -o /dev/null "$@"; }
           hold --wrap $'set -e\n\nNodeName=$(hostname)\necho done'
           hold --wrap $'set -e\nUserId=$(id -u)\necho done'
           hold --comment $'\n\nNo jobs in the system' --wrap true
           queued=$'\n\nJobId=99999 JobName=x\n   UserId=user1(2001) GroupId=user1(2001)
   JobState=PENDING Reason=Priority\n   Partition=gpu\n   NumNodes=1\n   TresPerNode=gres:gpu:a100:9000\n'
           hold --comment "$queued" --wrap true
           huge=${queued/NumNodes/NodeList=a[1-1000]b[1-1000] SchedNodeList=a[1-1000]b[1-1000] NumNodes}
           hold --wrap "$(for _ in {1..26}; do echo "$huge"; done)""#,
    );
    let ids = ids.text();
    let ids: Vec<&str> = ids.lines().collect();
    assert_eq!(column(&cluster.view("jobs -p bigmem")["jobs"], "id"), ids);
    assert_eq!(cluster.view("gpus")["gpus"], gpus);
    assert_eq!(cluster.user("cinfo jobs --backend scontrol").stderr, "");

    let from_text =
        "for kind in partition job node; do scontrol -d show $kind; done | cinfo --from -";
    let saved = cluster.user(&format!("{from_text} jobs -p bigmem --json"));
    assert!(saved.stderr.contains(&format!("part of JobId={}", ids[3])), "{saved:#?}");
    assert_eq!(column(&saved.json()["jobs"], "id"), ids);
    let queued =
        |gpus: &Value| rows(gpus).iter().map(|row| row["queued"].clone()).collect::<Vec<_>>();
    assert_eq!(
        queued(&cluster.user(&format!("{from_text} gpus --json")).json()["gpus"]),
        queued(&gpus)
    );

    cluster.user("scancel -p bigmem").text();
    cluster.wait_until("[[ -z $(squeue -h -t all -p bigmem) ]]");
}

#[test]
#[ignore = "needs a cluster"]
fn a_limit_on_processes_is_named_by_the_fallback() {
    let cluster = Cluster::loaded();
    for limit in 1..6 {
        let as_stranger = "setpriv --reuid 54321 --regid 54321 --clear-groups";
        let view =
            format!("{as_stranger} prlimit --nproc={limit} cinfo problems --backend scontrol");
        let ran = cluster.run("login", "root", &view);
        ran.fails(1, &["scontrol"]);
        assert!(limit > 1 || ran.stderr.contains("ulimit -u"), "{ran:#?}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn what_admins_write_on_a_node_is_read_back() {
    // A node keeps its reason for some time after it is resumed.
    let cluster = Cluster::to_change();
    let (reason, comment) = ("State=IDLE \x1b[31m [a@b] ticket=7", "Gres=gpu:8 CPUAlloc=1");
    cluster.admin(&format!(
        "scontrol update nodename=big1 state=drain reason='{reason}' comment='{comment}'
         scontrol update nodename=orphan1 state=drain reason=$'first\\nsecond'"
    ));
    let nodes = &cluster.view("node big1,orphan1")["nodes"];
    assert_has(&nodes[0], json!({"reason": reason, "reason_user": "root", "comment": comment}));
    assert_has(&nodes[0], json!({"state": "offline", "gpus": [], "cpus_alloc": 0}));
    assert_has(&nodes[1], json!({"state": "offline", "reason": "first\nsecond"}));
    for view in ["", "node big1,orphan1", "problems"] {
        assert_harmless(&cluster, view);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_users_probe_is_merged_into_a_nodes_extra() {
    let cluster = Cluster::loaded();
    assert_has(&cluster.view("node big1")["nodes"][0], json!({"cpu_model": null, "cpu_mhz": null}));
    let probed = cluster.user("srun -p bigmem -t 1 cinfo probe | tee /tmp/big1.json").json();
    let cpuinfo = cluster.admin_on("nodes", "tr -s ' ' </proc/cpuinfo");
    let model = probed["cpu_model"].as_str().expect("a model");
    assert!(cpuinfo.contains(model) || cpuinfo.contains("CPU part"), "{model} in {cpuinfo}");
    cluster.admin(
        r#"scontrol update nodename=big1 extra='{"rack": "r 7"}'
           merged=$(cinfo node big1 --json |
               jq -c --slurpfile probe /tmp/big1.json '(.nodes[0].extra | fromjson) + $probe[0]')
           scontrol update nodename=big1 extra="$merged""#,
    );
    let node = &cluster.view("node big1")["nodes"][0];
    assert_has(node, probed);
    let extra: Value = serde_json::from_str(node["extra"].as_str().unwrap()).unwrap();
    assert_eq!(extra["rack"], "r 7");

    cluster.admin("scontrol update nodename=big1 extra=");
    cluster.wait_until("[[ -z $(squeue -h -t all -p bigmem) ]]");
}
