//! A run that is saved as it goes, can be resumed, and can be shared among processes.

mod folder;
mod plan;
mod rank;

pub(crate) use folder::{Folder, Start, load};
pub(crate) use plan::{Plan, checksum};
pub(crate) use rank::{Rank, Shard};
