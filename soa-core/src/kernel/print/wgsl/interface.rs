//! What the host hands to a shader: storage buffers, and one uniform buffer of 32-bit words.

use std::collections::HashSet;

use crate::kernel::ir::LeafId;
use crate::kernel::print::identifier;

/// A storage buffer. Binding 0 is the uniform buffer, and these follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// The table that is this parameter. One table may be bound both as atomics and as words.
    Table { parameter: usize, writable: bool, atomic: bool },
    /// Where rows report their faults.
    Reports,
}

/// A word of the uniform buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// The rows of the launch.
    Rows,
    /// 0, which the driver's compiler cannot know.
    Zero,
    /// Another 0, since a compiler can cancel one unknown against itself.
    OtherZero,
    /// The index of the first word of this launch in [`Binding::Reports`].
    Report,
    /// The `Mapping::scale` of the table that is this parameter.
    Lanes(usize),
    /// The length of the table that is this parameter.
    Len(usize),
    /// The low 32 bits of a leaf of a uniform.
    Low(LeafId),
    /// The high 32 bits of a leaf of a uniform.
    High(LeafId),
}

/// Things of one kind that a shader uses, each with a name, in the order of first use.
pub(super) struct Named<T>(pub Vec<(T, String)>);

impl<T: Copy + PartialEq> Named<T> {
    /// The name of `item`, which `name` gives if it is new.
    pub(super) fn name(&mut self, item: T, name: impl FnOnce() -> String) -> String {
        if let Some((_, name)) = self.0.iter().find(|(known, _)| *known == item) {
            return name.clone();
        }
        let name = name();
        self.0.push((item, name.clone()));
        name
    }

    pub(super) fn items(&self) -> Vec<T> {
        self.0.iter().map(|(item, _)| *item).collect()
    }
}

/// Hands out distinct identifiers, since `c[0]` and `c_0` would share one.
#[derive(Default)]
pub(super) struct Identifiers(HashSet<String>);

impl Identifiers {
    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        let stem = identifier(wanted);
        let mut name = stem.clone();
        let mut count = 0;
        while !self.0.insert(name.clone()) {
            count += 1;
            name = format!("{stem}_{count}");
        }
        name
    }
}
