//! The one rule for when a job ends.

use jiff::Timestamp;

use super::{Cluster, Job, JobState, Reservation, ReservationFlags, time::Limit};

impl Cluster {
    /// When the job ends at the latest; `None` if it has not started, or nothing will end it.
    pub fn end_of(&self, job: &Job) -> Option<Timestamp> {
        match job.state {
            JobState::Completing => Some(job.end_time.map_or(self.now, |end| end.min(self.now))),
            // Its clock has stopped.
            JobState::Suspended => None,
            JobState::Running => {
                job.deadline().into_iter().chain(self.end_of_reservation(job)).min()
            }
            _ => job.deadline(),
        }
    }

    /// When Slurm kills the jobs that still run in a reservation (`job_time_limit`); `None` if it
    /// lets them run on.
    pub fn kill_time(&self, reservation: &Reservation) -> Option<Timestamp> {
        let overrun =
            Limit::Seconds(self.settings().reservation_overrun_minutes.saturating_mul(60));
        let time = overrun.after(reservation.end);
        (time < Timestamp::MAX && !reservation.flags.contains(ReservationFlags::FLEX))
            .then_some(time)
    }

    fn end_of_reservation(&self, job: &Job) -> Option<Timestamp> {
        let name = job.reservation.as_ref()?;
        self.kill_time(self.reservations.loaded()?.iter().find(|it| it.name == *name)?)
    }
}
