//! A field: the one definition behind `-o`, `--sort`, JSON, CSV, the schema and the docs.

pub mod advice;
pub mod job;
pub mod layout;
pub mod node;
pub mod table;
pub mod value;

use self::value::{NestedRow, Value};
use crate::model::Cluster;

pub const CLUSTER: &str = "cluster";

/// A kind of row, with its table of fields.
pub trait Row: Sized + 'static {
    /// Where the rows stand in JSON.
    const KEY: &'static str;
    /// The first is the one that `--names` prints.
    const FIELDS: &'static [Field<Self>];
    /// The columns of the table when `-o` does not choose. For a nested row, what a cell shows.
    const COLUMNS: &'static [&'static str];
    /// Those of them that a narrow terminal does without, the first to go first.
    const DISPENSABLE: &'static [&'static str] = &[];
    /// Words that `--sort` takes before it tries names and aliases, each with its field.
    const SORT_KEYS: &'static [(&'static str, &'static str)] = &[];

    /// Every kind of row has this field after its own, unless it is nested.
    const CLUSTER: &'static Field<Self> =
        &Field::new(CLUSTER, Unit::Name, |_, scope| scope.cluster.name.as_ref().into())
            .means("The cluster's name; tables show it when there are several")
            .nullable();

    /// Whether `--names` prints the rows' nodes.
    const IS_NAMED_BY_HOSTS: bool = false;

    /// The nodes that `--hostlist` prints for this row.
    fn hosts(&self) -> Vec<String> {
        Vec::new()
    }

    /// What orders the rows of several clusters when `--sort` does not; otherwise each follows the last.
    fn merit(&self) -> Vec<Value<'static>> {
        Vec::new()
    }

    /// What tells the row from the others in a later read, where its first field would not.
    fn identity(&self) -> Option<String> {
        None
    }

    fn subject(&self) -> Subject {
        Subject::Nodes(self.hosts())
    }

    /// Whether `--names` and `--hostlist` include this row.
    fn is_listed(&self) -> bool {
        true
    }
}

/// What a row is about, which another view can tell more of.
pub enum Subject {
    Nodes(Vec<String>),
    Partition(String),
    GpuType(String),
    Job(String),
}

/// The value of a field whose unit is `Unit::Rows(R::KEY)`.
pub fn nested<'a, R: Row>(rows: &'a [R], scope: Scope<'a>) -> Value<'a> {
    let nested_row = |row| {
        let fields = R::FIELDS.iter().filter(|field| !field.about.is_composite);
        let fields = fields.map(|field| (field.about.name, (field.value)(row, scope))).collect();
        NestedRow { fields, in_brief: R::COLUMNS }
    };
    Value::Rows(rows.iter().map(nested_row).collect())
}

/// What a field may consult besides its row.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub cluster: &'a Cluster,
    /// The partitions that the user chose; with none, all count.
    pub partitions: &'a [String],
}

pub type Getter<R> = for<'a> fn(&'a R, Scope<'a>) -> Value<'a>;

pub struct Field<R> {
    pub about: About,
    pub value: Getter<R>,
}

#[derive(Clone, Copy)]
pub struct About {
    pub name: &'static str,
    pub unit: Unit,
    pub meaning: &'static str,
    /// A `\n` marks where it folds on a narrow terminal. Without one, the name serves.
    pub heading: Option<&'static str>,
    pub aliases: &'static [&'static str],
    pub is_nullable: bool,
    /// It puts other fields in one cell, or draws on them; programs get it only if they ask.
    pub is_composite: bool,
    /// The fields that order it, where its own text would not.
    pub sorts_as: &'static [&'static str],
    pub needs_partitions: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    /// Text that is never shortened.
    Name,
    /// Text that is shortened only when it is far longer than usual.
    Id,
    Text,
    /// Text that is wrapped, and never cut.
    Prose,
    /// Text that names GPU types, which is shortened only so that they can still be told apart.
    GpuType,
    Hostlist,
    /// A bar of node states.
    States,
    List,
    Word(&'static [&'static str]),
    Flag,
    Count,
    Mib,
    Gb,
    Mhz,
    Load,
    Seconds,
    Hours,
    /// Of priority, which may be below 0.
    Points,
    Time,
    Percent,
    /// From 0 to 1.
    Share,
    /// Numbers within text, such as `2 of 4`.
    Figures,
    GpuList,
    CountByType,
    /// Nested rows, of the kind that has this key.
    Rows(&'static str),
}

impl Unit {
    pub fn label(self) -> &'static str {
        match self {
            Self::Name
            | Self::Id
            | Self::Text
            | Self::Figures
            | Self::Prose
            | Self::GpuType
            | Self::Hostlist
            | Self::States => "text",
            Self::List | Self::GpuList | Self::Rows(_) => "list",
            Self::Word(_) => "word",
            Self::Flag => "yes/no",
            Self::Count | Self::CountByType => "count",
            Self::Mib => "MiB",
            Self::Gb => "GB",
            Self::Mhz => "MHz",
            Self::Load => "CPUs",
            Self::Seconds => "seconds",
            Self::Hours => "hours",
            Self::Points => "points",
            Self::Time => "time",
            Self::Percent => "percent",
            Self::Share => "share",
        }
    }
}

impl<R> Field<R> {
    pub const fn new(name: &'static str, unit: Unit, value: Getter<R>) -> Self {
        let about = About {
            name,
            unit,
            meaning: "",
            heading: None,
            aliases: &[],
            is_nullable: false,
            is_composite: false,
            sorts_as: &[],
            needs_partitions: false,
        };
        Self { about, value }
    }

    pub const fn means(mut self, meaning: &'static str) -> Self {
        self.about.meaning = meaning;
        self
    }

    pub const fn heading(mut self, heading: &'static str) -> Self {
        self.about.heading = Some(heading);
        self
    }

    pub const fn aliases(mut self, aliases: &'static [&'static str]) -> Self {
        self.about.aliases = aliases;
        self
    }

    pub const fn nullable(mut self) -> Self {
        self.about.is_nullable = true;
        self
    }

    pub const fn composite(mut self, heading: &'static str) -> Self {
        self.about.is_composite = true;
        self.nullable().heading(heading)
    }

    pub const fn sorts_as(mut self, names: &'static [&'static str]) -> Self {
        self.about.sorts_as = names;
        self
    }

    pub const fn needs_partitions(mut self) -> Self {
        self.about.needs_partitions = true;
        self
    }
}

impl About {
    /// The name, then the aliases.
    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }
}
