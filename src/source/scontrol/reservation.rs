//! A record of `scontrol show reservation`.

use jiff::Timestamp;

use super::fields::{Context, Field, Pairs, Parsed, fields};
use crate::model::{NameList, Reservation, Text, hostlist, tres};

fields! {
    name: "ReservationName",
    start: "StartTime",
    end: "EndTime",
    nodes: "Nodes",
    flags: "Flags",
    tres: "TRES",
    users: "Users",
    groups: "Groups",
    accounts: "Accounts",
}

/// `times` replace those of the text.
pub fn parse(
    text: &str,
    times: Option<(Timestamp, Timestamp)>,
    context: &mut Context,
) -> Parsed<Reservation> {
    let mut fields = Fields::new();
    let mut cores: Vec<(Text, u32)> = Vec::new();
    let mut node = "";
    for pair in Pairs::new(text).take_while(|pair| pair.key != "Comment") {
        match pair.key {
            "NodeName" => node = pair.value,
            "CoreIDs" => {
                cores.push((node.into(), hostlist::count_numbers(pair.value).unwrap_or(0)))
            }
            key => fields.fill(key, pair.value)?,
        }
    }
    // One that holds only licences lists none.
    if !fields.nodes.is("") {
        fields.nodes.present()?;
    }
    let mut time = |field: Field| {
        let time = context.time(Some(field.present()?));
        time.ok_or_else(|| field.invalid("save it again without SLURM_TIME_FORMAT"))
    };
    let (start, end) = match times {
        Some(times) => times,
        None => (time(fields.start)?, time(fields.end)?),
    };
    let flags = NameList::from(context.text(fields.flags));
    Ok(Reservation {
        name: fields.name.present()?.into(),
        start,
        end,
        nodes: context.hostlist(fields.nodes)?,
        cores,
        holds_gres: tres::generic(fields.tres.get().unwrap_or_default()).next().is_some(),
        is_maintenance: flags.contains("MAINT"),
        is_flexible: flags.contains("FLEX"),
        users: context.text(fields.users).into(),
        accounts: context.text(fields.accounts).into(),
        groups: context.text(fields.groups).into(),
    })
}
