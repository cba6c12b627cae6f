//! Reading the scenarios.

use std::{fs, path::PathBuf, process::Command};

use crate::{common::Ran, request::Request};

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenarios");

pub struct Case {
    /// `RELEASE/NAME`.
    pub scenario: String,
    pub line: usize,
    /// `now`, `later`, `never`, or `not-now` for one of the last two.
    pub truth: String,
    pub request: Request,
    /// The file of Slurm's text.
    cluster: String,
    time: String,
}

impl Case {
    /// cinfo's arguments. It ignores sbatch's variables beside saved text, so they become options.
    pub fn arguments(&self) -> Vec<String> {
        let as_option = |variable: &str| {
            let (name, value) = variable.split_once('=').expect("a variable has a value");
            let name = name.trim_start_matches("SBATCH_").trim_start_matches("SLURM_");
            format!("--{}={value}", name.to_lowercase().replace('_', "-"))
        };
        let Self { cluster, time, request, .. } = self;
        let own = ["fit", "--from", cluster, "--now", time, "--uid", &request.user];
        let variables = request.variables.split_whitespace().map(as_option);
        own.map(String::from).into_iter().chain(variables).chain(request.words()).collect()
    }
}

pub fn names() -> Vec<String> {
    let entries =
        |folder: PathBuf| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries(FOLDER.into()).filter(|path| path.is_dir()).flat_map(entries);
    let name = |path: PathBuf| {
        Some(path.strip_prefix(FOLDER).ok()?.to_str()?.strip_suffix(".txt")?.to_owned())
    };
    files.filter_map(name).collect()
}

/// Unpacks the scenario's clusters where they stay, for whoever has to look into a failure.
pub fn cases(name: &str) -> Vec<Case> {
    let unpacked = format!("{}/scenarios/{name}", env!("CARGO_TARGET_TMPDIR"));
    fs::create_dir_all(&unpacked).unwrap();
    let archive = format!("{FOLDER}/{name}.tar.xz");
    Ran::of(Command::new("tar").args(["-xmf", &archive, "-C", &unpacked])).text();

    let text = fs::read_to_string(format!("{FOLDER}/{name}.txt")).unwrap();
    let (mut cases, mut cluster) = (Vec::new(), None);
    for (text, line) in text.lines().zip(1..) {
        let content = text.split('#').next().unwrap_or_default().trim();
        match content.split_once(' ') {
            None if content.is_empty() => {}
            Some(("cluster", file_and_time)) => cluster = file_and_time.split_once(' '),
            Some((truth @ ("now" | "later" | "never" | "not-now"), request)) => {
                let (file, time) = cluster.expect("a cluster comes before its requests");
                cases.push(Case {
                    scenario: name.to_owned(),
                    line,
                    truth: truth.to_owned(),
                    request: Request::parse(request.trim()),
                    cluster: format!("{unpacked}/{file}"),
                    time: time.to_owned(),
                });
            }
            _ => panic!("{name}.txt:{line}: neither a cluster nor a request: {text}"),
        }
    }
    cases
}
