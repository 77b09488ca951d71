//! Runs as a [`Scan`] that counts the rows at which one starts.

use super::work::Runs;
use crate::compiler::Word;
use crate::compiler::builder::{Builder, IntoVal, Programs, TableParameter, Val};
use crate::plan::{Ends, Phase, Scan, Term};
use crate::scalar::PrimitiveType::U32;
use crate::{Offsets, Schema};

const START: usize = 0;
const END: usize = 1;

impl Scan for Runs {
    const NAMES: [&'static str; 3] = ["count_runs", "scan_run_counts", "place_runs"];

    fn programs() -> &'static Programs<(Self, Phase)> {
        static PROGRAMS: Programs<(Runs, Phase)> = Programs::new();
        &PROGRAMS
    }

    fn term(&self) -> Term {
        Term::Word
    }

    fn declare<'a>(&'a self, b: &'a Builder) -> Box<dyn Ends<'a> + 'a> {
        Box::new(Tables {
            leaves: &self.leaves,
            rows: b.table("rows", self.schema),
            offsets: b.table("offsets", Schema::of::<Offsets>()),
            counter: b.table("runs", Schema::of::<Word>()),
        })
    }
}

struct Tables<'a> {
    leaves: &'a [usize],
    rows: TableParameter<'a>,
    offsets: TableParameter<'a>,
    counter: TableParameter<'a>,
}

impl<'a> Tables<'a> {
    fn is_present(&self, leaf: usize, row: Val<'a>) -> Val<'a> {
        let tests = self.rows.schema.conditions(leaf).flat_map(|(tag, bits)| {
            let words = self.rows.load_words(tag, row).into_iter().zip([bits, bits >> 32]);
            words.map(|(word, bits)| word.eq(bits as u32))
        });
        tests.fold(true.val(row.b), |all, test| all & test)
    }

    /// Ends the run before the run `next`, if there is one.
    fn end_before(&self, next: Val<'a>, row: Val<'a>) {
        row.b.when(next.ne(0), || self.offsets.store(END, next - 1, row));
    }
}

impl<'a> Ends<'a> for Tables<'a> {
    fn len(&self) -> Val<'a> {
        self.rows.len()
    }

    fn load(&self, row: Val<'a>) -> Vec<Val<'a>> {
        let pair = [row.saturating_sub(1), row];
        let starts = self.leaves.iter().fold(row.eq(0), |starts, &leaf| {
            let [had, has] = pair.map(|row| self.is_present(leaf, row));
            let [old, new] = pair.map(|row| self.rows.load_words(leaf, row));
            let bits = old.into_iter().zip(new).fold(row.b.number(0), |all, (a, b)| all | (a ^ b));
            starts | had.ne(has) | (has & bits.ne(0))
        });
        vec![starts.cast(U32)]
    }

    fn store(&self, row: Val<'a>, exclusive: &[Val<'a>], inclusive: &[Val<'a>]) {
        row.b.when(exclusive[0].ne(inclusive[0]), || {
            self.offsets.store(START, exclusive[0], row);
            self.end_before(exclusive[0], row);
        });
    }

    fn finish(&self, total: &[Val<'a>]) {
        self.end_before(total[0], self.len());
        self.counter.store(0, 0, total[0]);
    }
}
