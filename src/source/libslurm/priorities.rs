//! `priority_factors_response_msg_t` to [`PriorityFactors`].

use slurm_sys::Slurm;

use super::{
    request::{send, show_flags},
    values::Strings,
};
use crate::{error::Result, model::PriorityFactors};

pub fn load(slurm: Slurm) -> Result<Vec<PriorityFactors>> {
    let reply = send("priority factors", || slurm.load_priorities(show_flags(slurm, false)))?;
    let no_nice = f64::from(slurm.constants().NICE_OFFSET);
    let mut strings = Strings::default();
    let mut all = Vec::new();
    for raw in reply.record().priority_factors_list()? {
        let Some(job) = raw.job_id().or(raw.step_job_id()) else { continue };
        let mut values = [0.0; 9];
        if let Some(factors) = raw.factors() {
            values = [
                factors.priority_age(),
                factors.priority_assoc(),
                factors.priority_fs(),
                factors.priority_js(),
                factors.priority_part(),
                factors.priority_qos(),
                f64::from(factors.priority_site()) - no_nice,
                factors.priority_tres()?.iter().map(|part| part.round_ties_even()).sum(),
                no_nice - f64::from(factors.nice()),
            ];
        }
        let partition = strings.share(raw.partition()).unwrap_or_default();
        let as_sprio_rounds = values.map(|value| value.round_ties_even() as i64);
        all.push(PriorityFactors::new(job, partition, as_sprio_rounds));
    }
    Ok(all)
}
