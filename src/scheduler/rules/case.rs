//! What a rule is given.

use crate::scheduler::{candidate::Candidate, placement::Placement, queue::Queue};

pub struct Case<'a> {
    pub candidate: &'a Candidate<'a>,
    pub placement: Placement<'a>,
    pub queue: &'a Queue<'a>,
}

impl<'a> Case<'a> {
    pub fn new(candidate: &'a Candidate<'a>, queue: &'a Queue<'a>) -> Self {
        Self { candidate, placement: Placement::new(candidate, &queue.bookings), queue }
    }
}
