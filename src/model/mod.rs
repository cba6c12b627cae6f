//! What a cluster is, whatever it was read from, and the rules that give its numbers meaning.

mod accounting;
mod association_index;
mod cluster;
mod config;
pub mod constraint;
pub mod coverage;
pub mod gpu;
pub mod gres;
mod hidden_accounts;
mod history;
pub mod hostlist;
mod index;
mod job;
mod job_end;
mod job_logs;
mod job_use;
pub mod license;
mod named_job;
pub mod natural;
mod needs;
mod node;
mod outcome;
mod partition;
mod preemption;
mod priority;
mod queue_settings;
mod quota;
mod records;
mod reservation;
mod resources;
mod run;
pub mod sizing;
mod state;
mod submission;
mod test_reply;
mod text;
pub mod time;
pub mod tres;

pub use accounting::{
    Accounting, AccountingUser, Association, Qos, QosFlags, Shares, with_ancestors,
};
pub use association_index::AssociationIndex;
pub use cluster::{Cluster, Origin, Viewer};
pub use config::{
    AllocationUnit, Config, EnforcePartLimits, GpuDefaults, Mcs, MemoryLimit, Selection,
};
pub use hidden_accounts::{RecordedAccount, UNKNOWN_ASSOCIATION};
pub use history::{History, HistoryQuery, Since};
pub use index::{Index, JobIndex, NodeIndex};
pub use job::{Job, JobFiles, JobId, JobState, task_list, task_ranges};
pub use job_use::{Bound, JobUse, Measured};
pub use license::License;
pub use named_job::NamedJob;
pub use needs::{JobScope, Needs, Users, WhoseRules};
pub use node::{Node, Reason};
pub use outcome::{ExitStatus, Outcome};
pub use partition::{AccessList, OverSubscribe, Partition, PartitionState};
pub use preemption::{PreemptMode, PreemptType};
pub use priority::PriorityFactors;
pub use queue_settings::{Backfill, PriorityWeights, SchedulerTuning};
pub use quota::{Measure, Quota, QuotaScope, Usage};
pub use records::Records;
pub use reservation::{Reservation, ReservationFlags};
pub use resources::{ResourceRecord, Resources};
pub use run::{Run, Step};
pub use state::{Flags, NodeState, Status};
pub use submission::{Sharing, Submission};
pub use test_reply::{TestPlan, TestReply};
pub use text::{Interner, NameList, Text};
