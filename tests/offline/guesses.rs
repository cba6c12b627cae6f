//! What people try first, and what they mistype.

use crate::harness::{cinfo, demo, from, job};

#[test]
fn help_and_nodes_are_commands() {
    assert_eq!(cinfo("help").text(), cinfo("-h").text());
    assert_eq!(cinfo("help fit").text(), cinfo("fit --help").text());
    cinfo("help gpu").fails(2, &["'gpus'"]);
    assert_eq!(demo("nodes -sort gpu -no-summary").text(), demo("-sort gpu -no-summary").text());
}

#[test]
fn a_likely_guess_runs_the_command_that_does_it() {
    for (guess, command) in [
        ("queue", "jobs"),
        ("free", "overview"),
        ("history", "jobs --since 7d"),
        ("share", "limits"),
        ("seff", "job"),
        ("me", "jobs --me"),
        ("4147", "job 4147"),
        ("srun", "fit srun"),
    ] {
        let ran = cinfo(&format!("--demo {guess}"));
        assert_eq!(ran.stdout, demo(command).text());
        assert_eq!(ran.stderr, format!("cinfo: showing `cinfo {command}`\n"));
    }
    assert_eq!(demo("seff 4101").stdout, demo("job 4101").text());
}

#[test]
fn a_number_after_watch_is_its_interval() {
    demo("--watch 1").fails(2, &["the least is 2"]);
    demo("--watch 1 gpus").fails(2, &["the least is 2"]);
}

#[test]
fn slurms_words_choose_states() {
    for (state, nodes) in [
        ("drain", "c[09-10],g06"),
        ("DRNG", "c09"),
        ("drained", "c10,g06"),
        ("planned,powered_down", "cloud[01-02],h02"),
        ("no_respond", "c14"),
    ] {
        assert_eq!(demo(&format!("--hostlist --state {state}")).text().trim_end(), nodes);
    }
    let text = job("1", "JobState=FAILED") + &job("2", "JobState=TIMEOUT") + &job("3", "");
    for (state, ids) in [("F", "1\n"), ("timeout,pd", "3\n2\n"), ("all", "3\n1\n2\n")] {
        assert_eq!(from(&text, &format!("jobs --names --state {state}")).text(), ids);
    }
}

#[test]
fn a_mistyped_name_gets_a_suggestion_and_still_succeeds() {
    for (arguments, warning) in [
        ("jobs 4174", "no job has the id 4174; did you mean 4147?"),
        ("--gpu-type h200", "no node has the GPU type 'h200'; did you mean 'h100'?"),
        ("gpus -C 'ib|NVLink'", "no node has the feature 'NVLink'; did you mean 'nvlink'?"),
        ("jobs 4130_77", "did you mean 4130?"),
        ("who --gpu-type a10", "'a10'; did you mean 'a100'?"),
        ("jobs -A physic", "did you mean 'physics'?"),
    ] {
        let ran = demo(arguments);
        assert!(ran.stderr.contains(warning) && ran.code == Some(0), "{ran:#?}");
    }
    assert_eq!(demo("jobs 4147 --gpu-type ANY -A chemistry").stderr, "");
}

#[test]
fn an_error_quotes_a_short_and_harmless_piece_of_an_argument() {
    let typed = format!("\x1b[2J\u{9b}\u{202e}\n{}", "x".repeat(20_000));
    for option in [
        "",
        "--",
        "--state=",
        "--timeout=",
        "-w n[",
        "-o ",
        "-p ",
        "jobs ",
        "node ",
        "overview --by=",
    ] {
        let (start, last) = option.rsplit_once(' ').unwrap_or(("", option));
        let ran = demo(&format!("{start} '{last}{typed}]'"));
        ran.fails(2, &[]);
        assert!(!ran.stderr.contains(['\x1b', '\u{9b}', '\u{202e}']), "{option}: {:?}", ran.stderr);
        assert!(
            ran.stderr.len() < 1200 && !ran.stderr.contains("\nxx"),
            "{option}: {}",
            ran.stderr
        );
    }
}
