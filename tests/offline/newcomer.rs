//! The first five minutes: help, footers, pasted lines, and "what can I get?".

use serde_json::json;

use crate::harness::{cinfo, column, demo, from, job, node, partition, printed_json, university};

#[test]
fn short_help_fits_one_screen_and_its_examples_run() {
    let help = cinfo("-h").text();
    assert!(help.lines().count() <= 40 && help.lines().all(|line| line.len() <= 80), "{help}");
    let examples = help.lines().filter_map(|line| line.strip_prefix("  cinfo ")?.split_once("  "));
    let examples = Vec::from_iter(examples.map(|(arguments, _)| arguments));
    assert_eq!(examples.len(), 5);
    for arguments in examples {
        assert_ne!(demo(arguments.trim_end_matches("--demo")).text(), "");
    }
    assert!(cinfo("--help").text().contains("--max-age"));
}

#[test]
fn help_on_numbers_has_every_state_and_heading() {
    let help = cinfo("help numbers").text();
    let words = |text: &str| Vec::from_iter(text.split_whitespace().map(String::from));
    for view in ["nodes", "overview", "gpus", "partitions", "jobs", "who", "problems", "fit"] {
        let table = demo(view).text();
        for heading in words(table.lines().next().unwrap()) {
            assert!(words(&help).contains(&heading), "{view}: {heading}");
        }
    }
    for view in ["nodes", "jobs"] {
        for state in demo(&format!("{view} -o state --no-header")).text().lines() {
            assert!(help.contains(&format!("\n{} ", state.trim())), "{state}");
        }
    }
}

#[test]
fn a_terminal_explains_the_words_that_occur() {
    for (view, words) in [
        ("nodes", "Busy: has no CPU left. (64): unused"),
        ("gpus", "Stranded: idle"),
        ("jobs", "Blocked: held by a limit"),
        ("partitions", "Blocked: held by a limit"),
        ("limits", "gres/gpu: GPUs of any type"),
    ] {
        assert!(demo(&format!("{view} --width 160")).text().contains(words), "{view}");
        assert!(!demo(view).text().contains(words), "{view}");
    }
    assert!(!demo("--state idle --width 160").text().contains("Busy:"));
}

#[test]
fn the_overview_has_ones_own_jobs_and_the_next_maintenance() {
    let page = demo("overview").text();
    assert!(page.contains("Your jobs: 3 running, 1 queued;"), "{page}");
    assert!(page.contains("Next maintenance: firmware, in 5h, for 4h, on 5 nodes."), "{page}");
    let ran = from(node("n1", "") + &partition("main", "") + &job("1", ""), "overview");
    assert!(
        ran.stdout.contains("Free in all") && !ran.stdout.contains("jobs") && ran.stderr.is_empty(),
        "{ran:#?}"
    );
}

#[test]
fn a_pasted_line_is_suggested_back_as_slurm_spells_it() {
    let srun = "srun --gpus=a100:1 --time=04:00:00 --partition=gpu --pty bash -l";
    for (line, command) in [
        ("srun -G a100:1 -t 4h --pty bash -l", srun),
        ("'srun -G a100:1 -t 4h --pty bash -l'", srun),
        ("salloc -G a100:1 --no-shell", "salloc --gpus=a100:1 --partition=gpu --no-shell"),
        (
            "sbatch -p batch -t 1d2h -o out",
            "sbatch --time=1-02:00:00 --output=out --partition=batch",
        ),
        ("srun -G a100:1 python -p cpu", "srun --gpus=a100:1 --partition=gpu python -p cpu"),
    ] {
        let answer = printed_json(&demo(&format!("fit --json {line}")));
        assert_eq!(column(&answer["suggestions"], "command"), json!([command]), "{line}");
    }
}

#[test]
fn a_line_of_several_components_is_not_judged_by_its_first() {
    for line in ["srun -n1 a : -n9999 b", "salloc -n1 : -n9999", "sbatch -n1 : -n9999 job.sh"] {
        demo(&format!("fit {line}")).fails(2, &["heterogeneous"]);
    }
}

#[test]
fn rows_that_are_ruled_out_fold_on_a_terminal_unless_nothing_is_left() {
    let rows = |arguments| demo(arguments).stdout.matches(" never ").count();
    assert_eq!(rows("fit -G a100:1 --width 80"), 0);
    assert!(demo("fit -G a100:1 --width 80").text().contains("Never in batch (the default), "));
    assert_eq!(rows("fit -G a100:1"), 6);
    assert_eq!(rows("fit -G a100:1 -p gpu,batch --width 80"), 1);
    assert_eq!(rows("fit -c 999 --width 80"), 7);
}

#[test]
fn a_gpu_type_in_the_wrong_case_is_put_right() {
    assert!(demo("fit -G A100:1").stdout.contains("No GPU has the type A100; did you mean a100?"));
    assert!(!demo("fit -G a100:1").stdout.contains("did you mean"));
}

#[test]
fn another_account_that_would_only_wait_is_offered() {
    // Biology may hold 12 GPUs, and physics 48.
    let page = demo("fit -p gpu -N 2 --gres=gpu:h100:8 -t 60").stdout;
    assert!(page.contains(" never ") && page.contains("It can join the queue in gpu"), "{page}");
    assert!(page.contains("--account=physics"), "{page}");
}

#[test]
fn ones_own_gpus_are_those_that_fit_agrees_to() {
    for read in [demo, university] {
        let answer = read("gpus --me --json").json();
        let rows = answer["gpus"].as_array().unwrap();
        assert!(rows.iter().any(|row| row["mine"].as_u64() > Some(0)), "{answer}");
        for row in rows {
            assert_eq!(row["mine_command"].is_string(), row["mine"].as_u64() > Some(0));
            if let Some(command) = row["mine_command"].as_str() {
                assert_eq!(
                    read(&format!("fit {command} --json")).json()["fit"][0]["verdict"],
                    "now"
                );
            }
        }
    }
    assert_eq!(column(&demo("gpus --me --json").json()["gpus"], "mine"), json!([4, 4, 3, 2]));
}

#[test]
fn blocked_demand_for_gpus_is_counted_apart() {
    let wants = |gpus| format!("Reason=Dependency ReqTRES=cpu=1,node=1,{gpus}");
    let text = node("g1", "Gres=gpu:a100:4 GresUsed=gpu:a100:0")
        + &job("7 ArrayJobId=7 ArrayTaskId=1-198", &wants("gres/gpu=1,gres/gpu:a100=1"))
        + &job("8", &wants("gres/gpu=2"));
    let answer = from(&text, "gpus --json").json();
    assert_eq!([&answer["gpus"][0]["queued"], &answer["gpus"][0]["blocked"]], [0, 198]);
    assert_eq!([&answer["queued_untyped"], &answer["blocked_untyped"]], [0, 2]);
}

#[test]
fn ones_own_jobs_keep_their_names_on_a_narrow_terminal() {
    let table = demo("jobs --me --width 80").text();
    assert!(
        table.contains("NAME") && table.contains("solver") && !table.contains("USER"),
        "{table}"
    );
    let small = job("1", "ReqTRES=cpu=1,mem=20M,node=1");
    assert_eq!(from(small, "jobs -o memory --no-header").text().trim(), "<1/-");
}
