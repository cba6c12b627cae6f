//! `cinfo fit`, judged by what Slurm really starts.

mod shape_requests;
mod shapes;
mod sites;
mod university;
