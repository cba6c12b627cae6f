//! `cinfo jobs`.

use serde_json::json;

use crate::harness::{column, demo, from, job, node};

#[test]
fn filters_choose_jobs() {
    for (arguments, expected) in [
        ("-u user5", "4095 4141 4147"),
        ("-u 2004,user5 --state pending", "4147 4151"),
        ("--gpu-type H100", "4090 4135 4145"),
        ("--gpu-type any", "4147"),
        ("-A Biology -q normal --state PD", "4148 4151"),
        ("-p whole", "4120 4148"),
        ("-w C[03-04]", "4101 4117"),
        ("--state blocked", "4130_[3-40%2] 4150 4151"),
        ("4130", "4130_1 4130_2 4130_[3-40%2]"),
        ("4130_2,4130_7 4088", "4088 4130_2 4130_[3-40%2]"),
        ("-p desktop --sort time_left", "4141 4140 4142"),
    ] {
        let ids = demo(&format!("jobs --names {arguments}")).text();
        assert_eq!(ids.replace('\n', " ").trim_end(), expected, "{arguments}");
    }
    demo("jobs x7").fails(2, &["job id"]);
}

#[test]
fn requested_stands_beside_allocated() {
    let running = "JobState=RUNNING EndTime=2026-03-10T10:30:00 NodeList=n1 AllocTRES=cpu=8,mem=4G,node=1 \
                   JOB_GRES=gpu:t4:4 TresPerNode=gres/gpu:1";
    let text = job("1", running) + &job("2", "StartTime=2026-03-10T11:00:00");
    let rows =
        from(&text, "jobs --no-header --now 2026-03-10T09:00:00 -o id,when,cpus,memory,gpus")
            .text();
    assert_eq!(rows, "1  1h30m  1/8  1/4  1/4\n2  in 2h  1/-  1/-    -\n");
    assert_eq!(column(&from(&text, "jobs --json").json()["jobs"], "cpus_alloc"), json!([8, null]));
}

#[test]
fn keys_in_a_name_change_no_field() {
    let name = "x JobState=RUNNING Partition=other NumNodes=9 \x1b[2J";
    let text = job("1", "").replace("JobName=test", &format!("JobName={name}"));
    let row =
        from(&text, "jobs --json -o name,state,partitions,node_count").json()["jobs"][0].take();
    assert_eq!(
        row,
        json!({"name": name, "state": "queued", "partitions": ["main"], "node_count": 1})
    );
    assert!(!from(&text, "jobs").text().contains('\x1b'));
}

#[test]
fn gpu_types_priority_and_dependency_are_fields() {
    let given = "JobState=RUNNING NodeList=n1 TresPerNode=gres/gpu:2 JOB_GRES=gpu:t4:2";
    let text =
        job("1", given) + &job("2", "TresPerNode=gres/gpu:2 Dependency=afterok:1(unfulfilled)");
    let text = text.replace("JobState=PENDING", "Priority=77 JobState=PENDING");
    let rows = from(text, "jobs --json -o gpu_type,priority,dependency").json()["jobs"].take();
    let expected = json!([
        {"gpu_types": {"t4": 2}, "priority": null, "dependency": null},
        {"gpu_types": {"any": 2}, "priority": 77, "dependency": "afterok:1(unfulfilled)"},
    ]);
    assert_eq!(rows, expected);
}

#[test]
fn a_repeated_id_is_reported() {
    let ran = from(job("1", "") + &job("1", "JobState=RUNNING") + &job("2", ""), "jobs --names");
    assert!(ran.stderr.contains("line 2") && ran.stderr.contains("repeated"), "{ran:#?}");
    assert_eq!(ran.text(), "2\n");
}

#[test]
fn no_jobs_is_not_the_same_as_no_job_records() {
    assert_eq!(from("No jobs in the system\n", "jobs --json").json()["jobs"], json!([]));
    let ran = from(node("n1", ""), "jobs --json");
    assert!(ran.stderr.contains("no job records"), "{ran:#?}");
    assert_eq!(ran.json().get("jobs"), Some(&json!(null)));
}
