//! State that outlasts a crash.

mod encoding;
mod folder;
mod ranks;
mod snapshot;
mod starts;

pub use encoding::Stamp;
pub use folder::wait_for_lock;
pub use ranks::Checkpoints;
pub use snapshot::Snapshot;
