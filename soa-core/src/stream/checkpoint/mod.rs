//! State that outlasts a crash.

mod encoding;
mod folder;
mod ranks;
mod snapshot;

pub(crate) use encoding::Stamp;
pub use ranks::Checkpoints;
pub use snapshot::Snapshot;
