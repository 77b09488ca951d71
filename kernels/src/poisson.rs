//! `stencil`: one Jacobi sweep of −u″ = f on a line. Each row reads its two neighbours.

use std::f64::consts::PI;

use soa_core::prelude::*;
use soa_core::workload::{Mismatch, Rng, Workload};

use crate::check::{close, each_row, epsilons};

/// One of evenly spaced points from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
#[repr(C)]
pub struct Node {
    /// The solution so far. At the two ends it is the boundary condition.
    pub u: f64,
    /// The source.
    pub f: f64,
    /// The result: the solution after the sweep.
    pub u_next: f64,
}

/// A copy of [`Node::u`] that any row can read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Record)]
pub struct Potential {
    /// The solution so far.
    pub value: f64,
}

/// One Jacobi sweep of −u″ = f: solves it at each inner node, with its neighbours as they were.
///
/// `line` has the `u` of each node, in the same order.
#[kernel]
#[inline]
pub fn stencil(node: &mut Node, row: RowIndex, line: Rows<Potential>) {
    let (i, last) = (row.get(), line.len() - 1);
    node.u_next = if i == 0 || i == last {
        node.u
    } else {
        let h = 1.0 / last as f64;
        0.5 * (line.get(i - 1).value + line.get(i + 1).value + h * h * node.f)
    };
}

type Tables = (Vec<Node>, Vec<Potential>);

pub(crate) fn workloads() -> Vec<Workload> {
    let workload = Workload::new("stencil", stencil::kernel(), generate, check)
        .about("one Jacobi sweep of the 1-D Poisson equation (f64)")
        .prepare(&["line"], prepare)
        .results(&["u_next"]);
    vec![workload]
}

/// A rough guess at the solution sin πx.
fn generate(rows: usize, rng: &mut Rng) -> Tables {
    let node = |row| {
        let solution = (PI * row as f64 / (rows.max(2) - 1) as f64).sin();
        Node { u: solution + rng.uniform(-0.1, 0.1), f: PI * PI * solution, u_next: 0.0 }
    };
    ((0..rows).map(node).collect(), Vec::new())
}

fn prepare((nodes, line): &mut Tables) -> Result<(), String> {
    *line = nodes.iter().map(|node| Potential { value: node.u }).collect();
    Ok(())
}

fn check((before, _): &Tables, (after, _): &Tables) -> Result<(), Mismatch> {
    each_row(before.len(), |row| {
        let terms = match before.get(row.wrapping_sub(1)..row + 2) {
            Some([left, node, right]) => {
                [left.u, right.u, node.f / ((before.len() - 1) as f64).powi(2)].map(|x| x / 2.0)
            }
            _ => return close(row, "u_next", after[row].u_next, before[row].u, 0.0),
        };
        let allowed = epsilons::<f64>(8.0, terms.iter().map(|term| term.abs()).sum());
        close(row, "u_next", after[row].u_next, terms.iter().sum(), allowed)
    })
}

#[test]
fn the_check_rejects_small_errors() {
    let mut input = generate(50, &mut Rng::new(1));
    prepare(&mut input).unwrap();
    crate::check::assert_rejects(
        input,
        |(nodes, line)| {
            for (row, node) in (0..).zip(nodes) {
                stencil(node, RowIndex::from(row), (&*line).into());
            }
        },
        check,
        &[|(nodes, _)| nodes[20].u_next += 1e-14, |(nodes, _)| nodes[49].u_next += 1e-15],
    );
}
