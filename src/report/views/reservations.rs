//! `cinfo reservations`: what is set aside, when and for whom.

use jiff::Timestamp;

use super::overlaps;
use crate::{
    error::Result,
    model::{Cluster, NameList, Needs, Reservation, WhoseRules, time::Limit},
    report::{
        Report, View,
        fields::{
            Field, Row, Scope, Unit,
            layout::Layout,
            value::{Tone, Value},
        },
        filters::HostSet,
        wording::missing::why_reservations_are_unknown,
    },
    scheduler::policy::reservation_access::admits_viewer,
};

pub struct Reservations {
    pub hosts: Option<HostSet>,
    pub layout: Layout<Reservation>,
    pub lists_overlaps: bool,
}

type F = Field<Reservation>;

impl Row for Reservation {
    const KEY: &'static str = "reservations";

    const COLUMNS: &'static [&'static str] =
        &["name", "when", "start_time", "end_time", "nodes", "usable", "purpose"];

    const DISPENSABLE: &'static [&'static str] = &["start_time", "end_time"];

    const FIELDS: &'static [F] = &[
        F::new("name", Unit::Name, |row, _| (&row.name).into())
            .means("The name to give sbatch --reservation")
            .heading("RESERVATION")
            .aliases(&["ReservationName"]),
        F::new("state", Unit::Word(&["active", "coming"]), |row, scope| {
            match row.is_active(scope.cluster.now) {
                true => Value::Word("Active", Tone::Special),
                false => Value::Word("Coming", Tone::Plain),
            }
        })
        .means("Whether it has begun"),
        F::new("start_time", Unit::Time, |row, _| row.start.into())
            .means("When it began or begins; if it repeats, this time or the next")
            .heading("START")
            .aliases(&["StartTime"]),
        F::new("end_time", Unit::Time, |row, _| end(row).into())
            .means("When it ends")
            .heading("END")
            .aliases(&["EndTime"])
            .nullable(),
        F::new("when", Unit::Name, when)
            .means("The time until it begins, and how long it will then last")
            .composite("WHEN")
            .sorts_as(&["start_time"]),
        F::new("nodes", Unit::Hostlist, |row, _| Value::hostlist(row.nodes.to_string()))
            .means("The nodes that it takes, wholly or in part")
            .aliases(&["NodeList"])
            .nullable(),
        F::new("node_count", Unit::Count, |row, _| row.nodes.len().into())
            .means("How many they are")
            .aliases(&["NodeCnt"]),
        F::new("tres", Unit::Text, |row, _| row.tres.as_ref().into())
            .means("What it holds in all, as Slurm writes it")
            .nullable(),
        F::new("licenses", Unit::Text, |row, _| row.licenses.as_ref().into())
            .means("The licences that it holds")
            .nullable(),
        F::new("partition", Unit::Name, |row, _| row.partition.as_ref().into())
            .means("The partition that it was taken from, if one was named")
            .aliases(&["PartitionName"])
            .nullable(),
        F::new("flags", Unit::List, |row, _| {
            Value::list(row.flags.iter_names().map(|(name, _)| name))
        })
        .means("Those of its flags that bear on where and when jobs start"),
        F::new("users", Unit::List, |row, _| (&row.users).into())
            .means("The users that it is for; a name after - is shut out"),
        F::new("groups", Unit::List, |row, _| (&row.groups).into()).means("Likewise for groups"),
        F::new("accounts", Unit::List, |row, _| (&row.accounts).into())
            .means("Likewise for accounts"),
        F::new("qos", Unit::List, |row, _| (&row.qos).into()).means("Likewise for QOS"),
        F::new("usable", Unit::Flag, |row, scope| {
            Value::or_unknown(admits_viewer(scope.cluster, row))
        })
        .means("Whether you may use it, under some account and QOS of yours")
        .heading("FOR\nME")
        .nullable(),
        F::new("purpose", Unit::Prose, |row, _| purpose(row).into())
            .means("Whether it is maintenance or repeats, its licences, and whom it is for")
            .composite("DETAIL"),
    ];

    fn hosts(&self) -> Vec<String> {
        self.nodes.names()
    }
}

fn end(reservation: &Reservation) -> Option<Timestamp> {
    (reservation.end < Timestamp::MAX).then_some(reservation.end)
}

fn when<'a>(reservation: &'a Reservation, scope: Scope<'a>) -> Value<'a> {
    let (now, start) = (scope.cluster.now, reservation.start);
    let begins = if start > now {
        format!("in {}", Limit::between(now, start).roughly())
    } else {
        "now".to_owned()
    };
    match end(reservation) {
        Some(end) => {
            format!("{begins}, for {}", Limit::between(start.max(now), end).roughly()).into()
        }
        None => format!("{begins}, no end").into(),
    }
}

fn purpose(reservation: &Reservation) -> String {
    let listed =
        |noun, names: &NameList| (!names.is_empty()).then(|| format!("{noun} {}", names.as_str()));
    let parts = [
        reservation.is_maintenance().then(|| "maintenance".to_owned()),
        reservation.period().map(|_| "repeats".to_owned()),
        (!reservation.cores.is_empty()).then(|| "some cores only".to_owned()),
        reservation.licenses.as_ref().map(|licenses| format!("licences {licenses}")),
        listed("users", &reservation.users),
        listed("groups", &reservation.groups),
        listed("accounts", &reservation.accounts),
        listed("QOS", &reservation.qos),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

impl View for Reservations {
    fn needs(&self) -> Needs {
        Needs {
            reservations: true,
            policy: true,
            overlaps: self.lists_overlaps,
            rules: self.layout.uses("usable").then_some(WhoseRules::Viewer),
            ..Needs::default()
        }
    }

    fn report<'a>(&'a self, cluster: &'a Cluster) -> Result<Report<'a>> {
        let mut report = Report::default();
        if !cluster.reservations.is_loaded() || cluster.reservations_are_private() {
            report.warnings.push(why_reservations_are_unknown(cluster).to_owned());
        }
        // Where they are private, Slurm still shows those that the viewer may use.
        let Some(reservations) = cluster.reservations.loaded() else {
            report.add_key(Reservation::KEY, Value::Unknown);
            return Ok(report);
        };
        let is_chosen = |reservation: &&Reservation| {
            reservation.end > cluster.now
                && self.hosts.as_ref().is_none_or(|hosts| hosts.meets(&reservation.nodes))
        };
        let mut chosen: Vec<&Reservation> = reservations.iter().filter(is_chosen).collect();
        chosen.sort_by_key(|reservation| (reservation.start, &reservation.name));
        let is_empty = chosen.is_empty();
        let scope = Scope { cluster, partitions: &[] };
        let table = self.layout.table(chosen, scope);
        if is_empty {
            report.note("No reservation is in force or coming.");
            report.add_data(table);
        } else {
            report.add_table(table);
        }
        if self.lists_overlaps {
            let is_chosen =
                |name: &str| self.hosts.as_ref().is_none_or(|hosts| hosts.contains(name));
            overlaps::add(&mut report, scope, is_chosen);
        }
        Ok(report)
    }
}
