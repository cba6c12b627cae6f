//! Reading cinfo's JSON, and the output of Slurm's commands to hold against it.

use std::collections::BTreeMap;

use serde_json::{Deserializer, Value};

use crate::cluster::Cluster;

pub const BACKENDS: [&str; 2] = ["libslurm", "scontrol"];

/// Between them, these print every field of every kind of record.
pub const VIEWS: [&str; 11] = [
    "",
    "-strudel",
    "node 'c[1-4],g[1-5]'",
    "gpus",
    "partitions",
    "partition-stats",
    "jobs",
    "jobs --me",
    "problems",
    "overview",
    "who",
];

/// The view that loads the configuration too. Saved text cannot tell it who is asking.
pub const FIT: &str = "fit --gres gpu:1 -t 10";

/// Keys whose values may differ between two reads of an unchanged cluster. scontrol rounds `shares`.
const UNSTEADY: [&str; 11] = [
    "shares",
    "source",
    "time",
    "load",
    "mem_os_free_mib",
    "time_left",
    "age",
    "empty_in",
    "starts_in",
    "elapsed",
    "waited",
];

/// The schedulers revise reasons and plans every second, and may do so between two reads.
const ATTEMPTS: usize = 10;

impl Cluster {
    /// The JSON of `cinfo ARGUMENTS`, given that both back ends print the same.
    #[track_caller]
    pub fn view(&self, arguments: &str) -> Value {
        self.agreed(&BACKENDS.map(|name| format!("cinfo {arguments} --json --backend {name}")))
    }

    /// The JSON that the first command prints, given that the others print the same.
    #[track_caller]
    pub fn agreed(&self, commands: &[String]) -> Value {
        let mut complaint = String::new();
        for _ in 0..ATTEMPTS {
            let text = self.user(&commands.join("\n")).text();
            let documents: Result<Vec<Value>, _> =
                Deserializer::from_str(&text).into_iter().collect();
            let mut documents = documents.expect("the output is JSON");
            assert_eq!(documents.len(), commands.len(), "one document each from {commands:#?}");
            let first = documents.remove(0);
            let disagreement = commands[1..].iter().zip(&documents).find_map(|(command, other)| {
                Some(format!("`{}` and `{command}`: {}", commands[0], differ(&first, other)?))
            });
            match disagreement {
                Some(disagreement) => complaint = disagreement,
                None => return first,
            }
        }
        panic!("{complaint}");
    }

    /// The lines that a script prints, each cut at `|` into `N` cells.
    #[track_caller]
    pub fn cells<const N: usize>(&self, script: &str) -> Vec<[String; N]> {
        let row = |line: &str| {
            let cells: Vec<String> = line.split('|').map(|cell| cell.trim().to_owned()).collect();
            cells.try_into().unwrap_or_else(|_| panic!("{script}: not {N} cells: {line}"))
        };
        let rows: Vec<_> = self.user(script).text().lines().map(row).collect();
        assert!(!rows.is_empty(), "{script} printed nothing");
        rows
    }

    /// The records of `scontrol ARGUMENTS`, each value up to its first space.
    #[track_caller]
    pub fn records(&self, arguments: &str) -> Vec<BTreeMap<String, String>> {
        let record = |line: &str| {
            let pairs = line.split(' ').filter_map(|word| word.split_once('='));
            pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
        };
        self.user(&format!("scontrol -o {arguments}")).text().lines().map(record).collect()
    }

    /// The one number that a script prints.
    #[track_caller]
    pub fn count(&self, script: &str) -> u64 {
        number(self.user(script).text().trim())
    }
}

/// The path to the first difference that counts, and the two values.
fn differ(ours: &Value, theirs: &Value) -> Option<String> {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) if ours.keys().eq(theirs.keys()) => {
            // The text of 22.05 has one TRES, which for a started job is the allocation.
            let is_untold = |key: &str| {
                !Cluster::runs_at_least("23.02")
                    && matches!(key, "cpus_requested" | "mem_requested_mib")
                    && theirs[key].is_null()
                    && !theirs["cpus_alloc"].is_null()
            };
            let mut keys =
                ours.keys().filter(|key| !UNSTEADY.contains(&key.as_str()) && !is_untold(key));
            keys.find_map(|key| Some(format!(".{key}{}", differ(&ours[key], &theirs[key])?)))
        }
        (Value::Array(ours), Value::Array(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            pairs.find_map(|(at, (a, b))| Some(format!("[{at}]{}", differ(a, b)?)))
        }
        _ => (ours != theirs).then(|| format!(" is {ours} and {theirs}")),
    }
}

#[track_caller]
pub fn number(text: &str) -> u64 {
    text.parse().unwrap_or_else(|_| panic!("'{text}' is not a number"))
}

#[track_caller]
pub fn rows(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

/// The first row whose `key` is `wanted`.
#[track_caller]
pub fn row<'a>(array: &'a Value, key: &str, wanted: &str) -> &'a Value {
    let found = rows(array).iter().find(|row| row[key] == wanted);
    found.unwrap_or_else(|| panic!("no {key} is {wanted} in {array:#}"))
}

/// The text under `key` in each row.
#[track_caller]
pub fn column<'a>(array: &'a Value, key: &str) -> Vec<&'a str> {
    rows(array).iter().map(|row| row[key].as_str().expect("text")).collect()
}

/// Asserts that `row` has each key of `expected`, with the same value.
#[track_caller]
pub fn assert_has(row: &Value, expected: Value) {
    for (key, value) in expected.as_object().expect("an object") {
        assert_eq!(row.get(key), Some(value), "{key} of {row}");
    }
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}
