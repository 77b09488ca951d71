//! A prefix sum as a [`Scan`].

use super::work::PrefixSum;
use crate::compiler::builder::{Builder, Programs, TableParameter, Val};
use crate::plan::{Ends, Phase, Scan, Term};

impl Scan for PrefixSum {
    const NAMES: [&'static str; 3] = ["sum_tiles", "scan_tile_sums", "prefix_sum"];

    fn programs() -> &'static Programs<(Self, Phase)> {
        static PROGRAMS: Programs<(PrefixSum, Phase)> = Programs::new();
        &PROGRAMS
    }

    fn term(&self) -> Term {
        Term::of(self.field.ty())
    }

    fn declare<'a>(&'a self, b: &'a Builder) -> Box<dyn Ends<'a> + 'a> {
        let rows = b.own_table("rows", self.field.schema);
        Box::new(Tables { work: *self, rows, results: b.own_table("results", self.field.wide) })
    }
}

struct Tables<'a> {
    work: PrefixSum,
    rows: TableParameter<'a>,
    results: TableParameter<'a>,
}

impl<'a> Ends<'a> for Tables<'a> {
    fn len(&self) -> Val<'a> {
        self.rows.len()
    }

    fn load(&self, row: Val<'a>) -> Vec<Val<'a>> {
        self.work.term().load(self.rows, self.work.field.leaf, row)
    }

    fn store(&self, row: Val<'a>, exclusive: &[Val<'a>], inclusive: &[Val<'a>]) {
        let sum = if self.work.is_inclusive { inclusive } else { exclusive };
        self.work.term().store(self.results, 0, row, sum);
    }
}
