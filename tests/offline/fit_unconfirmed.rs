//! What `fit` says where only Slurm's own test could be sure, and there is no Slurm to ask.

use serde_json::{Value, json};

use crate::harness::{column, from, node, partition, printed_json};

fn site(settings: &str) -> String {
    let gpus = "Gres=gpu:a100:2 GresUsed=gpu:a100:0";
    let records = [node("a", gpus), node("b", gpus), partition("main", "Default=YES")];
    format!("DefMemPerCPU = 1024\n{settings}\n{}", records.concat())
}

fn fit(text: &str, options: &str) -> Value {
    printed_json(&from(text, &format!("fit --json --now 2026-03-10T09:00:00 {options}")))
}

#[test]
fn a_submit_plugin_leaves_both_now_and_never_in_doubt() {
    for plugin in ["JobSubmitPlugins = lua", "CliFilterPlugins = cli_filter/lua"] {
        for options in ["-t 10", "-t 2-0", "-p main -t 2-0"] {
            let row = &fit(&site(plugin), options)["fit"][0];
            assert_eq!(
                json!([row["verdict"], row["confirmed"]]),
                json!(["maybe", null]),
                "{options}"
            );
        }
    }
    assert_eq!(fit(&site(""), "-t 2-0")["fit"][0]["verdict"], "never");
}

#[test]
fn a_qos_that_the_plugin_may_rename_is_not_ruled_out() {
    let text = include_str!("../saved/site-renames-qos.txt");
    let verdict = |text: &str| fit(text, "--uid ana -q standard -t 10")["fit"][0]["verdict"].take();
    assert_eq!(verdict(text), "maybe");
    assert_eq!(verdict(&text.replace("= lua", "= (null)")), "never");
}

#[test]
fn a_first_release_snapshot_that_only_noted_a_plugin_or_a_tree_gets_no_now() {
    for (setting, touches, options) in [
        ("JobSubmitPlugins = lua", "submission", "-N 1"),
        ("TopologyPlugin = topology/tree", "multi_node_jobs", "-N 2"),
    ] {
        let snapshot = from(site(setting), "snapshot --now 2026-03-10T09:00:00").stdout;
        assert!(snapshot.contains(touches), "{snapshot}");
        let old = snapshot.replace(touches, "note_only");
        let answer = printed_json(&from(old, &format!("fit --json {options}")));
        assert_eq!(answer["fit"][0]["verdict"], "maybe", "{setting}");
    }
}

#[test]
fn a_job_that_is_not_plain_is_offered_the_nearest_one_that_is() {
    for (options, plain) in [
        (
            "-n 4 --gpus-per-task=a100:1 -c 2",
            "--nodes=2 --ntasks-per-node=2 --cpus-per-task=2 --gpus-per-node=a100:2",
        ),
        ("-G 4", "--nodes=2 --ntasks-per-node=1 --cpus-per-task=1 --gpus-per-node=2"),
        ("-n 2 --ntasks-per-socket=2", "--nodes=1 --ntasks-per-node=2 --cpus-per-task=1"),
    ] {
        let answer = fit(&site(""), options);
        assert_eq!(answer["fit"][0]["verdict"], "maybe", "{options}");
        let command = format!("sbatch {plain} --partition=main");
        assert_eq!(column(&answer["suggestions"], "command"), json!([command]));
        assert_eq!(fit(&site(""), plain)["fit"][0]["verdict"], "now");
    }
}

#[test]
fn never_needs_a_bound_that_no_layout_gets_round() {
    for (options, verdict) in [
        ("-n 5 --gpus-per-task=1", "never"),
        ("-n 17", "never"),
        ("-G 1 --mem=33G", "never"),
        ("-N 1-2 -c 9", "never"),
        // Slurm 22.05 starts it, with one task astride the two nodes.
        ("-n 5 -c 3 --mem=1G", "maybe"),
    ] {
        assert_eq!(fit(&site(""), options)["fit"][0]["verdict"], verdict, "{options}");
    }
}
