//! A site with accounts, QOS limits, preemption and a queue: `ci/bin/university`.

mod examples;
mod rules;
