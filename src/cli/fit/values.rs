//! The values of sbatch's options.

use jiff::{Span, SpanRelativeTo};

use crate::{
    model::{
        Sharing,
        constraint::ConstraintError,
        gres,
        hostlist::{Hostlist, HostlistError},
        license, task_ranges,
        time::Limit,
        tres,
    },
    scheduler::{Gres, JobArray, Request},
};

/// The error says what was expected.
pub type Parsed<T> = Result<T, String>;

/// sbatch keeps its counts in an `int`.
const MAX_COUNT: u64 = i32::MAX as u64;
/// Each entry is looked for on every node.
const MAX_GRES: usize = 64;

pub fn count(text: &str) -> Parsed<u64> {
    let count = gres::parse_count(text.trim()).filter(|count| (1..=MAX_COUNT).contains(count));
    count.ok_or_else(|| format!("expected a whole number from 1 to {MAX_COUNT}"))
}

/// Of a list such as `2,4` or `1-15:4`, only the least and the most are followed.
pub fn set_nodes(job: &mut Request, text: &str) -> Parsed<()> {
    let range = |part: &str| {
        let (range, step) = part.split_once(':').unwrap_or((part, "1"));
        let (least, most) = range.split_once('-').unwrap_or((range, range));
        let (least, most) = (count(least).ok()?, count(most).ok()?);
        (least <= most && count(step).is_ok()).then_some((least, most))
    };
    let widest = text.split(',').map(range).try_fold((MAX_COUNT, 1), |(least, most), range| {
        range.map(|range| (least.min(range.0), most.max(range.1)))
    });
    let (least, most) =
        widest.ok_or("expected a number of nodes such as 2, or a rising range such as 2-4")?;
    job.nodes = Some(least..=most);
    job.not_understood.extend(text.contains([',', ':']).then(|| format!("--nodes={text}")));
    Ok(())
}

/// sbatch takes no fractions.
pub fn mib(text: &str) -> Parsed<u64> {
    let mib = tres::parse_mib(text).filter(|&mib| !text.contains(['.', 'p', 'P']) && mib < 1 << 53);
    mib.ok_or_else(|| "expected a whole number with K, M, G or T, such as 1500M or 64G".to_owned())
}

pub fn time(text: &str) -> Parsed<Limit> {
    match Limit::parse(text) {
        Some(Limit::Seconds(0)) => Ok(Limit::Unlimited),
        Some(limit) => Ok(limit),
        None => {
            Err("expected minutes, hours:minutes:seconds or days-hours, such as 90, 4:00:00 or 2-0"
                .to_owned())
        }
    }
}

/// A time as cinfo prints it, such as `4h` or `1d12h`, in sbatch's spelling.
pub fn respelt_time(text: &str) -> Option<String> {
    let span: Span = text.parse().ok().filter(|_| !text.contains([':', '-']))?;
    let seconds = span.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.as_secs();
    Some(Limit::Seconds(u64::try_from(seconds).ok()?).to_string())
}

pub fn name(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

pub fn names(text: &str) -> Vec<String> {
    text.split(',').filter_map(name).collect()
}

pub fn hosts(text: &str) -> Parsed<Hostlist> {
    if text.contains('/') {
        return Err("cinfo reads no file of nodes; give the names, such as n[1-4]".to_owned());
    }
    text.parse().map_err(|error: HostlistError| error.to_string())
}

pub fn gres(text: &str) -> Parsed<Vec<Gres>> {
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        return Ok(Vec::new());
    }
    if text.split(',').count() > MAX_GRES {
        return Err(format!("expected at most {MAX_GRES} entries"));
    }
    let entries: Option<Vec<Gres>> = text.split(',').map(gres_entry).collect();
    let entries = entries.ok_or("expected name[:type][:count], such as gpu:2 or gpu:a100:2")?;
    // Of two entries for the same thing, the later counts.
    let mut kept: Vec<Gres> = Vec::new();
    for entry in entries {
        kept.retain(|earlier| (&earlier.name, &earlier.kind) != (&entry.name, &entry.kind));
        kept.extend((entry.count > 0).then_some(entry));
    }
    Ok(kept)
}

fn gres_entry(text: &str) -> Option<Gres> {
    let text = text.strip_prefix("gres:").or(text.strip_prefix("gres/")).unwrap_or(text);
    let (name, kind, count) = match *text.split(':').collect::<Vec<_>>() {
        [name] => (name, None, 1),
        [name, last] => match gres::parse_count(last) {
            Some(count) => (name, None, count),
            None => (name, Some(last), 1),
        },
        [name, kind, count] => (name, Some(kind), gres::parse_count(count)?),
        _ => return None,
    };
    let is_word = |word: &str| word.starts_with(|c: char| c.is_alphanumeric());
    let gres = Gres { name: name.to_owned(), kind: kind.map(String::from), count };
    (is_word(name) && kind.is_none_or(is_word)).then_some(gres)
}

pub fn gpus(text: &str) -> Parsed<Vec<Gres>> {
    let named: Vec<_> = text.split(',').map(|entry| format!("gpu:{entry}")).collect();
    gres(&named.join(",")).map_err(|_| "expected [type:]count, such as 2 or a100:2".to_owned())
}

pub fn set_gpus(job: &mut Request, text: &str) -> Parsed<()> {
    let mut kinds = gpus(text)?;
    if kinds.len() > 1 {
        job.not_understood.push("--gpus of several types".to_owned());
    }
    job.gpus = kinds.pop();
    Ok(())
}

pub fn set_constraint(job: &mut Request, text: &str) -> Parsed<()> {
    match text.parse() {
        _ if text.is_empty() => {}
        Ok(constraint) => job.constraint = Some(constraint),
        Err(ConstraintError::SpansNodes) => job.layout_options.push(format!("--constraint={text}")),
        Err(error) => return Err(error.to_string()),
    }
    Ok(())
}

pub fn set_sharing(job: &mut Request, text: &str) -> Parsed<()> {
    match text.to_ascii_lowercase().as_str() {
        "" | "exclusive" => job.sharing = Sharing::Nobody,
        "user" => job.sharing = Sharing::SameUser,
        "mcs" => job.sharing = Sharing::SameLabel,
        "oversubscribe" => job.sharing = Sharing::Oversubscribe,
        "topo" => {
            job.sharing = Sharing::NobodyInBlock;
            job.not_understood.push(format!("--exclusive={text}"));
        }
        _ => return Err("expected user, mcs, topo or no value".to_owned()),
    }
    Ok(())
}

/// Reads a list such as `0-9,20-40:5%2`.
pub fn array(text: &str) -> Parsed<JobArray> {
    let (ranges, throttle) = text.split_once('%').unwrap_or((text, "0"));
    let total =
        task_ranges(ranges.trim_matches(['[', ']'])).try_fold((0, 0), |(tasks, last), range| {
            let (first, end, step) = range?;
            let steps = u64::from((end - first) / step);
            Some((tasks + steps + 1, u64::max(last, u64::from(first) + steps * u64::from(step))))
        });
    let (tasks, last_index) = (total.filter(|_| throttle.parse::<u32>().is_ok()))
        .ok_or("expected indexes such as 0-9, 1,3,5 or 0-99:10%4")?;
    Ok(JobArray { tasks, last_index })
}

/// The layout of tasks decides where they fit only when it names nodes or a size.
pub fn check_distribution(job: &mut Request, text: &str) -> Parsed<()> {
    let is_binding =
        ["arbitrary", "plane"].iter().any(|method| text.to_ascii_lowercase().starts_with(method));
    job.layout_options.extend(is_binding.then(|| "--distribution".to_owned()));
    Ok(())
}

pub fn set_hint(job: &mut Request, text: &str) -> Parsed<()> {
    let uses_one_thread = match text.to_ascii_lowercase().as_str() {
        "nomultithread" | "compute_bound" | "memory_bound" => true,
        "multithread" | "" => false,
        _ => {
            return Err(
                "expected nomultithread, multithread, compute_bound or memory_bound".to_owned()
            );
        }
    };
    if uses_one_thread && job.tasks_per_core.is_none() {
        job.threads_per_core.get_or_insert(1);
    }
    Ok(())
}

pub fn set_licenses(job: &mut Request, text: &str) -> Parsed<()> {
    if text.contains(['|', '(']) {
        job.not_understood.push("--licenses with alternatives".to_owned());
        return Ok(());
    }
    let counts = license::counts(text)
        .take(MAX_GRES + 1)
        .map(|(name, count)| Some((name.to_owned(), count?)));
    let counts = counts.collect::<Option<Vec<_>>>().filter(|counts| counts.len() <= MAX_GRES);
    job.licenses =
        counts.ok_or(format!("expected at most {MAX_GRES} of name[:count], such as matlab:2"))?;
    Ok(())
}

/// Only an admin may raise a job's priority.
pub fn set_nice(job: &mut Request, text: &str) -> Parsed<()> {
    const UNSTATED: i32 = 100;
    let nice = if text.is_empty() { Ok(UNSTATED) } else { text.parse() };
    match u32::try_from(nice.map_err(|_| "expected a whole number")?) {
        Ok(nice) => job.nice = nice,
        Err(_) => job.not_understood.push("a negative --nice".to_owned()),
    }
    Ok(())
}

/// Reads a list such as `cpu=4,gres/gpu:a100=1`.
pub fn set_tres_per_task(job: &mut Request, text: &str) -> Parsed<()> {
    job.has_tres_per_task = true;
    for entry in text.split(',').take(MAX_GRES).map(|entry| entry.replace('=', ":")) {
        match entry.strip_prefix("cpu:").map(count).transpose()? {
            Some(cpus) if *job.cpus_per_task.get_or_insert(cpus) != cpus => {
                return Err("its CPUs differ from --cpus-per-task".to_owned());
            }
            Some(_) => {}
            None if entry.starts_with("gres/") => job.gres_per_task.extend(gres(&entry)?),
            None => job.not_understood.push("--tres-per-task".to_owned()),
        }
    }
    Ok(())
}
