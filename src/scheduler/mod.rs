//! What Slurm would do with a job: a verdict, and every obstacle in its way. It holds no sentences.
//!
//! A [`Request`] is a job as sbatch's options describe it. Each way that it could run (a partition,
//! a QOS, perhaps a reservation) is a `Candidate`, for which the site's defaults are filled in.
//! A `Placement` asks each of the partition's nodes how much of the job it could take: when empty,
//! now, and with jobs preempted. Every rule in `rules/` then looks at that and returns its
//! [`Obstacle`]s, and the gravest of them gives the [`Verdict`].
//!
//! Take `--gres=gpu:a100:2 -t 4:00:00`, in a partition with `DefCpuPerGPU=8`:
//!
//! 1. The candidate has the user's default account and QOS, and needs one node with two A100s and
//!    16 CPUs.
//! 2. Four nodes could take it when empty, so the `hardware` rule finds nothing.
//! 3. Now three are short of GPUs, and backfill keeps the fourth for a job that is ahead in the
//!    queue. The `resources` rule returns a temporary obstacle that counts the nodes by cause.
//! 4. The QOS allows the user two A100s, and a running job has one. The `accounting_limits` rule
//!    returns another temporary obstacle: asked 2, used 1, limit 2, until that job ends.
//! 5. No obstacle is permanent, so the verdict is `later`. The estimate is the first moment after
//!    that job's end at which a node has room.

pub mod advice;
mod estimate;
mod judge;
pub mod obstacle;
pub mod placement;
pub mod policy;
mod queue;
mod release_rules;
mod request;
mod rules;
#[cfg(test)]
mod testing;
mod verdict;

pub use self::{
    judge::Scheduler,
    obstacle::Obstacle,
    placement::gpu_supply::{GpuCounts, GpuSupply},
    request::{
        Gate, Gres, Hold, JobArray, Memory, Request, reconcile::reconcile, size::Size,
        submitter::Submitter,
    },
    verdict::{Judgement, Opening, TimeBound, Verdict},
};
