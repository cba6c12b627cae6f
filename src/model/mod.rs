//! What a cluster is, whatever it was read from, and the rules that give its numbers meaning.

mod cluster;
mod config;
pub mod constraint;
pub mod gpu;
pub mod gres;
pub mod hostlist;
mod job;
pub mod natural;
mod needs;
mod node;
mod partition;
mod reservation;
mod resources;
mod state;
mod text;
pub mod time;
pub mod tres;

pub use cluster::{Cluster, Origin, Viewer};
pub use config::{AllocationUnit, Config, MemoryLimit, Selection};
pub use job::{Job, JobId, JobState};
pub use needs::{JobScope, Needs};
pub use node::{Node, Reason};
pub use partition::{AccessList, Partition, PartitionState};
pub use reservation::Reservation;
pub use resources::{ResourceRecord, Resources};
pub use state::{Flags, NodeState, Status};
pub use text::{Interner, NameList, Text};
