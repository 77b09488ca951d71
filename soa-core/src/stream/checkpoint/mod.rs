//! State that outlasts a crash.

mod encoding;
mod folder;
mod ranks;
mod snapshot;
mod starts;

pub(crate) use encoding::Stamp;
pub(crate) use folder::wait_for_lock;
pub use ranks::Checkpoints;
pub use snapshot::Snapshot;
