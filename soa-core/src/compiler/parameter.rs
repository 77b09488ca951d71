//! What is known at run time of a kernel's parameters.

use crate::kernel::{Role, TotalKind};
use crate::record::Schema;

/// One parameter of a kernel.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// As the function has it.
    pub name: &'static str,
    /// How it is passed.
    pub role: Role,
    /// The type of a row of its table, or of the uniform.
    pub schema: &'static Schema,
    /// What the kernel does with each leaf.
    pub access: Vec<Access>,
    pub(crate) reach: Reach,
    /// For a helper table, the parameter that is its accumulator.
    pub(crate) serves: Option<usize>,
}

/// The rows of a table that one row of a GPU's pass may touch. A pass over a table in several
/// segments needs only one of them at a time, unless this is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// Its own, or in a block program those of its block.
    Own,
    /// The one that stands for it and its neighbours, of which there are this many in all.
    Parent(u32),
    Any,
}

impl Reach {
    /// The rows of the pass that are served by a segment of `rows` rows.
    pub(crate) fn served(self, rows: usize) -> Option<usize> {
        match self {
            Self::Own => Some(rows),
            Self::Parent(children) => Some(rows.saturating_mul(children as usize)),
            Self::Any => None,
        }
    }
}

/// What a kernel does with one leaf of a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// Some result is computed from the value that the leaf had before.
    pub read: bool,
    /// The leaf is fetched: it is read, or some rows store it back unchanged.
    pub loaded: bool,
    /// The leaf is stored.
    pub written: bool,
    /// Many rows change one row's leaf at once.
    pub(crate) atomic: bool,
}

impl Parameter {
    /// A parameter that nothing touches yet.
    pub(crate) fn new(name: &'static str, role: Role, schema: &'static Schema) -> Self {
        let reach = if role.is_per_row() { Reach::Own } else { Reach::Any };
        let access = vec![Access::default(); schema.leaves().len()];
        Self { name, role, schema, access, reach, serves: None }
    }

    /// The indices of the leaves whose access passes `test`.
    pub(crate) fn leaves(&self, test: impl Fn(Access) -> bool) -> impl Iterator<Item = usize> {
        (0..self.access.len()).filter(move |&leaf| test(self.access[leaf]))
    }

    /// The type as a kernel's signature has it, without paths and a record's generic arguments.
    pub fn spelled_type(&self) -> String {
        let record = self.schema.name();
        let total = |kind| match kind {
            TotalKind::Histogram => "Histogram".into(),
            kind if kind.has_axis() => format!("Histogram<{kind:?}>"),
            kind => format!("{kind:?}<{}>", self.schema.leaves()[0].ty()),
        };
        match self.role {
            Role::Row => format!("&{record}"),
            Role::RowMut => format!("&mut {record}"),
            Role::Lookup => format!("Rows<{record}>"),
            Role::Uniform => record.to_owned(),
            Role::Reduce(reduction) => {
                format!("&mut {reduction:?}<{}>", self.schema.leaves()[0].ty())
            }
            Role::Histogram => "&mut Histogram".into(),
            Role::Weighted(kind) => format!("&mut {}", total(kind)),
            Role::Read(kind) => format!("&{}", total(kind)),
            Role::Combine(combination) => format!("&mut Scatter<{record}, {combination:?}>"),
            Role::Scatter => format!("&mut Scatter<{record}>"),
            Role::Append => format!("&mut Append<{record}>"),
            Role::List => format!("&[{record}]"),
            Role::ListMut => format!("&mut [{record}]"),
        }
    }

    /// Whether any leaf is stored.
    pub(crate) fn is_written(&self) -> bool {
        self.access.iter().any(|access| access.written)
    }
}
