//! A record of `scontrol show node`.

use std::sync::Arc;

use super::fields::{Context, Pair, Pairs, Parsed, fields, user_and_uid};
use crate::model::{Node, Reason, Status, gpu};

fields! {
    name: "NodeName",
    arch: "Arch",
    cores_per_socket: "CoresPerSocket",
    cpus_alloc: "CPUAlloc",
    cpus_effective: "CPUEfctv",
    cpus_total: "CPUTot",
    load: "CPULoad",
    available_features: "AvailableFeatures",
    active_features: "ActiveFeatures",
    gres: "Gres",
    gres_used: "GresUsed",
    mem_total: "RealMemory",
    mem_alloc: "AllocMem",
    os_free: "FreeMem",
    sockets: "Sockets",
    system_cores: "CoreSpecCount",
    system_cpus: "CPUSpecList",
    mem_system: "MemSpecLimit",
    state: "State",
    threads_per_core: "ThreadsPerCore",
    tmp_disk: "TmpDisk",
    weight: "Weight",
    restricted_cores: "RestrictedCoresPerGPU",
    owner: "Owner",
    mcs_label: "MCS_label",
    partitions: "Partitions",
    next_state: "NextState",
    boot_time: "BootTime",
    resume_time: "ResumeAfterTime",
    configured_tres: "CfgTRES",
    allocated_tres: "AllocTRES",
    comment: "Comment",
    extra: "Extra",
    reservation: "ReservationName",
}

/// The keys from the first free text on, in the order in which scontrol prints them.
const CLOSING_KEYS: [&str; 9] = [
    " Reason=",
    " Comment=",
    " Extra=",
    " InstanceId=",
    " InstanceType=",
    " ReservationName=",
    " TLSCertTokenSet=",
    " Topology=",
    " Parameters=",
];

/// What stands before each later line of a reason, in the long form and with `-o`.
const REASON_INDENT: &str = "          ";
const REASON_BREAK: &str = "        ";

pub fn parse(text: &str, context: &mut Context, gpus: &mut gpu::Counter) -> Parsed<Node> {
    check_uncoloured(text)?;
    let (fields, reason) = scan(text, context)?;
    let cpus_alloc = fields.cpus_alloc.require()?;
    let cpus_total: u32 = fields.cpus_total.require()?;
    let mem_total_mib = fields.mem_total.require()?;
    let mem_alloc_mib = fields.mem_alloc.require()?;
    let state = context.strings.share(fields.state.present()?);

    let threads_per_core = fields.threads_per_core.parse()?;
    let cpus_effective = match fields.cpus_effective.parse()? {
        Some(cpus) => cpus,
        None => cpus_total.saturating_sub(system_cpus(&fields, threads_per_core)?),
    };
    let (gres, gres_used) = (context.text(fields.gres), context.text(fields.gres_used));
    let allocation = gpu::Allocation {
        is_empty: cpus_alloc == 0 && mem_alloc_mib == 0,
        configured_tres: fields.configured_tres.get(),
        allocated_tres: fields.allocated_tres.get(),
    };
    let load: Option<f64> = fields.load.parse()?;
    Ok(Node {
        name: fields.name.present()?.into(),
        status: Status::parse(state, cpus_alloc, cpus_effective),
        partitions: context.text(fields.partitions).into(),
        cpus_total,
        cpus_effective,
        cpus_alloc,
        sockets: fields.sockets.parse()?,
        cores_per_socket: fields.cores_per_socket.parse()?,
        threads_per_core,
        mem_total_mib,
        mem_system_mib: fields.mem_system.parse()?.unwrap_or(0),
        mem_alloc_mib,
        os_free_mib: fields.os_free.parse()?,
        load_percent: load.map(|load| (load * 100.0).round() as u32),
        gpus: gpus.count(gres.as_ref(), gres_used.as_ref(), &allocation),
        gres,
        gres_used,
        features: context.text(fields.active_features).into(),
        available_features: context.text(fields.available_features).into(),
        arch: context.text(fields.arch),
        boot_time: context.time(fields.boot_time.get()),
        reason: reason.map(Arc::new),
        resumes_after_reboot: fields.next_state.get().map(|state| !state.starts_with("DOWN")),
        resume_time: context.time(fields.resume_time.get()),
        reservation: context.text(fields.reservation),
        owner: fields.owner.get().map(|owner| user_and_uid(owner).1.unwrap_or(u32::MAX)),
        mcs_label: context.text(fields.mcs_label),
        tmp_disk_mib: fields.tmp_disk.parse()?,
        weight: fields.weight.parse()?.unwrap_or(1),
        // The count is followed by the cores themselves, in parentheses.
        restricted_cores_per_gpu: (fields.restricted_cores.get())
            .and_then(|cores| cores.split('(').next()?.parse().ok())
            .unwrap_or(0),
        comment: context.text(fields.comment),
        extra: context.text(fields.extra),
    })
}

fn scan<'a>(text: &'a str, context: &mut Context) -> Parsed<(Fields<'a>, Option<Reason>)> {
    let mut fields = Fields::new();
    let mut reason = None;
    // Newlines in a comment are printed as they are, so what follows one may only look like a key.
    let mut after_raw_text = false;
    let mut pairs = Pairs::new(text);
    while let Some(pair) = pairs.next() {
        match pair.key {
            "Comment" | "Extra" | "ReservationName" => {
                let (value, rest) = free_text(&pair, 0);
                pairs.resume(rest);
                if let Some(field) = fields.slot(pair.key) {
                    field.raw.get_or_insert(value);
                }
                after_raw_text |= pair.key != "ReservationName";
            }
            _ if after_raw_text => {}
            "OS" => {
                let end = pair.rest_of_line.find(" RealMemory=").filter(|_| !pair.leads_line);
                pairs.resume(end.map_or("", |end| &pair.rest_of_line[end..]));
            }
            "Reason" => reason = read_reason(&pair, &mut pairs, context),
            key => fields.fill(key, pair.value)?,
        }
    }
    Ok((fields, reason))
}

/// A value that may hold spaces, and the rest of its line. With `-o` it ends at the first key
/// that may follow it and that starts at or after `not_before`.
fn free_text<'a>(pair: &Pair<'a>, not_before: usize) -> (&'a str, &'a str) {
    let line = pair.rest_of_line;
    if pair.leads_line {
        return (line, "");
    }
    let later = CLOSING_KEYS.iter().skip_while(|key| key.trim_matches([' ', '=']) != pair.key);
    let end = later.skip(1).filter_map(|key| line[not_before..].find(key)).min();
    let (value, rest) = line.split_at(end.map_or(line.len(), |end| not_before + end));
    (value.trim_end(), rest)
}

fn read_reason<'a>(
    pair: &Pair<'a>,
    pairs: &mut Pairs<'a>,
    context: &mut Context,
) -> Option<Reason> {
    let line = pair.rest_of_line;
    let stamp = Stamp::find(line, pair.leads_line);
    let (value, rest) = free_text(pair, stamp.as_ref().map_or(0, |stamp| stamp.end));
    let mut lines = vec![stamp.as_ref().map_or(value, |stamp| &line[..stamp.start])];
    match stamp.as_ref().map(|stamp| &value[stamp.end..]) {
        Some(more) if more.starts_with(REASON_BREAK) => {
            lines.extend(more.split(REASON_BREAK).skip(1));
            pairs.resume(rest);
        }
        Some(more) => pairs.resume(&line[value.len() - more.len()..]),
        None => pairs.resume(rest),
    }
    lines.extend(
        std::iter::from_fn(|| pairs.indented_line(REASON_INDENT)).filter(|_| pair.leads_line),
    );
    let text = lines.join("\n");
    let text = Some(text.trim()).filter(|text| !matches!(*text, "" | "(null)"))?;
    Some(Reason {
        text: context.strings.share(text),
        user: stamp.as_ref().map(|stamp| context.strings.share(stamp.user)),
        time: context.time(stamp.map(|stamp| stamp.time)),
    })
}

/// The ` [user@time]` after the first line of a reason.
struct Stamp<'a> {
    start: usize,
    end: usize,
    user: &'a str,
    time: &'a str,
}

impl<'a> Stamp<'a> {
    /// In the long form it ends the line. With `-o`, a key or the reason's next line may follow it.
    fn find(line: &'a str, ends_line: bool) -> Option<Self> {
        let mut stamps = line.match_indices(" [").filter_map(|(start, _)| Self::at(line, start));
        if ends_line {
            return stamps.find(|stamp| stamp.end == line.len());
        }
        stamps.find(|stamp| {
            let after = &line[stamp.end..];
            after.is_empty()
                || after.starts_with(REASON_BREAK)
                || super::fields::leading_key(after.trim_start()).is_some()
        })
    }

    fn at(line: &'a str, start: usize) -> Option<Self> {
        let inner = &line[start + 2..];
        let length = inner.find(['[', ']']).filter(|&end| inner[end..].starts_with(']'))?;
        let (user, time) = inner[..length].rsplit_once('@')?;
        let is_time = time.starts_with(|c: char| c.is_ascii_digit()) || time.contains(':');
        let end = start + 2 + length + 1;
        is_time.then_some(Self { start, end, user, time })
    }
}

/// Colour codes from `grep --color` would turn DRAIN into an unknown flag. In free text they are harmless.
fn check_uncoloured(text: &str) -> Parsed<()> {
    let Some((before, after)) = text.split_once('\x1b') else {
        return Ok(());
    };
    let is_free_text = ["Reason=", "Comment=", "Extra="].iter().any(|key| before.contains(key));
    let mut line = before.rsplit('\n').take(1).chain(after.lines().take(1));
    if !is_free_text && line.any(|part| part.contains('=')) {
        return Err("it holds terminal colour codes".to_owned());
    }
    Ok(())
}

/// The CPUs kept for the system, which before 22.05 only these two keys tell.
fn system_cpus(fields: &Fields, threads_per_core: Option<u32>) -> Parsed<u32> {
    if let Some(list) = fields.system_cpus.get() {
        let count = crate::model::hostlist::count_numbers(list);
        return count.ok_or_else(|| fields.system_cpus.invalid("not a list of CPUs"));
    }
    let cores: u32 = fields.system_cores.parse()?.unwrap_or(0);
    Ok(cores.saturating_mul(threads_per_core.unwrap_or(1)))
}
