//! What Slurm showed and did in a trial, in the form that `tests/scenarios` replays.

use std::{fmt::Write, fs, path::PathBuf};

use super::case::Case;
use crate::cluster::Cluster;

/// The time, and then the text that docs/saved.md tells a user to save.
const SHOW_ALL: &str = "date +%FT%T
    for kind in config node partition reservation job licenses assoc_mgr
    do SLURM_BITSTR_LEN=0 scontrol -a -d show $kind || :; done
    for table in assoc qos; do echo; sacctmgr -P show $table 2>/dev/null || :; done
    if [[ $(scontrol show config | grep ^PrivateData) == *usage* ]]; then
        echo; sacctmgr -P show assoc users= format=Cluster,Account,User,Partition,QOS,DefaultQOS,\
        ParentName,GrpJobs,GrpSubmit,GrpWall,GrpTRES,GrpTRESMins,GrpTRESRunMins 2>/dev/null || :
    fi";

/// A saved text of the cluster.
#[derive(Clone, PartialEq)]
pub struct State {
    /// Below the release's folder.
    pub file: String,
    time: String,
}

pub struct Record<'a> {
    pub folder: PathBuf,
    name: &'a str,
    recipe: &'a str,
    states: usize,
}

impl<'a> Record<'a> {
    pub fn new(release: &str, name: &'a str, recipe: &'a str) -> Self {
        let folder =
            PathBuf::from_iter([env!("CARGO_MANIFEST_DIR"), "target/trials", release, name]);
        if folder.exists() {
            fs::remove_dir_all(&folder).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        Self { folder, name, recipe, states: 0 }
    }

    pub fn save_state(&mut self, cluster: &Cluster, viewer: &str) -> State {
        let printed = cluster.run("login", viewer, SHOW_ALL).text();
        let (time, text) = printed.split_once('\n').expect("the time comes first");
        self.states += 1;
        let file = format!("{}.txt", self.states);
        // The trial's own jobs, long cancelled, would be most of the text.
        let records = text.split_inclusive("\n\n").filter(|it| !it.contains(" JobName=trial\n"));
        fs::write(self.folder.join(&file), String::from_iter(records)).unwrap();
        State { file: format!("{}/{file}", self.name), time: time.to_owned() }
    }

    pub fn write(&self, cases: &[Case]) {
        let disagreements = Vec::from_iter(cases.iter().filter(|case| case.is_amiss()));
        for (file, cases) in
            [("all.txt", cases.iter().collect()), ("disagreements.txt", disagreements)]
        {
            fs::write(self.folder.join(file), self.scenario(&cases)).unwrap();
        }
    }

    fn scenario(&self, cases: &[&Case]) -> String {
        let mut text = String::new();
        if cases.is_empty() {
            return text;
        }
        let recipe = self.recipe.lines().map(str::trim).filter(|line| !line.is_empty());
        text.extend([self.name].into_iter().chain(recipe).map(|line| format!("# {line}\n")));
        for round in cases.chunk_by(|one, next| one.state == next.state) {
            let State { file, time } = &round[0].state;
            writeln!(text, "cluster {file} {time}").unwrap();
            for case in round {
                writeln!(text, "{:5} {} # {}", case.truth(), case.request, case.submission)
                    .unwrap();
                // These were not tried on the emptied cluster.
                for (suggestion, submission) in case.failed_suggestions() {
                    writeln!(text, "not-now {suggestion} # {submission}").unwrap();
                }
            }
        }
        text + "\n"
    }
}
