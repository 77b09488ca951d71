//! A record of the work that has been started on a device, from which a pipeline is described.

use crate::Schema;
use crate::compiler::{Access, Kernel};

/// What has happened, in order.
#[derive(Default)]
pub(crate) struct Trace {
    pub work: Vec<Traced>,
    pub names: Vec<(&'static str, Seen)>,
}

pub(crate) struct Traced {
    pub step: Option<&'static str>,
    pub work: Work,
}

pub(crate) enum Work {
    /// With nothing for each uniform.
    Launch(&'static Kernel, Vec<Option<Seen>>),
    /// With what it may do to each leaf of each table.
    Algorithm(&'static str, Vec<(Seen, Vec<Access>)>),
}

/// A table, which may be gone by now.
#[derive(Clone, Copy)]
pub(crate) struct Seen {
    /// A view has that of its table.
    pub id: u64,
    pub schema: &'static Schema,
    /// For a list, its capacity.
    pub rows: usize,
    pub is_list: bool,
}
