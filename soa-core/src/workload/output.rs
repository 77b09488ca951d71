//! The arguments after a launch, back on the host.

use std::fmt;

use rayon::prelude::*;

use super::{Input, Mismatch};
use crate::compiler::Parameter;
use crate::scalar::{Primitive, with_primitive};
use crate::table::RawTable;
use crate::{AnyLayout, Error, Offsets};

/// What a launch made of an [`Input`], from [`Staged::download`](super::staged::Staged::download).
pub struct Output<'a> {
    input: &'a Input<'a>,
    /// For each parameter, nothing if it is a uniform, or a result that has not been returned.
    tables: Vec<Option<RawTable>>,
}

impl<'a> Output<'a> {
    pub(crate) fn new(input: &'a Input<'a>, tables: Vec<Option<RawTable>>) -> Self {
        Self { input, tables }
    }

    /// Each parameter, with its table before and after.
    pub fn arguments(&self) -> impl Iterator<Item = (&Parameter, &RawTable, &RawTable)> {
        (self.input.arguments().zip(&self.tables)).map(|((parameter, before), after)| {
            (parameter, before, after.as_ref().unwrap_or(before))
        })
    }

    /// Checks that this is the result of exactly one launch: fields that the kernel never assigns
    /// have the bits that they had, and the workload's own check passes.
    ///
    /// # Errors
    ///
    /// [`Error::Wrong`], with the first wrong row and field.
    pub fn check(&self) -> Result<(), Error> {
        let (before, after): (Vec<_>, Vec<_>) =
            self.arguments().map(|(_, before, after)| (before, after)).unzip();
        let stray = self.arguments().filter_map(|(parameter, before, after)| {
            if !parameter.is_written() && have_the_same_bytes(after, before) {
                return None;
            }
            let kept: Vec<usize> = parameter.leaves(|leaf| !leaf.written).collect();
            difference(parameter, &kept, after, before, ", as before the launch")
        });
        // The check may index by fields that it trusts to be unchanged, so it comes second.
        self.verdict(
            stray
                .min_by_key(Mismatch::row)
                .or_else(|| self.broken_list(&after))
                .or_else(|| (self.input.workload.check)(&before, &after).err()),
        )
    }

    /// Checks that every field has the same bits as in `expected`, in whatever layouts the two are.
    /// All NaNs count as equal.
    ///
    /// # Errors
    ///
    /// [`Error::Wrong`], with the first row and field that differ.
    ///
    /// # Panics
    ///
    /// If the two are not results of the same input.
    pub fn check_same_bits(&self, expected: &Output<'_>) -> Result<(), Error> {
        assert!(
            std::ptr::addr_eq(self.input, expected.input),
            "the results are of different inputs"
        );
        let mut pairs = self.arguments().zip(expected.arguments());
        self.verdict(pairs.find_map(|((parameter, _, found), (.., expected))| {
            if have_the_same_bytes(found, expected) {
                return None;
            }
            let leaves: Vec<usize> = parameter.leaves(|_| true).collect();
            difference(parameter, &leaves, found, expected, "").or_else(|| {
                let (rows, expected) = (found.len(), expected.len());
                (rows != expected).then(|| {
                    Mismatch::new(
                        rows.min(expected),
                        parameter.name,
                        format!("{rows} rows"),
                        expected,
                    )
                })
            })
        }))
    }

    /// The workload's check cannot be given lists that a pipeline has returned with wrong offsets.
    fn broken_list(&self, after: &[&RawTable]) -> Option<Mismatch> {
        let workload = self.input.workload;
        let mut returned = workload.lists().filter(|&[offsets, _]| workload.is_returned(offsets));
        returned.find_map(|[offsets, items]| {
            let reason = Offsets::check(after[offsets].to_vec(), after[items].len()).err()?;
            let name = workload.chain.parameters[offsets].name;
            Some(Mismatch::new(0, name, format!("wrong ({reason})"), "lists of all items"))
        })
    }

    fn verdict(&self, mismatch: Option<Mismatch>) -> Result<(), Error> {
        mismatch.map_or(Ok(()), |mismatch| {
            Err(Error::Wrong { kernel: self.input.workload.name().to_owned(), mismatch })
        })
    }
}

/// As structs. Converting and comparing whole tables is far quicker than going leaf by leaf.
fn have_the_same_bytes(a: &RawTable, b: &RawTable) -> bool {
    const CHUNK: usize = 1 << 20;
    let converted = |table: &RawTable| {
        (*table.mapping().layout() != AnyLayout::Aos).then(|| table.copy_as(AnyLayout::Aos, 0))
    };
    let [Ok(of_a), Ok(of_b)] = [a, b].map(|table| converted(table).transpose()) else {
        return false;
    };
    let [a, b] = [of_a.as_ref().unwrap_or(a), of_b.as_ref().unwrap_or(b)]
        .map(|table| &table.bytes()[..table.len() * table.schema().size()]);
    a.len() == b.len() && a.par_chunks(CHUNK).zip(b.par_chunks(CHUNK)).all(|(a, b)| a == b)
}

/// The first of `leaves` that differs, in the rows that both tables have.
fn difference(
    parameter: &Parameter,
    leaves: &[usize],
    found: &RawTable,
    expected: &RawTable,
    remark: &str,
) -> Option<Mismatch> {
    let all = parameter.schema.leaves();
    let show = |table: &RawTable, row, index: usize| {
        let (ty, bits) = (all[index].ty(), table.bits(row, index));
        match ty.half_format() {
            Some(half) => half.value(bits as u16).to_string(),
            None => with_primitive!(ty.primitive(), P => P::from_bits64(bits).to_string()),
        }
    };
    let differs = |row, index| {
        // Only NaNs have other bits and the same text.
        found.bits(row, index) != expected.bits(row, index)
            && (found.is_present(row, index) || expected.is_present(row, index))
            && show(found, row, index) != show(expected, row, index)
    };
    let rows = (0..found.len().min(expected.len())).into_par_iter().with_min_len(4096);
    let (row, index) = rows
        .find_map_first(|row| Some((row, *leaves.iter().find(|&&index| differs(row, index))?)))?;
    let (field, expected) =
        (all[index].path_from(parameter.name), show(expected, row, index) + remark);
    Some(Mismatch::new(row, field, show(found, row, index), expected))
}

impl fmt::Debug for Output<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the result of {:?}", self.input)
    }
}
