//! Metrics and their series, whatever they measure.

use std::collections::BTreeMap;

use crate::process::printable::printable;

/// A name and a value.
pub type Label<'a> = (&'static str, &'a str);

pub type Labels = Vec<(&'static str, String)>;

/// A gauge.
#[derive(Debug)]
pub struct Metric {
    /// Without the `cinfo_` that starts them all.
    pub name: String,
    pub help: &'static str,
    pub series: BTreeMap<Labels, f64>,
}

/// Metrics in the order in which they were first given a figure.
#[derive(Debug, Default)]
pub struct MetricSet {
    pub metrics: Vec<Metric>,
    /// The value of the `cluster` label of the figures that are added next.
    pub(super) cluster: String,
}

/// A metric that takes figures. One that is unknown is left out.
pub struct Gauge<'s> {
    series: &'s mut BTreeMap<Labels, f64>,
    cluster: &'s str,
}

impl MetricSet {
    pub(super) fn gauge(&mut self, name: &str, help: &'static str) -> Gauge<'_> {
        let position = self.metrics.iter().position(|metric| metric.name == name);
        let position = position.unwrap_or_else(|| {
            self.metrics.push(Metric { name: name.to_owned(), help, series: BTreeMap::new() });
            self.metrics.len() - 1
        });
        Gauge { series: &mut self.metrics[position].series, cluster: &self.cluster }
    }
}

impl Gauge<'_> {
    pub fn add(&mut self, labels: &[Label], amount: impl Into<Option<u64>>) {
        if let Some(amount) = amount.into() {
            *self.value(labels) += amount as f64;
        }
    }

    /// A series for each state, with a `state` label after the others.
    pub fn add_states(
        mut self,
        labels: &[Label],
        states: impl IntoIterator<Item = (impl AsRef<str>, impl Into<Option<u64>>)>,
    ) {
        for (state, amount) in states {
            self.add(&[labels, &[("state", state.as_ref())]].concat(), amount);
        }
    }

    pub fn raise_to(&mut self, labels: &[Label], figure: impl Into<Option<f64>>) {
        if let Some(figure) = figure.into() {
            let value = self.value(labels);
            *value = value.max(figure);
        }
    }

    /// Texts that differ only in control characters share a series, as a series that is given
    /// twice makes a collector refuse the file.
    fn value(&mut self, labels: &[Label]) -> &mut f64 {
        let labels = [("cluster", self.cluster)].into_iter().chain(labels.iter().copied());
        let labels = labels.map(|(name, text)| (name, printable(text).into_owned()));
        self.series.entry(labels.collect()).or_default()
    }
}

pub fn bytes(mib: u64) -> u64 {
    mib.saturating_mul(1 << 20)
}
