//! The JSON Schema of `--json`, made from the tables of fields.

use serde_json::{Map, Value, json};

use super::{
    catalog,
    gpus::{BLOCKED_UNTYPED, QUEUED_UNTYPED},
    job,
};
use crate::report::fields::{About, Unit};

pub const VERSION: u64 = 1;

pub fn schema() -> Value {
    let mut properties = json!({
        "schema_version": {"const": VERSION},
        "source": {"enum": ["libslurm", "scontrol", "file", "demo", "snapshot"]},
        "cluster": {
            "description": "The cluster's name; null if it is unknown, or if there are several",
            "type": ["string", "null"],
        },
        "time": {
            "description": "When it was read, or the oldest of several; null for saved text",
            "type": ["string", "null"],
            "format": "date-time",
        },
        "clusters": {
            "description": "Where there are several: the cluster, time and other single values of each",
            "type": "array",
            "items": {"type": "object", "required": ["cluster", "time"]},
        },
        BLOCKED_UNTYPED: {
            "description": "GPUs of no particular type that blocked jobs ask for",
            "type": ["integer", "null"],
        },
        QUEUED_UNTYPED: {
            "description": "GPUs of no particular type that queued jobs ask for",
            "type": ["integer", "null"],
        },
    });
    let entries = catalog::entries();
    let is_nested = |key| {
        entries.iter().flat_map(|entry| &entry.fields).any(|about| about.unit == Unit::Rows(key))
    };
    let mut definitions = Map::new();
    for entry in &entries {
        let fields: Map<_, _> =
            entry.fields.iter().map(|about| (about.name.to_owned(), field(about))).collect();
        let row = json!({"type": "object", "properties": fields});
        if is_nested(entry.key) {
            definitions.insert(entry.key.to_owned(), row);
        } else {
            properties[entry.key] = json!({"type": ["array", "null"], "items": row});
        }
    }
    for key in [job::KEY, job::EARLIER_RUNS] {
        properties[key] = json!({"$ref": "#/properties/jobs"});
    }
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "cinfo --json",
        "description": "Each view writes some of these keys, and -o chooses among those of a row. \
                        Rows are null when they are unknown. Later releases may add keys.",
        "type": "object",
        "required": ["schema_version", "source"],
        "properties": properties,
        "$defs": definitions,
    })
}

fn field(about: &About) -> Value {
    let count = json!({"type": "integer", "minimum": 0});
    let mut schema = match about.unit {
        Unit::Name
        | Unit::Id
        | Unit::Text
        | Unit::Figures
        | Unit::Prose
        | Unit::GpuType
        | Unit::Hostlist
        | Unit::States => json!({"type": "string"}),
        Unit::List => json!({"type": "array", "items": {"type": "string"}}),
        Unit::Word(words) => json!({"type": "string", "enum": words}),
        Unit::Flag => json!({"type": "boolean"}),
        Unit::Count | Unit::Mib | Unit::Gb | Unit::Mhz | Unit::Seconds | Unit::Percent => count,
        Unit::Points => json!({"type": "number"}),
        Unit::Load | Unit::Share | Unit::Hours => json!({"type": "number", "minimum": 0}),
        Unit::Time => json!({"type": "string", "format": "date-time"}),
        Unit::CountByType => json!({"type": "object", "additionalProperties": count}),
        Unit::Rows(key) => json!({"type": "array", "items": {"$ref": format!("#/$defs/{key}")}}),
        Unit::GpuList => json!({"type": "array", "items": {
            "type": "object",
            "required": ["type", "total", "used"],
            "properties": {
                "type": {"type": "string"},
                "total": count,
                "used": {"type": ["integer", "null"], "minimum": 0},
            },
        }}),
    };
    if about.is_nullable {
        schema["type"] = json!([schema["type"], "null"]);
        if let Some(Value::Array(words)) = schema.get_mut("enum") {
            words.push(Value::Null);
        }
    }
    schema["description"] = about.meaning.into();
    schema
}
