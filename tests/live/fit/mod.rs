//! `cinfo fit`, judged by what Slurm really starts.

mod centre;
mod search;
mod shapes;
mod sites;
mod university;
