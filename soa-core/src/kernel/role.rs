//! The kinds of parameter that a kernel can have.

use super::accumulators::Reduction;
use super::{Combination, TotalKind};

/// What the caller passes for a parameter, and what a row sees of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// `&T`: its row of a table.
    Row,
    /// `&mut T`: its row of a table, which it may change.
    RowMut,
    /// `Rows<T>`: a whole table.
    Lookup,
    /// A value, the same for every row.
    Uniform,
    /// `&mut Sum<T>`, `&mut Min<T>` or `&mut Max<T>`: a table of one row.
    Reduce(Reduction),
    /// `&mut Histogram`: a table of `u64`.
    Histogram,
    /// `&mut Histogram<Regular>` or `&mut Histogram<Variable>`: a table of `u32`.
    Weighted(TotalKind),
    /// A total behind `&`, which is only read.
    Read(TotalKind),
    /// `&mut Scatter<T>`: a whole table.
    Scatter,
    /// `&mut Scatter<T, op::Add>` and the like: a whole table.
    Combine(Combination),
    /// `&mut Append<T>`: a list.
    Append,
    /// `&[T]`: the items of all lists, of which it reads those of its own. The parameter before this
    /// one is a [`Row`](Self::Row) of their [`Offsets`](crate::Offsets).
    List,
    /// `&mut [T]`: likewise, and it may change those of its own.
    ListMut,
}

impl Role {
    /// Whether the table has one row for each row of the launch.
    pub const fn is_per_row(self) -> bool {
        matches!(self, Self::Row | Self::RowMut)
    }

    /// Whether it is the items of a [`Lists`](crate::Lists), with one list for each row of the launch.
    pub const fn is_list_items(self) -> bool {
        matches!(self, Self::List | Self::ListMut)
    }

    /// Whether it is a table that the kernel cannot change.
    pub(crate) const fn only_reads_rows(self) -> bool {
        matches!(self, Self::Row | Self::Lookup | Self::List)
    }

    /// Whether all rows write to it together.
    pub const fn is_accumulator(self) -> bool {
        match self {
            Self::Scatter | Self::Combine(_) | Self::Append => true,
            Self::Read(_) => false,
            _ => self.is_total(),
        }
    }

    /// Whether it is a [`Total`](crate::Total), which has no layout.
    pub const fn is_total(self) -> bool {
        self.total().is_some()
    }

    /// The kind of total that it adds to or reads, if any.
    pub const fn total(self) -> Option<TotalKind> {
        match self {
            Self::Reduce(Reduction::Sum) => Some(TotalKind::Sum),
            Self::Reduce(Reduction::Min) => Some(TotalKind::Min),
            Self::Reduce(Reduction::Max) => Some(TotalKind::Max),
            Self::Histogram => Some(TotalKind::Histogram),
            Self::Weighted(kind) | Self::Read(kind) => Some(kind),
            _ => None,
        }
    }

    /// Whether it is a whole table that rows read or write by index.
    pub const fn is_indexed(self) -> bool {
        matches!(self, Self::Lookup | Self::Scatter | Self::Combine(_))
    }
}
