//! What a rule is given.

use crate::scheduler::{
    placement::{Placement, candidate::Candidate, shared::RecentSurveys},
    queue::Queue,
};

pub struct Case<'a> {
    pub candidate: &'a Candidate<'a>,
    pub placement: Placement<'a>,
    pub queue: &'a Queue<'a>,
}

impl<'a> Case<'a> {
    pub fn new(candidate: &'a Candidate<'a>, queue: &'a Queue<'a>) -> Self {
        Self::sharing(candidate, queue, &RecentSurveys::default())
    }

    /// `recent` must have been made with the same queue.
    pub fn sharing(
        candidate: &'a Candidate<'a>,
        queue: &'a Queue<'a>,
        recent: &RecentSurveys,
    ) -> Self {
        let placement = Placement::new(candidate, &queue.bookings, recent.of(candidate));
        Self { candidate, placement, queue }
    }
}
