//! What a view asks of a source.

/// The records that a view needs; a live source asks for no others.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// These come with the names of their partitions.
    pub nodes: bool,
    pub partitions: bool,
    pub jobs: Option<JobScope>,
    pub reservations: bool,
    /// The controller's settings, and the name and groups of whoever is asking.
    pub policy: bool,
    /// Hidden and group-restricted partitions too, with their nodes and jobs.
    pub all: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JobScope {
    /// Those that squeue would list.
    Listed,
    /// Those of hidden partitions too, as they also hold nodes.
    Everywhere,
    /// At least those of one user id.
    User(u32),
}
