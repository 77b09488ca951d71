//! What the host hands to a shader: storage buffers, and one uniform buffer of 32-bit words.

use std::collections::HashSet;

use crate::compiler::ir::LeafId;
use crate::compiler::print::identifier;

/// How a shader sees the segments of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Segments {
    /// The table has only one.
    One,
    /// It has several, and each dispatch keeps to one.
    Current,
    /// It has this many, and all are bound.
    All(usize),
}

/// A storage buffer. Binding 0 is the uniform buffer, and these follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// A segment of the table that is this parameter: the one with that number, or else the
    /// dispatch's own.
    Table { parameter: usize, segment: Option<usize>, writable: bool, atomic: bool },
    /// Where rows report their faults.
    Reports,
}

impl Binding {
    pub(crate) fn is_writable(self) -> bool {
        !matches!(self, Self::Table { writable: false, .. })
    }
}

/// A word of the uniform buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    /// The first row of the dispatch.
    First,
    /// The number of its rows.
    Rows,
    /// The rows of the whole step, of which the dispatch may be a part.
    AllRows,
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
    /// The first row in the [current](Segments::Current) segment of that table.
    SegmentStart(usize),
    /// The rows in each segment of that table.
    SegmentRows(usize),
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
