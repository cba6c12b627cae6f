//! What a waiting job's priority is made of, beside that of the job at the head of its queue.

use crate::{
    model::{Cluster, Job, PriorityFactors, Text},
    report::fields::{Field, Row, Unit, value::Value},
};

pub struct PriorityPart {
    factor: &'static str,
    points: i64,
    /// The factor's weight, which is the most that it can give.
    scale: Option<u64>,
    of_head: Option<i64>,
}

type F = Field<PriorityPart>;

impl Row for PriorityPart {
    const KEY: &'static str = "priority_parts";

    const COLUMNS: &'static [&'static str] = &["factor", "points"];

    const FIELDS: &'static [F] = &[
        F::new("factor", Unit::Name, |part, _| part.factor.into()).means("As in sprio"),
        F::new("points", Unit::Points, |part, _| Value::Number(part.points as f64))
            .means("What it adds to the job's priority"),
        F::new("scale", Unit::Count, |part, _| part.scale.into())
            .means("The most that it can add")
            .nullable(),
        F::new("head_points", Unit::Points, |part, _| {
            part.of_head.map(|points| Value::Number(points as f64)).into()
        })
        .means("What it adds to that of head_job")
        .nullable(),
    ];
}

/// The factors that give either job any points; none if Slurm does not tell the job's.
pub fn parts(
    cluster: &Cluster,
    job: &Job,
    head: Option<&Job>,
    partition: Option<&Text>,
) -> Vec<PriorityPart> {
    let factors_of = |job: &Job| {
        let all = cluster.priority_factors.iter().filter(|factors| factors.job == job.number);
        all.max_by_key(|factors| Some(&factors.partition) == partition)
    };
    let (Some(own), of_head) = (factors_of(job), head.and_then(factors_of)) else {
        return Vec::new();
    };
    let part = |(factor, scale)| PriorityPart {
        factor,
        scale,
        points: own.points(factor),
        of_head: of_head.map(|factors| factors.points(factor)),
    };
    let all = PriorityFactors::scales(&cluster.settings().priority_weights).map(part);
    all.filter(|part| part.points != 0 || part.of_head.unwrap_or(0) != 0).collect()
}

pub fn describe(
    cluster: &Cluster,
    job: &Job,
    head: Option<&Job>,
    parts: &[PriorityPart],
) -> Option<String> {
    if parts.is_empty() && !cluster.settings().weighs_priority {
        return Some("Jobs go in the order of their submission.".to_owned());
    }
    let beside =
        |head: &Job| Some(format!(", against {} for job {head} at the head", head.priority?));
    let words = |PriorityPart { factor, points, scale, of_head }: &PriorityPart| {
        let beside = of_head.map(|points| format!(" against {points}")).unwrap_or_default();
        let scale = scale.map(|scale| format!(" (of {scale})")).unwrap_or_default();
        format!("{factor} {points}{beside}{scale}")
    };
    Some(format!(
        "Its priority is {}{}{}{}.",
        job.priority?,
        head.and_then(beside).unwrap_or_default(),
        if parts.is_empty() { "" } else { ": " },
        Vec::from_iter(parts.iter().map(words)).join(", "),
    ))
}
