//! A record of `scontrol show reservation`.

use jiff::Timestamp;

use super::fields::{Context, Pairs, Parsed, RawValue, fields};
use crate::model::{
    Reservation, ReservationFlags, Text,
    coverage::{RESERVATION_FLAGS, RESERVATION_SETTINGS},
    hostlist,
};

fields! {
    start: "StartTime",
    end: "EndTime",
    nodes: "Nodes",
    flags: "Flags",
    tres: "TRES",
    users: "Users",
    groups: "Groups",
    accounts: "Accounts",
    qos: "QOS",
    allowed_partitions: "AllowedPartitions",
    partition: "PartitionName",
    licenses: "Licenses",
}

/// `times` replace those of the text.
pub fn parse(
    text: &str,
    times: Option<(Timestamp, Timestamp)>,
    context: &mut Context,
) -> Parsed<Reservation> {
    // The name may hold spaces.
    let (name, _) = text.split_once(" StartTime=").ok_or("it is cut off: it lacks StartTime")?;
    let (name, text) = (name.trim_start_matches("ReservationName="), &text[name.len()..]);
    let mut fields = Fields::new();
    let mut cores: Vec<(Text, u32)> = Vec::new();
    let mut node = "";
    let mut unmodelled = Vec::new();
    for pair in Pairs::new(text).take_while(|pair| pair.key != "Comment") {
        unmodelled.extend(RESERVATION_SETTINGS.gap_in(pair.key, pair.value));
        match pair.key {
            "NodeName" => node = pair.value,
            "CoreIDs" => {
                cores.push((node.into(), hostlist::count_numbers(pair.value).unwrap_or(0)))
            }
            key => fields.fill(key, pair.value)?,
        }
    }
    // A reservation of only licences has an empty `Nodes`.
    if !fields.nodes.is("") {
        fields.nodes.present()?;
    }
    let mut time = |field: RawValue| {
        let time = context.time(Some(field.present()?));
        time.ok_or_else(|| field.invalid("save it again without SLURM_TIME_FORMAT"))
    };
    let (start, end) = match times {
        Some(times) => times,
        None => (time(fields.start)?, time(fields.end)?),
    };
    // PURGE_COMP comes with a time.
    let words = fields.flags.get().into_iter().flat_map(|flags| flags.split(','));
    let words = words.filter_map(|flag| flag.split('=').next());
    unmodelled.extend(words.clone().filter_map(|word| RESERVATION_FLAGS.gap(word)));
    Ok(Reservation {
        name: name.into(),
        start,
        end,
        nodes: context.hostlist(fields.nodes)?,
        cores,
        tres: context.text(fields.tres),
        licenses: context.text(fields.licenses),
        flags: words.filter_map(ReservationFlags::from_name).collect(),
        partition: context.text(fields.partition),
        qos: context.text(fields.qos).into(),
        allowed_partitions: context.text(fields.allowed_partitions).into(),
        unmodelled,
        users: context.text(fields.users).into(),
        accounts: context.text(fields.accounts).into(),
        groups: context.text(fields.groups).into(),
    })
}
