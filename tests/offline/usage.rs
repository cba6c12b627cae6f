//! Help, the version, wrong usage, and the commands that need no cluster.

use crate::harness::{cinfo, demo};

#[test]
fn the_whole_help_is_two_screens_and_ends_with_examples() {
    let help = cinfo("-help").text();
    assert_eq!(help, cinfo("--help").text());
    assert!(help.lines().count() <= 80, "{help}");
    assert!(help.rsplit("\n\n").next().unwrap().starts_with("Examples:"));
}

#[test]
fn the_version_names_the_back_ends() {
    let version = cinfo("--version").text();
    assert_eq!(version.contains("libslurm (Slurm 2"), cfg!(libslurm), "{version}");
    assert_eq!(version.contains("scontrol"), cfg!(feature = "scontrol"), "{version}");
}

#[test]
fn without_slurm_it_says_what_it_tried() {
    cinfo("--backend scontrol").fails(1, &["Tried", "scontrol", "--demo", "--from"]);
}

#[test]
fn wrong_usage_is_exit_2() {
    for (arguments, cause) in [
        ("--json --csv", "cannot be used with"),
        ("--watch=1", "the least is 2"),
        ("--timeout 0", "above 0"),
        ("--state sleepy", "possible values"),
        ("-w 'n[1-'", "brackets"),
        ("-w ''", "names no node"),
        ("-C 'a&'", "features joined"),
        ("jobs --usable", "unexpected argument"),
        ("--from x", "cannot be used with"),
    ] {
        demo(arguments).fails(2, &[cause]);
    }
    cinfo("--watch --from -").fails(2, &["standard input"]);
}

#[test]
fn verbose_names_the_source_and_times_the_phases() {
    let ran = demo("--verbose");
    assert!(ran.stderr.contains("source: demo") && ran.stderr.contains("ms  write"), "{ran:#?}");
    assert_eq!(ran.text(), demo("").text());
}

#[test]
fn the_manual_and_completions_know_every_command() {
    let page = cinfo("man").text();
    assert!(
        page.contains("CINFO PARTITION-STATS")
            && page.contains(r"\-\-me")
            && page.contains(r"\-\-gpu\-type")
    );
    for shell in ["bash", "zsh", "fish"] {
        let script = cinfo(&format!("completions {shell}")).text();
        assert!(script.contains("partition-stats") && script.contains("gpu-type"), "{shell}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_probe_prints_one_line_of_json() {
    let ran = cinfo("probe");
    assert_eq!(ran.stdout.lines().count(), 1);
    let probe = ran.json();
    assert!(probe["cpu_model"].is_string() && probe.get("cpu_mhz").is_some(), "{probe}");
}
