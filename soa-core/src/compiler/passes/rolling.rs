//! Rolls what was written out for each element of an array in memory back into a loop, so that
//! source does not grow with the array's length.
//!
//! Rounds can be rolled if they differ only in their literals. Those become a function of the
//! counter if they go in equal steps, and else a table.

use std::collections::HashMap;

use super::nodes::{Node, Part, edit};
use crate::compiler::ir::{Expr, ExprKind, Program, Stmt, ValueId};
use crate::scalar::{BinaryOp, CompareOp, PrimitiveType};

/// The fewest rounds that are worth a loop.
const FEWEST_ROUNDS: usize = 8;

/// The most rounds that one round of a loop stands for, as two do after `if i % 2 == 0`.
const LONGEST_PERIOD: usize = 8;

/// `block` without [`Node::Rounds`] and [`Node::Elements`].
pub(crate) fn roll(block: Vec<Node>, program: &mut Program) -> Vec<Node> {
    let mut result = Vec::with_capacity(block.len());
    for node in block {
        match node {
            Node::If(test, then, otherwise) => {
                result.push(Node::If(test, roll(then, program), roll(otherwise, program)));
            }
            Node::Loop(body) => result.push(Node::Loop(roll(body, program))),
            Node::Scope(label, body) => result.push(Node::Scope(label, roll(body, program))),
            Node::Rounds(rounds) => {
                let rounds = rounds.into_iter().map(|round| roll(round, program)).collect();
                roll_rounds(rounds, program, &mut result);
            }
            Node::Elements(all) if matches!(all[0], Stmt::Let(..)) => {
                result.extend(all.into_iter().map(Node::Plain));
            }
            Node::Elements(all) => {
                let rounds = all.into_iter().map(|stmt| vec![Node::Plain(stmt)]).collect();
                roll_rounds(rounds, program, &mut result);
            }
            Node::Plain(_) | Node::Exit(_) => result.push(node),
        }
    }
    result
}

/// A round, taken apart.
struct Round {
    /// Its literals are 0, and what it declares is numbered in order.
    form: Vec<Node>,
    literals: Vec<u64>,
    uses_memory: bool,
}

impl Round {
    fn new(nodes: &[Node]) -> Self {
        let (mut form, mut literals, mut uses_memory) = (nodes.to_vec(), Vec::new(), false);
        let (mut values, mut labels) = (Renaming::default(), Renaming::default());
        edit(&mut form, &mut |part| match part {
            Part::Stmt(Stmt::Let(id, _)) => values.declare(&mut id.0),
            Part::Stmt(Stmt::Assign(id, _) | Stmt::Atomic(_, Some(id), ..)) => {
                values.apply(&mut id.0)
            }
            Part::Stmt(stmt) => uses_memory |= matches!(stmt, Stmt::SetElement(..)),
            Part::Expr(expr) => match &mut expr.kind {
                ExprKind::Value(id) => values.apply(&mut id.0),
                ExprKind::Literal(bits) => literals.push(std::mem::take(bits)),
                kind => uses_memory |= matches!(kind, ExprKind::Element(..)),
            },
            Part::Scope(label) => labels.declare(label),
            Part::Exit(label) => labels.apply(label),
        });
        Self { form, literals, uses_memory }
    }
}

/// New numbers, which count down from the greatest so that they are no old one.
#[derive(Default)]
struct Renaming(HashMap<usize, usize>);

impl Renaming {
    fn declare(&mut self, number: &mut usize) {
        let next = usize::MAX - self.0.len();
        *number = *self.0.entry(*number).or_insert(next);
    }

    fn apply(&self, number: &mut usize) {
        *number = *self.0.get(number).unwrap_or(number);
    }
}

/// Appends `rounds` to `result`. The first few often stay, since `x * 0` and `x + 0` have been folded.
fn roll_rounds(rounds: Vec<Vec<Node>>, program: &mut Program, result: &mut Vec<Node>) {
    if program.arrays.is_empty() || rounds.len() < FEWEST_ROUNDS {
        return result.extend(rounds.into_iter().flatten());
    }
    let parts = Vec::from_iter(rounds.iter().map(|round| Round::new(round)));
    let (mut rest, mut rounds) = (&parts[..], rounds.into_iter());
    while !rest.is_empty() {
        let (period, repeats) = longest_run(rest).unwrap_or((1, 1));
        let (run, later) = rest.split_at(period * repeats);
        let body = Vec::from_iter(rounds.by_ref().take(period).flatten());
        rounds.by_ref().take(run.len() - period).for_each(drop);
        result.extend(if repeats > 1 { as_loop(body, run, period, program) } else { body });
        rest = later;
    }
}

/// The period of the pattern that `rounds` start with, and how often it comes.
fn longest_run(rounds: &[Round]) -> Option<(usize, usize)> {
    let run = |period: usize| {
        let pattern = rounds.get(..period)?;
        pattern.iter().any(|round| round.uses_memory).then_some(())?;
        let alike = rounds.iter().zip(&rounds[period..]).take_while(|(a, b)| a.form == b.form);
        let repeats = 1 + alike.count() / period;
        (repeats > 1 && period * repeats >= FEWEST_ROUNDS).then_some((period, repeats))
    };
    (1..=LONGEST_PERIOD).rev().filter_map(run).max_by_key(|(period, repeats)| period * repeats)
}

/// A loop that does all of `run`. `body` is its first `period` rounds.
fn as_loop(mut body: Vec<Node>, run: &[Round], period: usize, program: &mut Program) -> Vec<Node> {
    let counter = program.new_value(Some("round".into()), true);
    let mut literals = run[..period].iter().enumerate().flat_map(|(phase, round)| {
        (0..round.literals.len()).map(move |nth| {
            Vec::from_iter(run[phase..].iter().step_by(period).map(|round| round.literals[nth]))
        })
    });
    edit(&mut body, &mut |part| {
        if let Part::Expr(expr @ Expr { kind: ExprKind::Literal(_), .. }) = part {
            let series = literals.next().expect("each literal was listed");
            *expr = in_equal_steps(expr.ty, &series, counter)
                .unwrap_or_else(|| program.lookup(expr.ty, series, value_of(counter)));
        }
    });
    let number = |value: usize| Expr::literal(PrimitiveType::U32, value as u64);
    let more = ExprKind::Compare(
        CompareOp::Lt,
        value_of(counter).into(),
        number(run.len() / period).into(),
    );
    let is_done = Expr { ty: PrimitiveType::Bool, kind: more }.negated();
    body.insert(0, Node::Plain(Stmt::If(is_done, vec![Stmt::Break], Vec::new())));
    body.push(Node::Plain(Stmt::Assign(
        counter,
        binary(BinaryOp::Add, value_of(counter), number(1)),
    )));
    vec![Node::Plain(Stmt::Let(counter, number(0))), Node::Loop(body)]
}

/// What gives the literals with the bits in `series` as `counter` goes up from 0, without a table.
fn in_equal_steps(ty: PrimitiveType, series: &[u64], counter: ValueId) -> Option<Expr> {
    if series.iter().all(|&bits| bits == series[0]) {
        return Some(Expr::literal(ty, series[0]));
    }
    if ty.is_float() {
        // As `i as f32` is.
        let whole = |&bits: &u64| match ty {
            PrimitiveType::F32 => round_trip(bits, f32::from_bits(bits as u32) as u32, |n| {
                (n as f32).to_bits().into()
            }),
            _ => round_trip(bits, f64::from_bits(bits) as u32, |n| f64::from(n).to_bits()),
        };
        let series: Vec<u64> = series.iter().map(whole).collect::<Option<_>>()?;
        let whole = in_equal_steps(PrimitiveType::U32, &series, counter)?;
        return Some(Expr { ty, kind: ExprKind::Cast(whole.into()) });
    }
    let mask = u64::MAX >> (64 - 8 * ty.size());
    let step = series[1].wrapping_sub(series[0]) & mask;
    if !ty.is_integer()
        || series.windows(2).any(|pair| pair[0].wrapping_add(step) & mask != pair[1])
    {
        return None;
    }
    let (op, step) = if step > mask / 2 {
        (BinaryOp::Sub, step.wrapping_neg() & mask)
    } else {
        (BinaryOp::Add, step)
    };
    let mut offset = value_of(counter);
    if ty != PrimitiveType::U32 {
        offset = Expr { ty, kind: ExprKind::Cast(offset.into()) };
    }
    if step != 1 {
        offset = binary(BinaryOp::Mul, offset, Expr::literal(ty, step));
    }
    let is_offset_alone = series[0] == 0 && op == BinaryOp::Add;
    Some(if is_offset_alone { offset } else { binary(op, Expr::literal(ty, series[0]), offset) })
}

/// `whole`, if every device converts it to the float with these `bits`.
fn round_trip(bits: u64, whole: u32, to_bits: fn(u32) -> u64) -> Option<u64> {
    (whole <= 1 << f32::MANTISSA_DIGITS && to_bits(whole) == bits).then_some(whole.into())
}

fn value_of(counter: ValueId) -> Expr {
    Expr::number(ExprKind::Value(counter))
}

fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    Expr { ty: a.ty, kind: ExprKind::Binary(op, a.into(), b.into()) }
}
