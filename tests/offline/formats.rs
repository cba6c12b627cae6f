//! Fields, JSON, CSV, colour, and what happens to the output.

use std::{
    fs::File,
    io::{self, BufRead, BufReader},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{
    common::Ran,
    harness::{cinfo, command, demo, from, job, node, partition},
};

const VIEWS: [&str; 11] = [
    "",
    "overview",
    "node g03",
    "gpus",
    "partitions",
    "partition-stats",
    "jobs",
    "who",
    "reservations",
    "problems",
    "fit",
];

#[test]
fn json_has_the_promised_keys() {
    let text = node(
        "g01",
        "CPUAlloc=8 CPUTot=64 RealMemory=512000 AllocMem=64000 State=MIXED Partitions=gpu \
         Gres=gpu:a100:4 GresUsed=gpu:a100:1(IDX:0) ActiveFeatures=nvlink",
    );
    let output = from(text, "--json").json();
    let promised = json!({
        "name": "g01", "state": "running", "usable": true, "partitions": ["gpu"],
        "cpus_total": 64, "cpus_alloc": 8, "cpus_free": 56,
        "mem_total_mib": 512000, "mem_alloc_mib": 64000, "mem_free_mib": 448000,
        "gpus": [{"type": "a100", "total": 4, "used": 1}], "features": ["nvlink"], "reason": null,
    });
    for (key, value) in promised.as_object().unwrap() {
        assert_eq!(output["nodes"][0].get(key), Some(value), "{key}");
    }
    assert_eq!((&output["schema_version"], &output["source"]), (&json!(1), &json!("file")));
    assert_eq!(
        output["summary"],
        json!([{"state": "running", "nodes": 1, "cpus": 64, "gpus": {"a100": 4}, "cluster": null}])
    );
}

/// Makes the schema refuse keys that it does not list.
fn close(schema: &mut Value) {
    if let Value::Object(keys) = schema {
        keys.values_mut().for_each(close);
        if keys.contains_key("properties") {
            keys.insert("additionalProperties".to_owned(), false.into());
        }
    }
}

#[test]
fn output_matches_the_published_schema() {
    let mut schema: Value = serde_json::from_str(include_str!("../../docs/schema.json")).unwrap();
    close(&mut schema);
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.enable_format_assertions();
    compiler.add_resource("schema.json", schema).unwrap();
    let schema = compiler.compile("schema.json", &mut schemas).unwrap();
    assert!(
        schemas
            .validate(
                &json!({"schema_version": 1, "source": "demo", "nodes": [{"new": 1}]}),
                schema
            )
            .is_err()
    );

    let sparse = node("g03", "CPUAlloc=1 State=MIXED+DRAIN Gres=gpu:2")
        + &partition("main", "MaxTime=UNLIMITED");
    for view in VIEWS {
        let key = view.split(' ').next().unwrap();
        let listed = cinfo(&format!("fields {key} --json")).json();
        let every = listed["fields"]
            .as_array()
            .unwrap()
            .iter()
            .map(|field| field["name"].as_str().unwrap());
        let arguments = format!("{view} --json -o {}", every.collect::<Vec<_>>().join(","));
        for ran in [
            demo(&arguments),
            from(&sparse, &arguments),
            from(sparse.clone() + &job("1", ""), &arguments),
        ] {
            let output = serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{ran:#?}"));
            schemas.validate(&output, schema).unwrap_or_else(|error| panic!("{view}: {error:#}"));
        }
    }
}

#[test]
fn fields_are_chosen_added_and_spelt_slurms_way() {
    let first_line = |arguments| demo(arguments).text().lines().next().unwrap().to_owned();
    assert_eq!(first_line("--csv -o NodeName,cputot,load"), "name,cpus_total,load");
    let added = first_line("-o +load");
    assert!(added.starts_with("NODE ") && added.ends_with(" LOAD"), "{added}");
    assert_eq!(demo("-w c04 --no-header -o name,cpus_free").text(), "c04  40\n");
    demo("-o cpu_free").fails(2, &["did you mean 'cpus_free'"]);
    demo("-sort speed").fails(2, &["node, type, partition, cpu, memory, gpu, state"]);
}

#[test]
fn a_cell_of_several_figures_sorts_by_its_first() {
    for (view, cell, figures) in [
        ("", "gpu_use", "gpus_used,gpus_total"),
        ("jobs", "when", "time_left,start_time"),
        ("jobs", "cpus", "cpus_requested,cpus_alloc"),
        ("jobs", "memory", "mem_requested_mib,mem_alloc_mib"),
        ("jobs", "gpus", "gpus_requested,gpus_alloc"),
        ("partitions", "nodes", "nodes_idle"),
        ("partitions", "cpus", "cpus_free"),
        ("partitions", "gpus", "gpus_free"),
        ("partitions", "mem_per_cpu_gb", "mem_per_cpu_mib"),
        ("fit", "when", "max_time,estimated_start"),
    ] {
        let names = |key| demo(&format!("{view} --names --sort {key}")).text();
        assert_eq!(names(cell), names(figures), "{view} {cell}");
    }
}

#[test]
fn csv_has_the_keys_and_rows_of_json() {
    for (view, key) in [("", "nodes"), ("gpus", "gpus"), ("jobs", "jobs"), ("problems", "problems")]
    {
        let rows = demo(&format!("{view} --json")).json()[key].take();
        let text = demo(&format!("{view} --csv")).text();
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let mut header: Vec<String> = reader.headers().unwrap().iter().map(str::to_owned).collect();
        header.sort();
        assert!(header.iter().eq(rows[0].as_object().unwrap().keys()), "{view}");
        assert_eq!(reader.records().map(Result::unwrap).count(), rows.as_array().unwrap().len());
    }
}

#[test]
fn users_text_stays_text() {
    let reason = "=cmd(\"a,b\")\x1b]0;x\x07\u{9b}2J\u{202e}";
    let text = node("n1", &format!("State=DOWN Reason={reason}"));
    assert_eq!(
        from(&text, "--csv --no-header -o reason").text(),
        "\"'=cmd(\"\"a,b\"\")�]0;x��2J�\"\n"
    );
    assert_eq!(from(&text, "--json").json()["nodes"][0]["reason"], reason);
    for arguments in ["", "--json", "node n1", "problems"] {
        let output = from(&text, arguments).text();
        assert!(
            output.contains("=cmd") && !output.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
            "{output:?}"
        );
    }
}

#[test]
fn colour_adds_nothing_but_colour() {
    let long: String = (1..=150).map(|number| node(&format!("n{number}"), "")).collect();
    let mut pairs = vec![(from(&long, "--color always").text(), from(&long, "").text())];
    pairs.extend(
        VIEWS.map(|view| (demo(&format!("{view} --color always")).text(), demo(view).text())),
    );
    for (coloured, plain) in pairs {
        assert_ne!(coloured, plain);
        assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    }
}

#[test]
fn a_closed_pipe_is_success_and_a_full_disk_is_failure() {
    for arguments in [
        "--demo",
        "--demo --csv",
        "--demo --json",
        "--demo --watch",
        "--help",
        "man",
        "completions zsh",
    ] {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(command(arguments).stdout(writer));
        assert_eq!((ran.code, ran.stderr.as_str()), (Some(0), ""), "{arguments}");
        if cfg!(target_os = "linux") {
            let full = File::create("/dev/full").unwrap();
            Ran::of(command(arguments).stdout(full)).fails(1, &["No space left"]);
        }
    }
}

#[test]
fn in_a_pipe_a_long_cell_is_whole_and_widens_no_other_row() {
    let long = "x".repeat(500);
    let text = node("n1", &format!("Comment={long}")) + &node("n2", "Comment=short");
    assert_eq!(
        from(text, "--no-header -o comment,name").text(),
        format!("{long}  n1\nshort  n2\n")
    );
}

#[test]
fn watched_json_comes_one_document_to_a_line() {
    let mut child = command("gpus --demo --json --watch=2").stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines().take(2);
    let documents: Vec<Value> =
        lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
    assert_eq!(documents[1]["gpus"][0]["type"], "a40");
    assert!(child.wait().unwrap().success());
}
