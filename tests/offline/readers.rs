//! Whom a snapshot answers, when someone else took it.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use serde_json::{Value, json};

use crate::{
    common::Ran,
    harness::{CINFO, column, printed_json, university},
};

/// An ordinary user of this machine: the tests' own, or if that is root, nobody.
struct Reader {
    uid: u32,
    name: String,
    folder: tempfile::TempDir,
}

impl Reader {
    fn new() -> Self {
        let uid = Some(uzers::get_current_uid()).filter(|&uid| uid != 0).unwrap_or(65534);
        let name = uzers::get_user_by_uid(uid).unwrap().name().to_str().unwrap().to_owned();
        // The build folder may be closed to that user.
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
        assert!(Command::new("cp").arg(CINFO).arg(folder.path()).status().unwrap().success());
        Self { uid, name, folder }
    }

    /// The university as `author` saw it, with the reader in the place of user1.
    fn snapshot(&self, author: Value) -> Value {
        let text = university("snapshot").text().replace("\"user1\"", &format!("{:?}", self.name));
        let mut snapshot: Value = serde_json::from_str(&text).unwrap();
        snapshot["viewer"] = author;
        snapshot
    }

    fn run(&self, snapshot: &Value, arguments: &str) -> Ran {
        use std::os::unix::process::CommandExt;
        let path = self.folder.path().join("snapshot.json");
        fs::write(&path, snapshot.to_string()).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
        let mut command = Command::new(self.folder.path().join("cinfo"));
        command.env_clear().uid(self.uid).args(arguments.split(' '));
        Ran::of(command.args(["--json", "--max-age", "9999d", "--from"]).arg(path))
    }
}

#[test]
fn a_snapshot_answers_its_reader_or_says_whose_answer_it_is() {
    let reader = Reader::new();
    let accounts = |ran: &Ran| column(&printed_json(ran)["access"], "account");
    let own_accounts = accounts(&university("limits --json -u user1"));

    // Taken on this machine, and on another that has a user of the reader's name.
    let here = json!({"uid": 0, "name": "root"});
    let elsewhere = json!({"uid": 2002, "name": "user2"});
    for author in [&here, &elsewhere] {
        let ran = reader.run(&reader.snapshot(author.clone()), "limits");
        assert_eq!((&accounts(&ran), ran.stderr.as_str()), (&own_accounts, ""));
    }
    let why = reader.run(&reader.snapshot(elsewhere.clone()), "why").json();
    let pending = university("jobs -u user1 --state pending --sort id --json").json();
    let ids = column(&pending["jobs"], "id");
    assert!(ids.as_array().unwrap().contains(&why["why"][0]["id"]), "{why}");

    let mut strange = university("snapshot").json();
    strange["viewer"] = json!({"uid": 2001, "name": "user1"});
    let ran = reader.run(&strange, "limits");
    assert_eq!(accounts(&ran), own_accounts);
    assert!(ran.stderr.contains("the answer for user1"), "{ran:#?}");

    // Neither a reader nor a named user whose accounts it lacks is told `now`.
    let verdict = |snapshot: &Value, options: &str| {
        let ran = reader.run(snapshot, &format!("fit -p debug -t 5{options}"));
        printed_json(&ran)["fit"][0]["verdict"].clone()
    };
    assert_eq!(verdict(&strange, ""), "now");
    strange["accounting_users"] = json!(["user1"]);
    assert_eq!(verdict(&strange, " --uid stranger"), "maybe");
    strange["viewer"] = here;
    assert_eq!(verdict(&strange, ""), "maybe");

    let fit = printed_json(&reader.run(&strange, "fit --uid user1 -p debug -t 9:00:00"));
    let commands = column(&fit["suggestions"], "command").to_string();
    assert!(commands.contains("sbatch") && !commands.contains("--uid"), "{commands}");

    let mut private = reader.snapshot(elsewhere);
    private["config"]["private_jobs"] = json!(true);
    reader.run(&private, "why").fails(1, &["private"]);
    private["viewer"]["is_operator"] = json!(true);
    assert_eq!(reader.run(&private, "why").json()["why"], why["why"]);
}
