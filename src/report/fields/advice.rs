//! What to ask for next time, as a sentence and as sbatch's options.

use super::{
    Field, Row, Unit,
    value::{NestedRow, Value},
};
use crate::model::{MemoryLimit, sizing::Sizing, tres};

pub struct Advice {
    pub change: String,
    pub options: String,
}

impl Row for Advice {
    const KEY: &'static str = "advice";

    const COLUMNS: &'static [&'static str] = &["options"];

    const FIELDS: &'static [Field<Self>] = &[
        Field::new("change", Unit::Prose, |row: &Self, _| row.change.as_str().into())
            .means("What to ask for, in words"),
        Field::new("options", Unit::Prose, |row: &Self, _| row.options.as_str().into())
            .means("The options for sbatch, in place of those that the job had"),
    ];
}

impl Advice {
    pub fn new(sizing: Sizing) -> Self {
        let (more, many) = if sizing.is_larger { ("more", "more") } else { ("less", "fewer") };
        let memory = sizing.memory.map(|memory| match memory {
            MemoryLimit::PerNode(mib) => format!("--mem={}", tres::write_mib(mib)),
            MemoryLimit::PerCpu(mib) => format!("--mem-per-cpu={}", tres::write_mib(mib)),
        });
        let cpus = sizing.cpus.map(|cpus| format!("--ntasks=1 --cpus-per-task={cpus}"));
        let time = sizing.time.map(|time| format!("--time={time}"));
        let changes = [
            cpus.as_ref().map(|_| format!("{many} CPUs")),
            sizing.changes_memory.then(|| format!("{more} memory")),
            time.as_ref()
                .map(|_| if sizing.is_longer { "more time" } else { "less time" }.to_owned()),
        ];
        let mut changes: Vec<String> = changes.into_iter().flatten().collect();
        let last = changes.pop().unwrap_or_default();
        let and = if changes.is_empty() { "" } else { " and " };
        Self {
            change: format!("{}{and}{last}", changes.join(", ")),
            options: [cpus, memory, time].into_iter().flatten().collect::<Vec<_>>().join(" "),
        }
    }

    /// The value of a field that works the advice out when it is asked for.
    pub fn nested(sizing: Option<Sizing>) -> Value<'static> {
        let row = |Self { change, options }| {
            let names = Self::FIELDS.iter().map(|field| field.about.name);
            let fields = names.zip([change.into(), options.into()]).collect();
            NestedRow { fields, in_brief: Self::COLUMNS }
        };
        Value::Rows(sizing.map(Self::new).map(row).into_iter().collect())
    }
}
