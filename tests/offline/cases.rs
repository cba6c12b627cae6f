//! The records in `tests/cases`.

use std::fs;

use serde_json::{Map, Value};

use crate::harness::{ROOT, cinfo};

#[test]
fn each_case_gives_its_expected_values() {
    let folder = format!("{ROOT}/tests/cases");
    let expected = fs::read(format!("{folder}/expected.json")).unwrap();
    let expected: Map<String, Value> = serde_json::from_slice(&expected).unwrap();
    let files = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files: Vec<String> = files.filter(|name| name.ends_with(".txt")).collect();
    assert_eq!(files.len(), expected.len());

    for file in files {
        let fields = "name,state,cpus_free,mem_free_mib,gpus,reason";
        let output = cinfo(&format!("--json -o {fields} --from tests/cases/{file}")).json();
        let by_name = |node: &Value| {
            let mut node = node.as_object().unwrap().clone();
            (node.remove("name").unwrap().as_str().unwrap().to_owned(), Value::Object(node))
        };
        let nodes: Map<_, _> = output["nodes"].as_array().unwrap().iter().map(by_name).collect();
        assert_eq!(Value::Object(nodes), expected[&file], "{file}");
    }
}
