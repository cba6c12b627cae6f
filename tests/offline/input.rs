//! `--from`: text as people save it, and text that must be refused.

use std::fs::{self, File};

use serde_json::json;

use crate::{
    common::Ran,
    harness::{cinfo, column, command, from, job, node, partition},
};

const LONG_FORM: &str = "\
NodeName=g1 Arch=x86_64 CoresPerSocket=4
   CPUAlloc=2 CPUEfctv=6 CPUTot=8 CPULoad=1.50
   AvailableFeatures=ib
   ActiveFeatures=ib
   Gres=gpu:a100:4(S:0-1)
   GresUsed=gpu:a100:1(IDX:0)
   OS=Linux 6.1.0 #1 SMP State=DOWN
   RealMemory=32768 AllocMem=2048 FreeMem=100 Sockets=2 Boards=1
   CoreSpecCount=2 CPUSpecList=0-1 MemSpecLimit=1024
   State=MIXED+DRAIN ThreadsPerCore=1 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   Partitions=main
   BootTime=2026-01-02T03:04:05 SlurmdStartTime=2026-01-02T03:05:00
   CfgTRES=cpu=6,mem=32G,billing=6
   AllocTRES=cpu=2,mem=2G
   CurrentWatts=0 AveWatts=0 KeyOfTheFuture=7
   Reason=fan 2 CPUTot=1 [root@2026-02-03T04:05:06]

";

#[test]
fn every_way_of_saving_gives_the_same_result() {
    let clean = from(LONG_FORM, "--json").json();
    let g1 = &clean["nodes"][0];
    assert_eq!((&g1["cpus_free"], &g1["mem_free_mib"]), (&json!(4), &json!(29696)));
    assert_eq!(
        (&g1["reason"], &g1["reason_time"]),
        (&json!("fan 2 CPUTot=1"), &json!("2026-02-03T04:05:06Z"))
    );

    let one_line = LONG_FORM.replace("\n   ", " ");
    let utf16: Vec<u8> = "\u{feff}"
        .encode_utf16()
        .chain(LONG_FORM.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let indented: String = LONG_FORM.lines().flat_map(|line| ["    ", line, "\n"]).collect();
    for (how, text) in [
        ("with -o", one_line.clone().into_bytes()),
        ("CRLF", LONG_FORM.replace('\n', "\r\n").into()),
        ("byte-order marks", format!("\u{feff}{LONG_FORM}\u{feff}{LONG_FORM}").into()),
        ("CR", format!("{LONG_FORM}{LONG_FORM}").replace('\n', "\r").into()),
        ("no-break spaces", LONG_FORM.replace(' ', "\u{a0}").into()),
        ("UTF-16", utf16),
        (
            "prompts",
            format!("[me@login ~]$ scontrol -d show node\n{LONG_FORM}[me@login ~]$ ").into(),
        ),
        ("a prompt after -o", format!("{}\nme@login:~$ exit\n", one_line.trim_end()).into()),
        ("both forms joined", format!("{LONG_FORM}{one_line}").into()),
        ("indented", indented.into()),
        ("no final newline", LONG_FORM.trim_end().into()),
    ] {
        assert_eq!(from(text, "--json").json(), clean, "{how}");
    }
}

#[test]
fn stray_bytes_in_a_reason_cost_only_themselves() {
    let text = [node("n1", "State=DOWN Reason=caf").trim_end().as_bytes(), b"\xe9 \xff\n"].concat();
    assert_eq!(from(text, "--json").json()["nodes"][0]["reason"], "caf� �");
}

#[test]
fn files_and_standard_input_are_joined() {
    let folder = tempfile::tempdir().unwrap();
    let (first, second) = (folder.path().join("first"), folder.path().join("second"));
    fs::write(&first, node("n10", "")).unwrap();
    fs::write(&second, node("n2", "")).unwrap();
    let ran =
        Ran::of(command("--names --from - --from").arg(first).stdin(File::open(second).unwrap()));
    assert_eq!(ran.text(), "n2\nn10\n");
}

#[test]
fn a_record_that_lacks_a_needed_key_is_refused() {
    for key in ["CPUAlloc", "CPUTot", "RealMemory", "AllocMem", "State"] {
        let cut = node("n2", "").replace(&format!(" {key}="), " Other=");
        from(node("n1", "") + &cut, "").fails(1, &["line 2", "cut off", key]);
    }
}

#[test]
fn text_cut_anywhere_never_frees_a_drained_node() {
    for end in (1..LONG_FORM.len()).step_by(3) {
        let ran = from(&LONG_FORM[..end], "--names --usable");
        assert!(matches!(ran.code, Some(0 | 1)) && ran.stdout.is_empty(), "{end}: {ran:#?}");
    }
}

#[test]
fn what_is_not_scontrol_text_is_refused_with_its_cause() {
    let sinfo =
        "$ sinfo\nPARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nmain* up infinite 1 idle n1\n";
    from("", "").fails(1, &["empty"]);
    from(sinfo, "").fails(1, &["line 2", "sinfo"]);
    from("{\n  \"nodes\": []\n}\n", "").fails(1, &["line 1", "JSON"]);
    from(node("n1", "") + &node("n1", "CPUAlloc=1"), "").fails(1, &["line 2", "n1", "line 1"]);
    from(node("n1", "CPUTot=many"), "").fails(1, &["line 1", "CPUTot=many"]);
    from(&LONG_FORM[LONG_FORM.find("   Gres=").unwrap()..], "").fails(1, &["line 1", "cut off"]);
    from(node("n1", "State=IDLE+\x1b[31mDRAIN\x1b[m"), "").fails(1, &["line 1", "colour codes"]);
    from(format!("\x1b[32m{LONG_FORM}"), "").fails(1, &["line 1", "colour codes"]);
    cinfo("--from no-such-file").fails(1, &["no-such-file"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    from(partition("main", "Nodes=a[1-2000]b[1-2000]"), "").fails(1, &["line 1", "1000000"]);
    let sparse = tempfile::NamedTempFile::new().unwrap();
    sparse.as_file().set_len(513 << 20).unwrap();
    Ran::of(command("--from").arg(sparse.path())).fails(1, &["512 MiB"]);
}

#[test]
fn an_unknown_flag_is_harmless_and_an_unknown_base_is_not_usable() {
    let text = node("n1", "State=IDLE+SHINY") + &node("n2", "State=SHINY");
    assert_eq!(column(&from(text, "--json").json()["nodes"], "usable"), json!([true, false]));
}

#[test]
fn times_are_in_the_readers_zone() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, LONG_FORM).unwrap();
    let ran = Ran::of(command("--json --from").arg(file.path()).env("TZ", "XXX-2"));
    assert_eq!(ran.json()["nodes"][0]["boot_time"], "2026-01-02T01:04:05Z");
}

const LONG_JOB: &str = "\
JobId=7 JobName=test
   UserId=user1(2001) GroupId=users(100)
   Priority=1 Nice=0
   JobState=PENDING Reason=Priority
   Partition=main
   NumNodes=1
   Command=job.sh
   WorkDir=/home/user1
   TresPerNode=gres/gpu:2

";

fn commented(comment: &str) -> String {
    format!("{}\n   Comment={comment}\n\n", LONG_FORM.trim_end())
}

#[test]
fn later_lines_of_free_text_start_no_record() {
    let both = |text: &str| {
        let ran = from(text, "node g1 --json");
        assert_eq!(ran.stderr, "", "{text}");
        let json = ran.json();
        let jobs = from(text, "jobs --json").json();
        let [ids, gpus] = ["id", "gpus_requested"].map(|key| column(&jobs["jobs"], key));
        (from(text, "--names").text(), json["nodes"][0]["state"].clone(), ids, gpus)
    };
    let clean = both(&[LONG_FORM, LONG_JOB].concat());
    for more in ["N = 10", "{", "NodeName=old", "JobId=9 JobName=x", "PartitionName=main"] {
        let in_name = LONG_JOB.replace("test", &format!("test\n{more}"));
        let in_command = LONG_JOB.replace("job.sh", &format!("job.sh\n{more}"));
        assert_eq!(both(&(commented(&format!("see\n{more}")) + LONG_JOB)), clean, "{more}");
        assert_eq!(both(&(in_name + LONG_FORM)), clean, "{more}");
        assert_eq!(both(&(in_command + LONG_FORM)), clean, "{more}");
    }
    let script = LONG_JOB.replace("job.sh", "python -c 'import os\n\nN = 10\n{\n}'");
    assert_eq!(both(&(script + LONG_FORM)), clean);
}

#[test]
fn a_record_straight_after_free_text_is_read_with_a_warning() {
    for second in [LONG_FORM.replace("=g1", "=g2"), node("g2", "")] {
        let ran = from(format!("{}\n{second}", commented("x").trim_end()), "--names");
        assert!(ran.stderr.contains("line 18") && ran.stderr.contains("comment"), "{ran:#?}");
        assert_eq!(ran.text(), "g1\ng2\n");
    }
}

#[test]
fn a_comment_does_not_hide_a_record_that_lost_its_first_line() {
    let (_, headless) = LONG_FORM.split_once('\n').unwrap();
    from(commented("x") + headless, "").fails(1, &["line 19", "cut off"]);
}

#[test]
fn the_banner_about_a_controller_that_is_down_is_scontrols_own() {
    let config = "\nConfiguration data as of 2026-03-10T09:00:00\nPrivateData = none\n\n\
                  Slurmctld(backup) at b is DOWN\n*****\n** RESTORE SLURMCTLD DAEMON TO SERVICE **\n*****\n";
    let ran = from(node("n1", "") + config, "--names");
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("n1\n", ""));
}

#[test]
fn a_prompt_is_not_a_cut_line() {
    let short = &LONG_FORM[..LONG_FORM.find("   CurrentWatts").unwrap()];
    assert_eq!(from(format!("{short}\nlogin$ "), "--names").text(), "g1\n");
}

#[test]
fn a_time_with_a_space_is_not_taken_for_midnight() {
    let text = node("n1", "BootTime=2026-01-02 03:04:05")
        + &partition("main", "")
        + "ReservationName=r StartTime=2026-03-10 10:00:00 EndTime=2026-03-10 12:00:00 Nodes=n1\n";
    let ran = from(&text, "--json");
    assert!(ran.stderr.contains("SLURM_TIME_FORMAT"), "{ran:#?}");
    assert_eq!(ran.json()["nodes"][0]["boot_time"], json!(null));
    from(&text, "fit").fails(1, &["line 3", "SLURM_TIME_FORMAT"]);
}

fn saved(file: &str, arguments: &str) -> Ran {
    cinfo(&format!("{arguments} --from tests/saved/{file}.txt --now 2026-03-10T09:00:00"))
}

#[test]
fn a_thread_is_read_with_a_note_of_what_is_skipped() {
    let paste = include_str!("../saved/paste-with-sinfo.txt");
    let quoted = |mark: &str| paste.lines().flat_map(|line| [mark, line, "\n"]).collect::<String>();
    let with_conf = paste.replace("main*   ", "NodeName=k[1-2] CPUs=16");
    for text in [paste.to_owned(), quoted("> "), quoted(">> "), quoted("> > "), with_conf] {
        let ran = from(&text, "--no-header -o name,cpus_free,partitions");
        assert!(ran.stderr.contains("skipped lines 2-3,"), "{ran:#?}");
        assert_eq!(ran.text(), "k1  16  main\n");
    }
}

#[test]
fn a_cut_is_named_and_a_missing_newline_is_none() {
    saved("cut-in-a-value", "-o name,partitions").fails(1, &["line 20", "cut off"]);
    let whole = include_str!("../saved/wide-node.txt").trim_end();
    assert_eq!(from(whole, "--names").stderr, "");
    let lone = from(&whole[..whole.find("-long").unwrap()], "--names");
    assert!(lone.stderr.contains("line 1: the text seems to be cut off"), "{lone:#?}");
    let few = from(node("n1", "") + &partition("main", "TotalNodes=40"), "gpus");
    assert!(few.stderr.contains("far fewer nodes (1)"), "{few:#?}");
}

#[test]
fn wrapped_lines_are_joined() {
    let lines = include_str!("../saved/wide-node.txt").lines();
    let folded: String = lines
        .flat_map(|line| match line.split_at_checked(80) {
            Some((first, rest)) if !rest.is_empty() => [first, "\n", rest, "\n"],
            _ => [line, "\n", "", ""],
        })
        .collect();
    let view = "-o name,features,partitions";
    let ran = from(folded, view);
    assert!(ran.stderr.contains("line 4: the text seems to be wrapped"), "{ran:#?}");
    assert_eq!(ran.text(), saved("wide-node", view).text());
}

#[test]
fn decoding_leaves_a_reason_alone() {
    let reason = |text: String| from(text, "--json").json()["nodes"][0]["reason"].take();
    assert_eq!(reason(LONG_FORM.replace("fan 2", "fan\u{a0}2")), "fan\u{a0}2 CPUTot=1");
    assert_eq!(reason(node("n1", "Reason=fan\u{a0}2")), "fan\u{a0}2");
    let mixed = format!("$ scontrol show node\n{}", LONG_FORM.replace('\n', "\r"));
    assert_eq!(reason(mixed), "fan 2 CPUTot=1");
}

#[test]
fn huge_reservations_are_refused_and_errors_are_short() {
    saved("huge-reservations", "problems").fails(1, &["reservations", "limit of 5000000"]);
    let ran = from(partition("main", &format!("Nodes=n[{}]", "\x07x".repeat(9999))), "");
    ran.fails(1, &["line 1", "Nodes=n["]);
    assert!(ran.stderr.len() < 900 && !ran.stderr.contains('\x07'), "{ran:#?}");
}

#[test]
fn another_users_job_stops_no_view_and_changes_no_figure() {
    let text = include_str!("../saved/university-26.05.txt");
    let queued = "JobId=99 JobName=x\n   UserId=user2(2002) GroupId=user2(2002)\n   \
                  JobState=PENDING Reason=Priority\n   Partition=gpu\n   NumNodes=1\n   \
                  TresPerNode=gres/gpu:a100:9000\n\n";
    let huge = queued.replace(
        "NumNodes",
        "NodeList=a[1-1000]b[1-1000] SchedNodeList=a[1-1000]b[1-1000] NumNodes",
    );
    let views = |text: &str| {
        let ran = ["gpus", "jobs"]
            .map(|view| from(text, &format!("{view} --csv --now 2026-12-26T09:51:00")));
        (ran[1].stderr.clone(), ran.map(Ran::text))
    };
    let (_, clean) = views(text);
    for (script, is_named) in [
        ("set -e\n\nNodeName=$(hostname)\necho done".to_owned(), false),
        ("set -e\nUserId=$(id -u)\necho done".to_owned(), false),
        ("\n\nNo jobs in the system".to_owned(), false),
        (format!("\n\n{}", huge.repeat(26)), true),
        (format!("\n\n{queued}"), true),
        (format!("\n\n{}", LONG_FORM.replace("+DRAIN", "")), true),
    ] {
        let in_command = text.replacen("exec sleep infinity", &script, 1);
        let in_comment =
            text.replacen("   StdErr=", &format!("   Comment={script}\n   StdErr="), 1);
        for text in [in_command, in_comment] {
            let (warnings, output) = views(&text);
            assert_eq!(output, clean, "{script}");
            assert_eq!(warnings.contains("part of JobId="), is_named, "{script}: {warnings}");
        }
    }
}

#[test]
fn gaps_in_saved_text_are_named() {
    let text = node("n1", "Gres=gpu:2 Partitions=gpu")
        + &node("n2", "")
        + &partition("main", "")
        + &job("1 ArrayJobId=1 ArrayTaskId=1,5,9...", "")
        + &job("2", "JobState=RUNNING NodeList=n2");
    let ran = from(text, "partitions -p main --no-header -o running,queued");
    assert!(ran.stderr.contains("available through gpu"), "{ran:#?}");
    assert!(ran.stderr.contains("SLURM_BITSTR_LEN=0"), "{ran:#?}");
    assert_eq!(ran.text(), "1  ?\n");
}

#[test]
fn a_reservations_name_may_hold_spaces() {
    let rows = &saved("reservation-name-spaces", "reservations --json").json()["reservations"];
    assert_eq!(column(rows, "name"), json!(["power work March", "power work April"]));
    assert_eq!(saved("reservation-name-spaces", "problems").code, Some(0));

    let site = include_str!("../saved/reservation-name-spaces.txt").replace("=root", "=user1");
    let long = LONG_JOB
        .replace("   Command", "   Reservation=power work April\n   OverSubscribe=OK\n   Command");
    for job in [long.clone(), long.replace("\n   ", " ")] {
        let ran = from(format!("{site}{job}"), "why 7 --json --now 2026-03-10T09:00:00");
        let subjects = column(&ran.json()["why"][0]["obstacles"], "subject");
        assert!(subjects.to_string().contains("\"power work April\""), "{subjects}");
    }
}

#[test]
fn slurm_conf_is_refused_alone_and_skipped_among_records() {
    saved("slurm-conf", "").fails(1, &["line 2", "slurm.conf", "scontrol -d show node"]);
    let conf = include_str!("../saved/slurm-conf.txt");
    let records = include_str!("../saved/reservation-name-spaces.txt");
    let clean = from(records, "partitions --csv").text();
    for text in [format!("{conf}{records}"), format!("{records}{conf}")] {
        let ran = from(text, "partitions --csv");
        assert!(ran.stderr.contains("skipped lines"), "{ran:#?}");
        assert_eq!(ran.text(), clean);
    }
}

#[test]
fn the_pair_that_20_11_prints_with_a_colon_is_read() {
    assert_eq!(saved("ntasks-per-tres-line", "jobs").stderr, "");
    let text = include_str!("../saved/ntasks-per-tres-line.txt").replace("TRES:0", "TRES:2");
    let stored = from(text, "snapshot").json();
    assert_eq!(stored["jobs"][0]["submission"]["tasks_per_gpu"], 2);
}

#[test]
fn a_snapshot_may_follow_a_login_banner() {
    let snapshot = cinfo("snapshot --demo").text();
    let clean = from(&snapshot, "--csv").text();
    for banner in ["Welcome to {tern}!\nQuota = 80%\n\n", "\x1b[1mLoading modules\x1b[m "] {
        assert_eq!(from(format!("{banner}{snapshot}"), "--csv").text(), clean);
    }
    assert_eq!(from(format!("```json\n{snapshot}```\nlogout\n"), "--csv").text(), clean);
    let in_comment = node("n1", "") + &job("1", &format!("Comment=\n{snapshot}"));
    assert_eq!(from(in_comment, "--names").text(), "n1\n");
}
