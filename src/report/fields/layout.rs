//! Which fields of a view are shown, and in what order of rows.

use std::{borrow::Borrow, cmp::Ordering};

use super::{
    Field, Row, Scope, Subject,
    table::{Column, Place, Rows, Table},
    value::Value,
};
use crate::{
    error::{Error, Result},
    model::natural,
};

pub struct Layout<R: Row> {
    has_chosen_fields: bool,
    fields: Vec<&'static Field<R>>,
    dispensable: &'static [&'static str],
    sort: Vec<&'static Field<R>>,
    reverse: bool,
}

impl<R: Row> Layout<R> {
    /// The columns that people see unless they choose.
    pub fn usual() -> Self {
        Self::of_fields(R::COLUMNS)
    }

    /// Every field but the composite ones, which is what programs get.
    pub fn complete() -> Self {
        let fields = all_fields().filter(|field| !field.about.is_composite).collect();
        Self {
            has_chosen_fields: false,
            fields,
            dispensable: R::DISPENSABLE,
            sort: Vec::new(),
            reverse: false,
        }
    }

    /// For a view that shows people every field.
    pub fn without_cluster(mut self) -> Self {
        self.fields.retain(|field| field.about.name != R::CLUSTER.about.name);
        self
    }

    pub fn of_fields(names: &[&str]) -> Self {
        Self { fields: fields_named(names).collect(), ..Self::complete() }
    }

    pub fn with(mut self, name: &str) -> Self {
        self.fields.extend(fields_named(&[name]));
        self
    }

    /// In place of [`Row::DISPENSABLE`].
    pub fn dispensing(self, dispensable: &'static [&'static str]) -> Self {
        Self { dispensable, ..self }
    }

    /// Replaces the fields with `names`, or adds those if the first starts with `+`.
    pub fn choose(mut self, names: &[String]) -> Result<Self> {
        if names.first().is_some_and(|first| !first.starts_with('+')) {
            self.fields.clear();
        }
        for name in names {
            let name = name.trim().trim_start_matches('+');
            let field = find(name).ok_or_else(|| unknown::<R>("field", name, &[]))?;
            if self.fields.iter().all(|shown| shown.about.name != field.about.name) {
                self.fields.push(field);
            }
            self.has_chosen_fields = true;
        }
        Ok(self)
    }

    pub fn sorted(mut self, keys: &[String], reverse: bool) -> Result<Self> {
        for key in keys.iter().map(|key| key.trim()) {
            let fixed = R::SORT_KEYS.iter().find(|(word, _)| word.eq_ignore_ascii_case(key));
            let field = find(fixed.map_or(key, |(_, name)| name));
            let field = field.ok_or_else(|| unknown::<R>("sort key", key, R::SORT_KEYS))?;
            self.sort.extend(ordering_fields(field));
        }
        self.reverse = reverse;
        Ok(self)
    }

    /// Whether the user chose fields or an order.
    pub fn is_custom(&self) -> bool {
        self.has_chosen_fields || self.reverse || !self.sort.is_empty()
    }

    pub fn has_chosen_fields(&self) -> bool {
        self.has_chosen_fields
    }

    /// Whether it shows or sorts by this field.
    pub fn uses(&self, name: &str) -> bool {
        self.fields.iter().chain(&self.sort).any(|field| field.about.name == name)
    }

    pub fn needs_partitions(&self) -> bool {
        self.fields.iter().chain(&self.sort).any(|field| field.about.needs_partitions)
    }

    /// Rows that tie keep their order.
    pub fn table<'a>(&self, rows: Vec<impl Borrow<R> + 'a>, scope: Scope<'a>) -> Table<'a> {
        let column = |Field { about, .. }: &Field<R>| Column {
            drop_rank: self
                .dispensable
                .iter()
                .position(|&name| name == about.name && !self.has_chosen_fields),
            ..about.into()
        };
        let columns = self.fields.iter().copied().map(column).collect();
        let order = self.order(&rows, scope);
        let is_custom = self.is_custom();
        Table::new(
            R::KEY,
            columns,
            Listed {
                fields: self.fields.clone(),
                sort: self.sort.clone(),
                is_reversed: self.reverse,
                rows,
                order,
                is_custom,
                scope,
            },
        )
    }

    /// The positions of `rows`, sorted.
    pub fn order(&self, rows: &[impl Borrow<R>], scope: Scope) -> Vec<usize> {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        let values =
            |field: &&Field<R>| rows.iter().map(|row| (field.value)(row.borrow(), scope)).collect();
        let keys: Vec<Vec<Value>> = self.sort.iter().map(values).collect();
        if !keys.is_empty() {
            order.sort_by(|&a, &b| {
                let mut orders = keys.iter().map(|key| key[a].compare(&key[b], self.reverse));
                orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
            });
        } else if self.reverse {
            order.reverse();
        }
        order
    }
}

pub fn all_fields<R: Row>() -> impl Iterator<Item = &'static Field<R>> {
    R::FIELDS.iter().chain([R::CLUSTER])
}

fn find<R: Row>(name: &str) -> Option<&'static Field<R>> {
    all_fields()
        .find(|field| field.about.spellings().any(|spelling| spelling.eq_ignore_ascii_case(name)))
}

fn ordering_fields<R: Row>(field: &'static Field<R>) -> impl Iterator<Item = &'static Field<R>> {
    let others = field.about.sorts_as;
    others.is_empty().then_some(field).into_iter().chain(fields_named(others))
}

fn fields_named<R: Row>(names: &[&str]) -> impl Iterator<Item = &'static Field<R>> {
    names.iter().map(|name| find(name).expect("a view names only its own fields"))
}

pub fn value_of<'a, R: Row>(row: &'a R, name: &str, scope: Scope<'a>) -> Value<'a> {
    fields_named::<R>(&[name]).next().map_or(Value::Empty, |field| (field.value)(row, scope))
}

fn unknown<R: Row>(what: &str, name: &str, first: &[(&'static str, &str)]) -> Error {
    let words = first.iter().map(|&(word, _)| word);
    let names = all_fields::<R>().map(|field| field.about.name);
    let valid: Vec<&str> =
        words.clone().chain(names.filter(|name| words.clone().all(|word| word != *name))).collect();
    let aliases = R::FIELDS.iter().flat_map(|field| field.about.aliases.iter().copied());
    let advice = format!("Valid: {}\n  `cinfo fields {}` explains them.", valid.join(", "), R::KEY);
    Error::unknown(what, name, valid.into_iter().chain(aliases), &advice)
}

struct Listed<'a, R: Row, B> {
    fields: Vec<&'static Field<R>>,
    sort: Vec<&'static Field<R>>,
    is_reversed: bool,
    rows: Vec<B>,
    order: Vec<usize>,
    is_custom: bool,
    scope: Scope<'a>,
}

impl<R: Row, B: Borrow<R>> Listed<'_, R, B> {
    fn row(&self, row: usize) -> &R {
        self.rows[self.order[row]].borrow()
    }

    fn listed(&self) -> impl Iterator<Item = &R> {
        self.order.iter().map(|&row| self.rows[row].borrow()).filter(|row| row.is_listed())
    }
}

impl<R: Row, B: Borrow<R>> Rows for Listed<'_, R, B> {
    fn count(&self) -> usize {
        self.rows.len()
    }

    fn value(&self, row: usize, column: usize) -> Value<'_> {
        (self.fields[column].value)(self.row(row), self.scope)
    }

    fn sort_keys(&self, row: usize, column: usize) -> Vec<Value<'_>> {
        let value = |field: &Field<R>| (field.value)(self.row(row), self.scope);
        ordering_fields(self.fields[column]).map(value).collect()
    }

    fn place(&self, row: usize) -> Place<'_> {
        let row = self.row(row);
        let chosen = self.sort.iter().map(|field| (field.value)(row, self.scope));
        let keys = if self.sort.is_empty() { row.merit() } else { chosen.collect() };
        Place { keys, is_reversed: self.is_reversed }
    }

    fn identity(&self, row: usize) -> String {
        let row = self.row(row);
        row.identity().unwrap_or_else(|| (R::FIELDS[0].value)(row, self.scope).as_str().to_owned())
    }

    fn subject(&self, row: usize) -> Subject {
        self.row(row).subject()
    }

    fn names(&self) -> Vec<String> {
        let name = |row| (R::FIELDS[0].value)(row, self.scope).as_str().to_owned();
        match (R::IS_NAMED_BY_HOSTS, self.is_custom) {
            (false, _) => self.listed().map(name).collect(),
            (true, false) => natural::distinct(self.hosts()),
            (true, true) => self.hosts(),
        }
    }

    fn hosts(&self) -> Vec<String> {
        self.listed().flat_map(R::hosts).collect()
    }
}
