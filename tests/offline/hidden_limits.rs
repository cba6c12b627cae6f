//! The limits of accounts that `PrivateData=usage` hides, as saved from Slurm 24.11.

use serde_json::{Value, json};

use crate::harness::{from, job, printed_json};

/// Slurm left user1's job pending here: acct1 has a budget of 0 CPU minutes.
const SAVED: &str = include_str!("../saved/private-usage-budget.txt");
const NOW: &str = "--now 2027-01-01T10:01:18";

/// With another table of accounts, each as `NAME|PARENT|GrpTRES|GrpTRESMins`.
fn with_accounts(accounts: &[&str]) -> String {
    let is_account = |line: &&str| line.starts_with("lab|") && line.split('|').nth(2) == Some("");
    let kept = SAVED.lines().filter(|line| !is_account(line));
    let heading = "Cluster|User|Partition|QOS|Def QOS|GrpJobs|GrpSubmit|GrpWall|GrpTRESRunMins|\
                   Account|ParentName|GrpTRES|GrpTRESMins";
    let rows = accounts.iter().map(|account| format!("lab|||normal||||||{account}"));
    kept.chain([heading]).map(String::from).chain(rows).map(|line| line + "\n").collect()
}

fn fit(text: &str, options: &str) -> Value {
    let ask = |input: &str| {
        let ran = from(input, &format!("fit --uid user1 -p cpu -t 60 {options} --json {NOW}"));
        printed_json(&ran)["fit"][0].take()
    };
    let answer = ask(text);
    assert_eq!(ask(&from(text, &format!("snapshot {NOW}")).text())["verdict"], answer["verdict"]);
    answer
}

#[test]
fn now_needs_the_limits_above_to_be_known_and_their_use_seen() {
    assert_eq!(fit(SAVED, "")["verdict"], "never");
    assert_eq!(fit(&SAVED.replace("|cpu=0|", "||"), "")["verdict"], "now");
    // That table does not say whether acct2 is above acct1.
    let limited =
        SAVED.replace("|cpu=0|", "||").replace("lab|acct2|||1|||", "lab|acct2|||1|||cpu=1");
    assert_eq!(fit(&limited, "")["verdict"], "maybe");

    for (school, options, verdict) in [
        ("school|root||", "", "now"),
        ("school|root|gres/gpu=2|", "", "now"),
        ("school|root|cpu=4|", "-c 4", "now"),
        ("school|root|node=4|", "", "maybe"),
        ("school|root|cpu=2|", "-c 4", "never"),
        ("school|root||cpu=9000", "", "maybe"),
    ] {
        let text = with_accounts(&["root|||", school, "acct1|school||", "acct2|root|cpu=1|"]);
        assert_eq!(fit(&text, options)["verdict"], verdict, "{school} {options}");
    }
    let unseen = fit(&with_accounts(&[]), "");
    assert_eq!([&unseen["verdict"], &unseen["obstacles"][0]["kind"]], ["maybe", "hidden"]);
}

fn running(account: &str, cpus: u32) -> String {
    let held = format!("Account={account} AllocTRES=cpu={cpus},mem=1G,node=1 NumCPUs={cpus}");
    job("91", &format!("JobState=RUNNING Reason=None Partition=other NodeList=elsewhere {held}"))
}

#[test]
fn what_an_account_holds_is_counted_where_every_running_job_is_seen() {
    let text = with_accounts(&[
        "root|||",
        "school|root|cpu=8|",
        "acct1|school||",
        "acct2|school||",
        "acct3|root||",
    ]);
    let private_jobs = text.replace("= usage", "= jobs,usage");
    let unseen_job = text.replacen("CPUAlloc=0", "CPUAlloc=1", 1);
    for (text, account, options, verdict) in [
        (&text, "acct2", "-c 2", "now"),
        (&text, "acct2", "-c 3", "later"),
        (&text, "acct3", "-c 3", "now"),
        (&text, "unlisted", "-c 2", "maybe"),
        (&private_jobs, "acct2", "-c 2", "maybe"),
        (&unseen_job, "acct2", "-c 2", "maybe"),
    ] {
        let row = fit(&(running(account, 6) + text), options);
        assert_eq!(row["verdict"], verdict, "{account} {options}: {row}");
    }
}

#[test]
fn a_job_that_waits_for_the_limit_holds_back_any_as_large() {
    let accounts =
        ["root|||", "school|root|cpu=8|", "acct1|school||", "acct2|school||", "acct3|root|cpu=1|"];
    for (changes, options, verdict) in [
        ("Account=acct2 Reason=AssocGrpCpuLimit", "-c 4", "later"),
        ("Account=acct2 Reason=AssocGrpCpuLimit", "-c 2", "maybe"),
        ("Account=acct2 Reason=AssocGrpMemLimit", "-c 4", "maybe"),
        ("Account=acct3 Reason=AssocGrpCpuLimit", "-c 4", "maybe"),
    ] {
        let waiting = job("90", &format!("Partition=cpu ReqTRES=cpu=4 {changes}"));
        // Its account is not in the table, so the school's use cannot be counted.
        let waiting = waiting + &running("unlisted", 1);
        assert_eq!(
            fit(&(waiting + &with_accounts(&accounts)), options)["verdict"],
            verdict,
            "{changes}"
        );
    }
}

#[test]
fn limits_lists_what_slurmdbd_shows_and_admits_the_rest() {
    let limits = from(SAVED, "limits -u user1 --json").json()["limits"][0].take();
    assert_eq!(
        json!([limits["name"], limits["subject"], limits["limit"], limits["used"]]),
        json!(["GrpTRESMins", "acct1", 0, null])
    );
    let page = |accounts| from(with_accounts(accounts), "limits -u user1").text();
    assert!(page(&["root|||", "acct1|root||"]).contains("No limit applies"));
    assert!(!page(&[]).contains("No limit applies") && page(&[]).contains("private"));
}
