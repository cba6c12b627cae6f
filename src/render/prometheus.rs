//! Metrics as Prometheus text.

use std::{
    fmt,
    io::{self, Write},
};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, text},
    metrics::MetricType,
    registry::Registry,
};

use crate::report::views::metrics::MetricSet;

/// Samples have no timestamps, which node_exporter's textfile collector would refuse.
pub fn write(out: &mut dyn Write, set: MetricSet) -> io::Result<()> {
    let mut registry = Registry::with_prefix("cinfo");
    registry.register_collector(Box::new(set));
    let mut page = String::new();
    text::encode_registry(&mut page, &registry).map_err(io::Error::other)?;
    out.write_all(page.as_bytes())
}

impl Collector for MetricSet {
    fn encode(&self, mut encoder: DescriptorEncoder) -> fmt::Result {
        for metric in self.metrics.iter().filter(|metric| !metric.series.is_empty()) {
            let mut gauge =
                encoder.encode_descriptor(&metric.name, metric.help, None, MetricType::Gauge)?;
            for (labels, &value) in &metric.series {
                let mut series = gauge.encode_family(labels)?;
                // A count reads better without the `.0` of a float.
                match value as i64 {
                    whole if whole as f64 == value => series.encode_gauge(&whole)?,
                    _ => series.encode_gauge(&value)?,
                }
            }
        }
        Ok(())
    }
}
