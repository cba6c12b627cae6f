//! `cinfo fit`: sbatch's options, on the command line and in a script.

use std::fs;

use crate::{
    common::Ran,
    harness::{command, demo},
};

const OPTIONS: &str = "-N 2 --gres gpu:a100:2 -t 4:00:00 --mem 64G";
const SCRIPT: &str = "#!/bin/bash
#SBATCH -N 2
#SBATCH --gres=gpu:a100:2
#SBATCH --time 4:00:00
#SBATCH --mem=64G
srun train
";

fn with_script(script: impl AsRef<[u8]>, options: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("my job.sh"), script).unwrap();
    Ran::of(command(&format!("fit --demo 'my job.sh' {options}")).current_dir(&folder))
}

#[test]
fn a_script_means_what_its_options_do_however_it_is_written() {
    let expected = demo(&format!("fit --csv {OPTIONS}")).text();
    assert_ne!(expected, demo("fit --csv").text());
    for script in [
        SCRIPT,
        &SCRIPT.replace("srun train\n", ""),
        "#!/bin/sh\n\n  # two nodes\n#SBATCH -N2 -t240 # -N 3\n##SBATCH -N 4\n#SBATCH\t--gres 'gpu:a100:2' --mem=\"64gb\"",
        "#!/bin/sh\n#SBATCH --nodes=5 --nodes 2 --gpus-per-n=a100:2 --time=0-4 --mem\n#SBATCH 65536",
        &SCRIPT.replace("-N 2", "-Qvo out-%j.log -J 'a #1' --mail-type=END -a 1-9 --requeue -N 2"),
    ] {
        let ran = with_script(script, "--csv");
        assert_eq!((&ran.stdout, ran.stderr.as_str()), (&expected, ""), "{script}");
    }
    for (script, warning) in [
        (&SCRIPT.replace('\n', "\r\n"), "Unix line ends"),
        (&format!("\u{feff}{SCRIPT}"), "#!"),
        (&format!("{SCRIPT}#SBATCH -N 9"), "line 7"),
        (&SCRIPT.replace("srun", " #SBATCH -N 9\nsrun"), "line 6"),
    ] {
        let ran = with_script(script, "--csv");
        assert!(ran.stderr.contains(warning), "{ran:#?}");
        assert_eq!(ran.text(), expected);
    }
}

#[test]
fn the_command_line_overrides_the_script_and_suggestions_name_both() {
    let ran = with_script(SCRIPT, "-t 8:00:00 -C 'nvlink|ib' -J x");
    assert_eq!(ran.code, Some(3));
    let suggestion = "\n  sbatch --constraint='nvlink|ib' --job-name=x --time=04:55:00 --partition=gpu 'my job.sh'\n";
    assert!(ran.stdout.contains(suggestion), "{ran:#?}");
    with_script(SCRIPT, "--mem-per-cpu 1G").fails(2, &["--mem on line 5", "--mem-per-cpu"]);
}

#[test]
fn an_option_that_is_not_followed_gives_maybe() {
    for (directive, reason) in [
        ("#SBATCH --contiguous", "\"Slurm may find no layout for it, given --contiguous\""),
        (
            "#SBATCH -C [amd|intel]",
            "\"Slurm may find no layout for it, given --constraint=[amd|intel]\"",
        ),
        ("#SBATCH -d afterok:7", "not understood: --dependency"),
        ("#SBATCH --site-option value", "not understood: --site-option"),
        ("#PBS -l nodes=2", "not understood: #PBS"),
    ] {
        let ran = with_script(
            format!("#!/bin/sh\n{directive}\n"),
            "-p batch --csv --no-header -o verdict,reason",
        );
        assert_eq!((ran.code, ran.stdout), (Some(3), format!("maybe,{reason}\n")));
    }
}

#[test]
fn a_bad_script_is_refused_with_the_cause() {
    for (directive, cause) in [
        ("hetjob", "heterogeneous"),
        ("-J 'open", "not closed"),
        ("--time", "needs a value"),
        ("--time=soon", "'soon'"),
        ("--gpu=2", "write it in full"),
        ("--mem = 4G", "'4G' is not an option"),
        ("–N 2", "not an option"),
    ] {
        with_script(format!("#!/bin/sh\n#SBATCH {directive}\n"), "").fails(2, &["line 2", cause]);
    }
    with_script("", "").fails(1, &["empty"]);
    with_script(b"\x7fELF\0\0", "").fails(1, &["not text"]);
    with_script("#".repeat((4 << 20) + 1), "").fails(1, &["limit of 4 MiB"]);
    demo("fit missing.sh").fails(1, &["cannot read the script missing.sh"]);
}

#[test]
fn a_bad_option_is_refused_with_the_cause() {
    for (options, cause) in [
        ("-N 0", "number of nodes"),
        ("-N 4-2", "rising range"),
        ("-n 99999999999999999999", "whole number"),
        ("--mem 1.5G", "1500M"),
        ("--mem 99999999999999999T", "--mem"),
        ("--gres gpu:a100:many", "gpu:a100:2"),
        ("-G=-1", "[type:]count"),
        ("-G 1 -N 2", "at least the number of nodes"),
        ("-G 3 --gpus-per-node 2", "times the number of nodes"),
        ("-w g1", "unknown node 'g1'"),
        ("-p gpus", "did you mean 'gpu'"),
        ("--reservation work-shop", "did you mean 'workshop'"),
    ] {
        demo(&format!("fit {options}")).fails(2, &[cause]);
    }
}

#[test]
fn the_largest_values_do_not_overflow() {
    let most = i32::MAX;
    for options in [
        format!("-N {most} -n {most} -c {most} --ntasks-per-node {most} --mem-per-cpu 8000000000T"),
        format!("-G {} -t {most}-{most}", u64::MAX),
        format!("--gres gpu:{most}P --mem 8000000000T"),
    ] {
        let ran = demo(&format!("fit {options}"));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(3), ""), "{options}");
    }
}

#[test]
fn the_scripts_own_arguments_are_passed_over_and_kept_in_suggestions() {
    let ran = with_script(SCRIPT, "data.csv -t 8:00:00 --epochs 3 'a b'");
    assert!(
        ran.stdout
            .contains("--time=04:55:00 --partition=gpu 'my job.sh' data.csv --epochs 3 'a b'\n"),
        "{ran:#?}"
    );
    assert!(ran.stderr.contains("'--epochs' is not an option of sbatch"), "{ran:#?}");
    demo("fit --epochs 3").fails(2, &["--epochs"]);
}

#[test]
fn suggestions_can_be_run_whatever_the_script_is_called() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("-job.sh");
    fs::write(&script, SCRIPT).unwrap();
    for (argument, named) in [("-- -job.sh", " ./-job.sh\n"), ("-", " /dev/stdin\n")] {
        let mut fit = command(&format!("fit --demo -t 8:00:00 {argument}"));
        let ran = Ran::of(fit.current_dir(&folder).stdin(fs::File::open(&script).unwrap()));
        assert!(ran.stdout.contains(named), "{ran:#?}");
    }
}

#[test]
fn what_sbatch_refuses_is_refused() {
    for (options, cause) in [
        ("-c=2", "'=2'"),
        ("-p=batch", "did you mean 'batch'"),
        ("-c 2 --cpus-per-gpu 2 -G 1", "keep one"),
        ("--gpus-per-task 1", "needs --ntasks"),
        ("--gpus-per-task 1 -N 2 -c 2", "needs --ntasks"),
        ("--gpus-per-task 1 -N 1-2 --ntasks-per-node 1", "needs --ntasks"),
        ("--gpus-per-task 1 -N 2 --gpus 4", "times the number of tasks"),
        ("--ntasks-per-gpu 2 -n 3", "a multiple"),
        ("--time-min 60 -t 30", "longer than --time"),
        ("--array 5-1", "expected indexes"),
        ("--confirm", "cannot be used with"),
    ] {
        demo(&format!("fit {options}")).fails(2, &[cause]);
    }
}

#[test]
fn endless_directives_get_a_short_refusal() {
    let ran = with_script(format!("#!/bin/sh\n#SBATCH -{}\n", "v".repeat(4_000_000)), "");
    ran.fails(2, &["line 2", "limit of 256 KiB"]);
    let ran = with_script(format!("#!/bin/sh\n#SBATCH -t \x1b{}\n", "9".repeat(9000)), "");
    assert!(ran.stderr.len() < 400 && !ran.stderr.contains('\x1b'), "{ran:#?}");
}

#[test]
fn first_guesses_get_a_hint() {
    demo("fit 4147").fails(1, &["cinfo why 4147"]);
    assert!(demo("fit --gres=a100:2").stdout.contains("did you mean --gres=gpu:a100:2?"));
    assert!(demo("fit -p batch -C fast").stdout.contains("the features asked for (fast)"));
    assert!(demo("fit -p gpu --gres=gpu:1,vram:40G").stdout.contains("gpu:1,vram:40G"));
}

#[test]
fn a_flag_leaves_the_next_option_alone_and_shared_letters_go_by_their_value() {
    let expected = demo("fit --csv -p batch -t 30").text();
    for options in ["--no-requeue -t 30 --parsable -p batch", "-Qp batch -o out.log -a 1-2 -t30"] {
        assert_eq!(demo(&format!("fit --csv {options}")).text(), expected, "{options}");
    }
    assert_eq!(demo("fit -a -p batch -t 30 -o verdict --no-header").text(), "now\n");
}
