//! What must hold for any cluster, and for any damage to its text.

use proptest::{
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::Value;

use crate::harness::{from, node};

const DEMO: &str = include_str!("../../src/source/demo.txt");

fn any_node() -> impl Strategy<Value = String> {
    let states = [
        "IDLE",
        "MIXED",
        "ALLOCATED",
        "DOWN",
        "IDLE+DRAIN",
        "MIXED+RESERVED",
        "MAINT",
        "IDLE~",
        "NEW",
    ];
    let gres = "((gpu|shard|gpumem)(:a|:b)?:[0-4],){0,3}";
    let partitions = select(&["main", "main,long", "(null)"][..]);
    (0..10_u32, select(&[0, 9, 40_000][..]), select(states.to_vec()), gres, gres, partitions).prop_map(
        |(cpus, memory, state, gres, used, partitions)| {
            format!("CPUAlloc={cpus} AllocMem={memory} State={state} Gres={gres} GresUsed={used} Partitions={partitions}")
        },
    )
}

fn sum(rows: &Value, get: impl Fn(&Value) -> Option<u64>) -> u64 {
    rows.as_array().unwrap().iter().filter_map(get).sum()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(2205),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn summaries_add_up(nodes in prop::collection::vec(any_node(), 1..20)) {
        let text: String = nodes.iter().enumerate().map(|(index, keys)| node(&format!("n{index}"), keys)).collect();
        let (output, gpus) = (from(&text, "--json").json(), from(&text, "gpus --json").json()["gpus"].take());
        let of = |rows: &Value, key: &str| sum(rows, |row| row[key].as_u64());
        let (listed, summary) = (&output["nodes"], &output["summary"]);

        prop_assert_eq!(of(summary, "nodes"), nodes.len() as u64);
        prop_assert_eq!(of(summary, "cpus"), of(listed, "cpus_total"));
        let by_type = sum(summary, |row| row["gpus"].as_object()?.values().map(Value::as_u64).sum());
        let parts = ["free", "in_use", "stranded", "unavailable", "unknown"].map(|key| of(&gpus, key));
        prop_assert_eq!([by_type, of(&gpus, "total"), parts.iter().sum()], [of(listed, "gpus_total"); 3]);
        let out_of_reach = |row: &Value| row["usable"] == false || row["cpus_free"] == 0 || row["mem_free_mib"] == 0;
        prop_assert_eq!(sum(listed, |row| row["gpus_free"].as_u64().filter(|_| out_of_reach(row))), 0);
    }

    #[test]
    fn damaged_text_never_panics(
        edits in prop::collection::vec((any::<Index>(), select(&[
            "", "0", "4294967295", "18446744073709551615", "-1", "1e999", "é", "a[1-", "\n", " State=", "gpu:99P",
            "9999-12-31T23:59:59", "4294967295-23:59:59", "0-4294967295", "mem=99999999P,cpu=99P",
        ][..])), 1..4),
    ) {
        let mut text = DEMO.to_owned();
        for (place, value) in edits {
            let starts: Vec<usize> = text.match_indices('=').map(|(at, _)| at + 1).collect();
            let start = *place.get(&starts);
            let length = text[start..].find([' ', '\n']).unwrap_or(0);
            text.replace_range(start..start + length, value);
        }
        for view in ["--json", "gpus", "partitions", "partition-stats", "jobs", "problems", "fit -G 2"] {
            let ran = from(&text, &format!("{view} --now 2026-03-10T09:00:00"));
            prop_assert!(matches!(ran.code, Some(0 | 1 | 3)), "{:#?}", ran);
        }
    }
}
