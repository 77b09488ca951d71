//! What has gone wrong in the making of a table.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use super::incident::Incidents;
use crate::compiler::Parameter;
use crate::kernel::Role;
use crate::lock::lock;

/// A table's share of its device's faults. Launches that are still to be settled have clones.
#[derive(Clone)]
pub(crate) struct History {
    /// The same for as long as the table lives.
    pub(in crate::device) id: u64,
    /// That of the list whose overflow cuts this table short: its own, or for offsets their items'.
    pub(super) list: u64,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
pub(super) struct State {
    pub incidents: Incidents,
    /// The overflows of lists that it was computed from, until it has reported them itself.
    pub truncations: Incidents,
    /// For a list, the records that did not fit.
    pub left_out: u64,
}

impl State {
    pub(super) fn is_clear(&self) -> bool {
        self.incidents.0.is_empty() && self.truncations.0.is_empty()
    }
}

impl History {
    pub(crate) fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let id = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { id, list: id, state: Arc::default() }
    }

    /// Makes this the history of offsets into the list `items`.
    pub(crate) fn delimit(&mut self, items: &Self) {
        self.list = items.id;
    }

    /// For a table whose rows are all replaced. Earlier launches, settled or not, cease to concern it.
    pub(crate) fn restart(&mut self) {
        self.state = Arc::default();
    }

    /// The records that did not fit in a list, in the launches that have been waited for.
    pub(crate) fn left_out(&self) -> u64 {
        self.state().left_out
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

/// What a launch or a copy does with one table.
pub(crate) struct Use {
    pub history: History,
    /// Whether the results depend on its rows.
    pub reads: bool,
    pub effect: Effect,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Effect {
    None,
    Changes,
    /// Nothing is left of its rows.
    Replaces,
    Appends {
        name: &'static str,
        capacity: usize,
    },
}

impl Use {
    /// That of the argument for `parameter`, a table of `len` rows.
    pub(crate) fn of(parameter: &Parameter, history: &History, len: usize) -> Self {
        let Parameter { name, role, access, .. } = parameter;
        let reads = !role.is_accumulator() && access.iter().any(|leaf| leaf.loaded);
        let effect = match role {
            Role::Row | Role::Lookup | Role::Uniform | Role::List | Role::Read(_) => Effect::None,
            Role::RowMut if !reads && access.iter().all(|leaf| leaf.written) => Effect::Replaces,
            Role::Append => Effect::Appends { name, capacity: len },
            Role::RowMut | Role::Reduce(_) | Role::Histogram | Role::Scatter => Effect::Changes,
            Role::ListMut | Role::Weighted(_) | Role::Combine(_) => Effect::Changes,
        };
        Self { history: history.clone(), reads, effect }
    }
}
