//! A record of `scontrol show job`.
//!
//! Any user chooses a job's name, command and paths, and scontrol prints them raw. The keys
//! that cinfo trusts stand between the name and the command.

use super::{
    fields::{Context, Field, Pairs, Parsed, fields, user_and_uid},
    records::Record,
};
use crate::model::{Job, JobId, JobState, ResourceRecord};

fields! {
    number: "JobId",
    array_parent: "ArrayJobId",
    array_tasks: "ArrayTaskId",
    leader: "HetJobId",
    offset: "HetJobOffset",
    user: "UserId",
    account: "Account",
    qos: "QOS",
    state: "JobState",
    reason: "Reason",
    time_limit: "TimeLimit",
    submit_time: "SubmitTime",
    start_time: "StartTime",
    end_time: "EndTime",
    partitions: "Partition",
    nodes: "NodeList",
    planned_nodes: "SchedNodeList",
    node_count: "NumNodes",
    tasks: "NumTasks",
    tres: "TRES",
    requested_tres: "ReqTRES",
    allocated_tres: "AllocTRES",
    sockets: "Socks/Node",
    allocated_gres: "JOB_GRES",
    oversubscribe: "OverSubscribe",
    exclusive: "Exclusive",
    gres_per_job: "TresPerJob",
    gres_per_node: "TresPerNode",
    gres_per_socket: "TresPerSocket",
    gres_per_task: "TresPerTask",
}

/// The user id of `nobody`, whose name old releases also give to any id that they do not know.
const NOBODY: u32 = 65_534;

pub fn parse(record: &Record, context: &mut Context) -> Parsed<Job> {
    let (fields, name) = scan(record.text)?;
    let slurm_state = fields.state.present()?;
    fields.partitions.present()?;
    let node_count = first_number(fields.node_count.present()?);
    let node_count = node_count.ok_or_else(|| fields.node_count.invalid("not a count"))?;
    let reason = fields.reason.get().filter(|reason| *reason != "None");
    let state = JobState::of(slurm_state, reason);
    let nodes = context.hostlist(fields.nodes)?;

    let has_started = state.has_started(&nodes);
    // To 22.05 there is one TRES: the allocation if there is one, and else the request.
    let (old_request, old_allocation) = match fields.tres.get() {
        tres if has_started => (None, tres),
        tres => (tres, None),
    };
    let count = |field: Field| field.get().and_then(first_number).map_or(0, u64::from);
    let resources = ResourceRecord {
        has_started,
        is_exclusive: match fields.exclusive.get() {
            Some(exclusive) => matches!(exclusive, "NODE" | "TOPO"),
            None => fields.oversubscribe.is("NO"),
        },
        requested_tres: fields.requested_tres.get().or(old_request).unwrap_or_default(),
        allocated_tres: fields.allocated_tres.get().or(old_allocation).unwrap_or_default(),
        allocated_gres: fields.allocated_gres.raw,
        gres_per_job: fields.gres_per_job.get().unwrap_or_default(),
        gres_per_node: fields.gres_per_node.get().unwrap_or_default(),
        gres_per_socket: fields.gres_per_socket.get().unwrap_or_default(),
        gres_per_task: fields.gres_per_task.get().unwrap_or_default(),
        nodes: node_count.into(),
        sockets_per_node: count(fields.sockets),
        tasks: count(fields.tasks),
    };
    let (user, uid) = match user_and_uid(fields.user.present()?) {
        ("nobody", Some(uid)) if uid != NOBODY => (uid.to_string().into(), Some(uid)),
        (user, uid) => (context.strings.share(user), uid),
    };
    Ok(Job {
        number: fields.number.require()?,
        id: id(&fields)?,
        name: context.strings.share(&name.replace("\r\n", "\n")),
        user,
        uid,
        account: context.text(fields.account),
        qos: context.text(fields.qos),
        partitions: context.text(fields.partitions).into(),
        state,
        slurm_state: context.strings.share(slurm_state),
        reason: reason.map(|reason| context.strings.share(reason)),
        submit_time: context.time(fields.submit_time.get()),
        start_time: context.time(fields.start_time.get()),
        end_time: context.time(fields.end_time.get()),
        time_limit: fields.time_limit.limit()?,
        node_count,
        nodes,
        planned_nodes: context.hostlist(fields.planned_nodes)?,
        priority: None,
        dependency: None,
        licenses: None,
        reservation: None,
        sharing: Default::default(),
        preemptable_time: None,
        tres: None,
        submission: None,
        requested: resources.requested(),
        allocated: resources.allocated(),
    })
}

fn id(fields: &Fields) -> Parsed<JobId> {
    Ok(match (fields.array_parent.parse()?, fields.leader.parse()?) {
        (Some(parent), _) => JobId::Array { parent, tasks: fields.array_tasks.present()?.into() },
        (None, Some(leader)) => JobId::Heterogeneous { leader, offset: fields.offset.require()? },
        (None, None) => JobId::Plain,
    })
}

/// The least of a count such as `2`, `2-4` or `2,4,8`.
fn first_number(text: &str) -> Option<u32> {
    let count = crate::model::gres::parse_count(text.split(['-', ',']).next()?)?;
    count.try_into().ok()
}

fn scan(text: &str) -> Parsed<(Fields<'_>, &str)> {
    let (ids, rest) = text.split_once(" JobName=").ok_or("it is cut off: it lacks JobName")?;
    let (name, body) = rest.split_at(end_of_name(rest)?);
    let mut fields = Fields::new();
    let mut pairs = Pairs::new(ids).chain(Pairs::new(body));
    let is_users = |key| matches!(key, "Command" | "WorkDir" | "Comment" | "StdErr");
    for pair in pairs.by_ref().take_while(|pair| !is_users(pair.key)) {
        fields.fill(pair.key, pair.value)?;
    }
    // The GRES requests follow the users' text: on lines of their own, or else after the last path.
    let has_lines = body.lines().nth(1).is_some_and(|line| line.contains("Priority="));
    let mut requests = Vec::new();
    for pair in pairs.filter(|pair| pair.leads_line || !has_lines) {
        match pair.key {
            "WorkDir" | "StdOut" if !has_lines => requests.clear(),
            key if key.starts_with("TresPer") => requests.push(pair),
            _ => {}
        }
    }
    for pair in requests {
        fields.fill(pair.key, pair.value)?;
    }
    Ok((fields, without_keys(name)))
}

/// Where the real `UserId=` starts, in the text that follows `JobName=`.
fn end_of_name(rest: &str) -> Parsed<usize> {
    let found = memchr::memmem::find_iter(rest.as_bytes(), "UserId=");
    let starts: Vec<usize> =
        found.filter(|&at| rest[..at].ends_with(char::is_whitespace)).collect();
    let leads_line = |at: &usize| rest[..*at].trim_end_matches([' ', '\t']).ends_with('\n');
    let imitated =
        || Err("it repeats UserId and other keys; a job's name may imitate them".to_owned());
    let mut leading = starts.iter().copied().filter(leads_line);
    match (starts.as_slice(), leading.next(), leading.next()) {
        ([], ..) => Err("it is cut off: it lacks UserId".to_owned()),
        (&[only], ..) | (_, Some(only), None) => Ok(only),
        (_, Some(_), Some(_)) => imitated(),
        // With -o, the real one is followed by far more of the keys than a copy in free text is.
        (_, None, _) => {
            let ends = starts.iter().skip(1).copied().chain([rest.len()]);
            let mut scores: Vec<_> = (starts.iter().zip(ends))
                .map(|(&start, end)| (known_keys(&rest[start..end]), start))
                .collect();
            scores.sort_unstable();
            match scores[..] {
                [.., (second, _), (best, start)] if second * 2 <= best => Ok(start),
                _ => imitated(),
            }
        }
    }
}

fn known_keys(text: &str) -> usize {
    let mut fields = Fields::new();
    let is_new = |pair: &super::fields::Pair| {
        fields.slot(pair.key).is_some_and(|field| field.fill("").is_ok())
    };
    Pairs::new(text).filter(is_new).count()
}

/// Drops the keys that scontrol may print between the name and `UserId`.
fn without_keys(name: &str) -> &str {
    ["HetJobIdSet=", "SLUID="].iter().fold(name.trim(), |name, key| {
        match name.rsplit_once(char::is_whitespace) {
            Some((before, last)) if last.starts_with(key) => before.trim_end(),
            _ => name,
        }
    })
}
