//! The kinds of total, as values.

/// Which [`Total`](crate::Total) a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TotalKind {
    /// `Sum<T>`.
    Sum,
    /// `Min<T>`.
    Min,
    /// `Max<T>`.
    Max,
    /// `Histogram`.
    Histogram,
    /// `Histogram<Regular>`.
    Regular,
    /// `Histogram<Variable>`.
    Variable,
}

impl TotalKind {
    /// What a checkpoint calls it, so this must never change.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::Sum => "sum",
            Self::Min => "minimum",
            Self::Max => "maximum",
            Self::Histogram => "histogram",
            Self::Regular => "histogram with regular bins",
            Self::Variable => "histogram with variable bins",
        }
    }

    /// Whether it is a histogram with an axis.
    pub const fn has_axis(self) -> bool {
        matches!(self, Self::Regular | Self::Variable)
    }
}
