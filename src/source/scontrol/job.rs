//! A record of `scontrol show job`.
//!
//! Any user chooses a job's name, command and paths, and scontrol prints them raw. The keys
//! that cinfo trusts stand between the name and the command.

use memchr::memmem;

use super::fields::{
    Context, Pairs, Parsed, RawValue, fields, leading_key, tasks_per_gres_in_20_11, unindent,
    user_and_uid,
};
use crate::{
    model::{
        ExitStatus, Job, JobFiles, JobId, JobState, MemoryLimit, ResourceRecord, Resources,
        Sharing, Submission, gres,
        hostlist::{self, Hostlist},
        tres,
    },
    source::job_memory,
};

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
    exit: "ExitCode",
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
    details: "Nodes",
    oversubscribe: "OverSubscribe",
    exclusive: "Exclusive",
    gres_per_job: "TresPerJob",
    gres_per_node: "TresPerNode",
    gres_per_socket: "TresPerSocket",
    gres_per_task: "TresPerTask",
    priority: "Priority",
    dependency: "Dependency",
    licenses: "Licenses",
    reservation: "Reservation",
    preemptable_time: "PreemptEligibleTime",
    mcs_label: "MCS_label",
    time_min: "TimeMin",
    eligible_time: "EligibleTime",
    deadline: "Deadline",
    required_nodes: "ReqNodeList",
    excluded_nodes: "ExcNodeList",
    cpus_per_task: "CPUs/Task",
    hardware: "ReqB:S:C:T",
    tasks_per: "NtasksPerN:B:S:C",
    min_cpus: "MinCPUsNode",
    memory_per_cpu: "MinMemoryCPU",
    memory_per_node: "MinMemoryNode",
    tmp_disk: "MinTmpDiskNode",
    features: "Features",
    contiguous: "Contiguous",
    cpus_per_gres: "CpusPerTres",
    memory_per_gres: "MemPerTres",
    tasks_per_gres: "NtasksPerTRES",
    workdir: "WorkDir",
    stdout: "StdOut",
    stderr: "StdErr",
}

/// The first of these keys starts the part of a record that holds what its user wrote.
const USERS_TEXT: [&str; 10] = [
    "Network",
    "Command",
    "SubmitLine",
    "WorkDir",
    "AdminComment",
    "Comment",
    "Extra",
    "StdErr",
    "StdIn",
    "StdOut",
];

/// The user id of `nobody`, whose name old releases also give to any id that they do not know.
const NOBODY: u32 = 65_534;

/// Far more nodes than a controller can have. A longer list is an imitation, and must not count
/// towards the limit on the whole input.
const MAX_JOB_NODES: u64 = 200_000;

pub fn parse(text: &str, with_submission: bool, context: &mut Context) -> Parsed<Job> {
    let (fields, name) = scan(text, context.seal.as_deref())?;
    let slurm_state = fields.state.present()?;
    fields.partitions.present()?;
    let node_count = first_number(fields.node_count.present()?);
    let node_count = node_count.ok_or_else(|| fields.node_count.invalid("not a count"))?;
    let reason = fields.reason.get().filter(|reason| *reason != "None");
    let state = JobState::of(slurm_state, reason, fields.reservation.get().is_some());
    let nodes = hostlist(fields.nodes, context)?;

    let has_started = state.has_started(&nodes);
    // Up to 22.05 there is one TRES: the allocation if there is one, and else the request.
    let (old_request, old_allocation) = match fields.tres.get() {
        tres if has_started => (None, tres),
        tres => (tres, None),
    };
    let count = |field: RawValue| field.get().and_then(first_number).map_or(0, u64::from);
    let sharing = sharing(&fields);
    let resources = ResourceRecord {
        has_started,
        is_exclusive: sharing >= Sharing::Nobody,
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
        tasks_per_gpu: count(fields.tasks_per_gres),
    };
    let (user, uid) = match user_and_uid(fields.user.present()?) {
        ("nobody", Some(uid)) if uid != NOBODY => (uid.to_string().into(), Some(uid)),
        (user, uid) => (context.strings.share(user), uid),
    };
    let requested = resources.requested();
    let submission = (with_submission && state.is_pending())
        .then(|| submission(&fields, &requested, node_count, context).map(Box::new));
    let details = fields.details.raw.filter(|_| with_submission && nodes.len() > 1);
    let tres = if has_started { resources.allocated_tres } else { resources.requested_tres };
    // scontrol has filled in the patterns, so few jobs share a log's name.
    let log = |field: RawValue| field.get().map(Into::into);
    Ok(Job {
        number: fields.number.require()?,
        id: id(&fields)?,
        name: context.strings.share(name),
        user,
        uid,
        account: context.text(fields.account),
        qos: context.text(fields.qos),
        partitions: context.text(fields.partitions).into(),
        state,
        slurm_state: context.strings.share(slurm_state),
        reason: reason.map(|reason| context.strings.share(reason)),
        submit_time: context.time(fields.submit_time.get()),
        eligible_time: context.time(fields.eligible_time.get()),
        start_time: context.time(fields.start_time.get()),
        end_time: context.time(fields.end_time.get()),
        time_limit: fields.time_limit.limit()?,
        node_count,
        nodes,
        planned_nodes: hostlist(fields.planned_nodes, context)?,
        priority: fields.priority.parse()?,
        dependency: context.text(fields.dependency),
        licenses: context.text(fields.licenses),
        reservation: context.text(fields.reservation),
        sharing,
        preemptable_time: context.time(fields.preemptable_time.get()),
        node_shares: details.and_then(uneven_shares).unwrap_or_default(),
        tres: (!tres.is_empty()).then(|| context.strings.share(tres)),
        submission: submission.transpose()?,
        requested,
        allocated: resources.allocated(),
        exit: fields
            .exit
            .get()
            .filter(|_| has_started && state == JobState::Finished)
            .and_then(ExitStatus::parse),
        files: JobFiles {
            workdir: context.text(fields.workdir),
            stdout: log(fields.stdout),
            stderr: log(fields.stderr),
        },
        run: None,
    })
}

fn hostlist(field: RawValue, context: &mut Context) -> Parsed<Hostlist> {
    let list = context.hostlist(field)?;
    if list.len() > MAX_JOB_NODES {
        return Err(field.invalid(format_args!("it is past the limit of {MAX_JOB_NODES} nodes")));
    }
    Ok(list)
}

/// Thousands of jobs may exclude the same thousands of nodes, so each list counts only once.
fn excluded_nodes(field: RawValue, context: &mut Context) -> Parsed<Hostlist> {
    let counted = context.hostlist_names;
    let list = hostlist(field, context)?;
    if field.get().is_some_and(|text| !context.excluded_lists.insert(text.into())) {
        context.hostlist_names = counted;
    }
    Ok(list)
}

/// Reads `a CPU_IDs=0-7 Mem=8000 GRES=gpu:1(IDX:0)`, and each `Nodes=` that follows.
fn uneven_shares(details: &str) -> Option<Vec<(Hostlist, Resources)>> {
    let mut words = details.split_ascii_whitespace();
    let (mut nodes, mut shares) = (words.next(), Vec::<(Hostlist, Resources)>::new());
    while let Some(list) = nodes {
        let mut value = |key| words.next()?.strip_prefix(key);
        let cpus = hostlist::count_numbers(value("CPU_IDs=")?)?;
        let held = Resources::on_node(cpus.into(), value("Mem=")?.parse().ok()?, value("GRES=")?);
        shares.push((list.parse().ok()?, held));
        nodes = value("Nodes=");
    }
    shares.iter().any(|(_, held)| *held != shares[0].1).then_some(shares)
}

fn sharing(fields: &Fields) -> Sharing {
    // 26.05 has `Exclusive`; earlier releases tell both in `OverSubscribe`.
    match (fields.exclusive.get(), fields.oversubscribe.get()) {
        (Some("NODE"), _) | (None, Some("NO")) => Sharing::Nobody,
        (Some("TOPO"), _) | (None, Some("TOPO")) => Sharing::NobodyInBlock,
        (Some("USER"), _) | (None, Some("USER")) => Sharing::SameUser,
        (Some("MCS"), _) | (None, Some("MCS")) => Sharing::SameLabel,
        (_, Some("YES")) => Sharing::Oversubscribe,
        _ => Sharing::Anyone,
    }
}

fn submission(
    fields: &Fields,
    requested: &Resources,
    node_count: u32,
    context: &mut Context,
) -> Parsed<Submission> {
    let if_set = |text: &str| text.parse().ok().filter(|&count: &u32| count > 0);
    let part = |field: RawValue, index| field.get()?.split(':').nth(index).and_then(if_set);
    let mib = |field: RawValue| field.get().and_then(tres::parse_mib);
    let per_cpu = mib(fields.memory_per_cpu).map(MemoryLimit::PerCpu);
    let per_node = mib(fields.memory_per_node).map(MemoryLimit::PerNode);
    Ok(Submission {
        max_nodes: fields
            .node_count
            .get()
            .and_then(|range| if_set(range.rsplit_once(['-', ','])?.1)),
        tasks: part(fields.tasks, 0),
        cpus_per_task: part(fields.cpus_per_task, 0),
        tasks_per_node: part(fields.tasks_per, 0),
        tasks_per_socket: part(fields.tasks_per, 2),
        tasks_per_core: part(fields.tasks_per, 3),
        tasks_per_gpu: part(fields.tasks_per_gres, 0),
        threads_per_core: part(fields.hardware, 3),
        min_cpus_per_node: part(fields.min_cpus, 0),
        memory: per_cpu.or(per_node).or_else(|| {
            job_memory::behind_mem_per_tres(fields.memory_per_gres.get()?, requested, node_count)
        }),
        tmp_disk_mib: mib(fields.tmp_disk).unwrap_or(0),
        tres_per_job: context.text(fields.gres_per_job),
        tres_per_node: context.text(fields.gres_per_node),
        tres_per_socket: context.text(fields.gres_per_socket),
        tres_per_task: context.text(fields.gres_per_task),
        cpus_per_tres: context.text(fields.cpus_per_gres),
        mem_per_tres: context.text(fields.memory_per_gres),
        features: context.text(fields.features),
        required_nodes: hostlist(fields.required_nodes, context)?,
        excluded_nodes: excluded_nodes(fields.excluded_nodes, context)?,
        is_contiguous: fields.contiguous.is("1"),
        time_min: fields.time_min.limit()?,
        eligible_time: context.time(fields.eligible_time.get()),
        deadline: context.time(fields.deadline.get()),
        mcs_label: context.text(fields.mcs_label),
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
    let count = gres::parse_count(text.split(['-', ',']).next()?)?;
    count.try_into().ok()
}

fn scan<'a>(text: &'a str, seal: Option<&str>) -> Parsed<(Fields<'a>, &'a str)> {
    let (ids, rest) = text.split_once(" JobName=").ok_or("it is cut off: it lacks JobName")?;
    let sealed = seal.and_then(|seal| memmem::find(rest.as_bytes(), seal.as_bytes()));
    let body_start = sealed.and_then(|seal| rest[..seal].rfind("\n   UserId="));
    let (name, body) = rest.split_at(body_start.map_or_else(|| end_of_name(rest), Ok)?);
    let mut fields = Fields::new();
    Pairs::new(ids).try_for_each(|pair| fields.fill(pair.key, pair.value))?;
    for pair in Pairs::new(body) {
        if USERS_TEXT.contains(&pair.key) {
            let offset = pair.rest_of_line.as_ptr().addr() - body.as_ptr().addr();
            read_requests(&body[offset - pair.key.len() - 1..], pair.leads_line, &mut fields);
            break;
        }
        // A reservation's name may hold spaces.
        let line = pair.rest_of_line;
        let value = match pair.key {
            // Each group of nodes has a line of details, and those are read together.
            "Nodes" if fields.details.raw.is_some() => continue,
            "Nodes" => &body[line.as_ptr().addr() - body.as_ptr().addr()..],
            "Reservation" if pair.leads_line => line,
            "Reservation" => line.split_once(" OverSubscribe=").map_or(pair.value, |it| it.0),
            _ => pair.value,
        };
        fields.fill(pair.key, value)?;
    }
    Ok((fields, without_keys(name)))
}

/// The GRES requests follow the user's text, so only those after the last path count.
fn read_requests<'a>(tail: &'a str, starts_line: bool, fields: &mut Fields<'a>) {
    let mut requests = Vec::new();
    let mut is_imitated = false;
    for (index, line) in tail.lines().map(unindent).enumerate() {
        // In the long form, user text fills the rest of its line. With `-o`, more keys follow it.
        let is_text = (index > 0 || starts_line)
            && leading_key(line).is_some_and(|key| USERS_TEXT.contains(&key))
            && !line.contains(" WorkDir=")
            && !line.contains(" StdOut=");
        for word in line.split_ascii_whitespace().take(if is_text { 1 } else { usize::MAX }) {
            match leading_key(word) {
                Some(key @ ("WorkDir" | "StdErr" | "StdOut")) => {
                    // In the long form, a path may hold spaces.
                    let pair = if is_text { line.trim_end() } else { word };
                    fields
                        .slot(key)
                        .into_iter()
                        .for_each(|path| path.raw = Some(&pair[key.len() + 1..]));
                    (requests, is_imitated) = (Vec::new(), false);
                }
                Some("JobId") => is_imitated |= line.starts_with(word),
                Some(key) if key.contains("Tres") || key == "NtasksPerTRES" => {
                    requests.push((key, &word[key.len() + 1..]));
                }
                None => requests.extend(tasks_per_gres_in_20_11(word)),
                _ => {}
            }
        }
    }
    for (key, value) in requests.into_iter().filter(|_| !is_imitated) {
        if let Some(field) = fields.slot(key) {
            field.raw = Some(value);
        }
    }
}

/// Where the real `UserId=` starts, in the text that follows `JobName=`.
fn end_of_name(rest: &str) -> Parsed<usize> {
    let found = memmem::find_iter(rest.as_bytes(), "UserId=");
    let starts: Vec<usize> =
        found.filter(|&at| rest[..at].ends_with(char::is_whitespace)).collect();
    if let [only] = starts[..] {
        return Ok(only);
    }
    let ends = starts.iter().skip(1).copied().chain([rest.len()]);
    let mut scores = Vec::new();
    for (&start, end) in starts.iter().zip(ends) {
        let keys = &rest[start..end];
        // This one has a whole record's keys, so any later one is in the command or comment.
        if keys.contains("JobState=") && keys.contains("NumNodes=") && keys.contains("Command=") {
            return Ok(start);
        }
        scores.push((known_keys(keys), start));
    }
    // The real one is followed by far more of the keys than a copy in a name is.
    scores.sort_unstable();
    match scores[..] {
        [] => Err("it is cut off: it lacks UserId".to_owned()),
        [.., (second, _), (best, start)] if second * 2 <= best => Ok(start),
        _ => Err("it repeats UserId and other keys; a job's name may imitate them".to_owned()),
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
