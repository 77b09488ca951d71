//! Arms of which the first that holds is taken: those of a `match`, or of `if .. else if ..`.

use proc_macro2::TokenStream;
use syn::{Block, Expr, ExprIf};

use super::Lifter;
use super::analysis::{block_expr, diverges, ungrouped};
use super::matches::has_let;
use crate::listing::vec_of;

/// Each arm of a chain nests one deeper, and wgpu takes about a hundred levels.
const MOST_NESTED_ARMS: usize = 32;

#[derive(Clone)]
pub struct Arm {
    pub test: Expr,
    pub body: Expr,
}

/// The arms of `branch`, if they are too many to nest.
pub fn long_chain(branch: &ExprIf) -> Option<Vec<Arm>> {
    let (mut links, mut next) = (Vec::new(), Some(branch));
    while let Some(link) = next.filter(|link| !has_let(&link.cond)) {
        links.push(link);
        next = link.else_branch.as_ref().and_then(|(_, rest)| match ungrouped(rest) {
            Expr::If(rest) => Some(rest),
            _ => None,
        });
    }
    let last = links.last().filter(|_| links.len() > MOST_NESTED_ARMS)?;
    let rest = last.else_branch.as_ref().map_or(parse_quote!({}), |(_, rest)| (**rest).clone());
    let arms = links
        .iter()
        .map(|link| Arm { test: (*link.cond).clone(), body: block_expr(&link.then_branch) });
    Some(vec_of(arms.chain([Arm { test: parse_quote!(true), body: rest }])))
}

fn braced(body: &Expr) -> Block {
    match ungrouped(body) {
        Expr::Block(block) if block.label.is_none() => block.block.clone(),
        _ => parse_quote!({ #body }),
    }
}

/// `if .. else if .. else ..`. The last arm takes all that is left.
fn nested(arms: &[Arm]) -> Expr {
    let [earlier @ .., Arm { body: last, .. }] = arms else { return parse_quote!({}) };
    let earlier = earlier.iter().map(|Arm { test, body }| {
        let body = braced(body);
        quote!(if #test #body else)
    });
    let (earlier, last) = (vec_of(earlier), braced(last));
    parse_quote!(#(#earlier)* #last)
}

/// Arms that all leave need no `else`.
fn in_a_row(arms: &[Arm]) -> Expr {
    let [earlier @ .., Arm { body: last, .. }] = arms else { return parse_quote!({}) };
    let earlier = earlier.iter().map(|Arm { test, body }| quote!(if #test { #body; }));
    let earlier = vec_of(earlier);
    parse_quote!({ #(#earlier)* #last })
}

impl Lifter<'_> {
    /// The test of the last arm is not evaluated. `for_value` is false where the whole is a statement.
    pub(super) fn first_of(&mut self, arms: Vec<Arm>, for_value: bool) -> TokenStream {
        let chain = if arms.len() <= MOST_NESTED_ARMS {
            nested(&arms)
        } else if arms.iter().all(|arm| diverges(&arm.body)) {
            in_a_row(&arms)
        } else {
            self.in_groups(arms, for_value)
        };
        if for_value {
            return self.value(&chain);
        }
        let statement = self.statement(&chain);
        quote!({ #statement })
    }

    /// Short chains, one after the other. Each runs in the rows that no arm has taken yet.
    fn in_groups(&mut self, mut arms: Vec<Arm>, for_value: bool) -> Expr {
        let (untaken, result) = (self.fresh("untaken"), for_value.then(|| self.fresh("result")));
        if let Some(result) = &result {
            for Arm { body, .. } in arms.iter_mut().filter(|arm| !diverges(&arm.body)) {
                let value = &*body;
                *body = parse_quote!({ #result = #value; });
            }
        }
        let none = Arm { test: parse_quote!(true), body: parse_quote!({ #untaken = true; }) };
        let mut groups = vec_of(arms.chunks(MOST_NESTED_ARMS).map(<[Arm]>::to_vec));
        for group in groups.iter_mut().rev().skip(1) {
            group.push(none.clone());
        }
        let chains = vec_of(groups.iter().map(|group| nested(group)));
        let result = result.as_slice();
        parse_quote!({
            let mut #untaken = true;
            #(let #result;)*
            #(if #untaken { #untaken = false; #chains; })*
            #(#result)*
        })
    }
}
