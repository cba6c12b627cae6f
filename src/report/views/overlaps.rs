//! The table of jobs that will overlap a reservation, which several views end with.

use crate::{
    model::time::Limit,
    report::{
        Report,
        fields::{Field, Row, Scope, Unit, layout::Layout, value::Value},
        page::Block,
        wording::missing::why_jobs_are_unknown,
    },
    totals::overlaps::{Overlap, overlaps},
};

/// Maintenance of a whole cluster may overlap thousands of jobs.
const MAX_SHOWN: usize = 10;

type F = Field<Overlap>;

impl Row for Overlap {
    const KEY: &'static str = "overlaps";

    const COLUMNS: &'static [&'static str] = &["reservation", "job", "user", "nodes", "overrun"];

    const FIELDS: &'static [F] = &[
        F::new("reservation", Unit::Text, |row, _| (&row.reservation).into())
            .means("A reservation that has yet to begin"),
        F::new("start_time", Unit::Time, |row, _| row.start.into()).means("When it begins"),
        F::new("job", Unit::Id, |row, scope| scope.cluster.job(row.job).to_string().into())
            .means("A running job that may still hold some of its nodes then"),
        F::new("user", Unit::Name, |row, scope| (&scope.cluster.job(row.job).user).into())
            .means("The job's owner"),
        F::new("nodes", Unit::Hostlist, |row, _| Value::hosts(&row.nodes))
            .means("The nodes that the two share, as a hostlist"),
        F::new("overrun", Unit::Seconds, |row, _| {
            row.job_end.map_or(Limit::Unlimited, |end| Limit::between(row.start, end)).into()
        })
        .means("How long the job may run past that start; null if nothing ends it")
        .heading("PAST ITS\nSTART")
        .nullable(),
    ];
}

pub fn add<'a>(report: &mut Report<'a>, scope: Scope<'a>, is_chosen: impl Fn(&str) -> bool) {
    let Some(rows) = overlaps(scope.cluster, is_chosen) else {
        if scope.cluster.reservations.is_loaded() {
            let cause = why_jobs_are_unknown(scope.cluster);
            report.note(format!("Whether jobs will overlap a reservation is unknown: {cause}."));
        }
        return report.add_key(Overlap::KEY, Value::Unknown);
    };
    if !rows.is_empty() {
        report.show(Block::Heading("Running jobs that will overlap a reservation".to_owned()));
        let shown = Vec::from_iter(rows.iter().take(MAX_SHOWN).cloned());
        report.show(Block::Table(Layout::<Overlap>::usual().table(shown, scope)));
    }
    if rows.len() > MAX_SHOWN {
        report.note(format!("And {} more, which --json lists.", rows.len() - MAX_SHOWN));
    }
    report.add_data(Layout::<Overlap>::complete().table(rows, scope));
}
