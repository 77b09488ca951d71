//! Makes a failing program smaller, for as long as it fails in the same way.

use crate::batch::{Builder, Verdict};
use crate::generate::Program;
use crate::tree::{Kind, Node};

/// How many smaller programs are compiled together. The smallest are tried first.
const BATCH: usize = 24;

/// The nodes inside `node` that are of its own kind, with none of that kind in between.
fn alike<'a>(kind: &Kind, node: &'a Node) -> Vec<&'a Node> {
    let within =
        |child: &'a Node| if child.kind == *kind { vec![child] } else { alike(kind, child) };
    node.children.iter().flat_map(within).collect()
}

/// `node` with one step taken anywhere in it. Many results are not valid Rust.
fn smaller(node: &Node) -> Vec<Node> {
    let mut found = match &node.kind {
        Kind::Part => Vec::new(),
        Kind::Optional => vec![part!("")],
        kind => {
            let text = if let Kind::Expression(ty) = kind { ty.simplest() } else { String::new() };
            let least = Node::new(kind.clone(), text, Vec::new());
            [&least].into_iter().chain(alike(kind, node)).cloned().collect()
        }
    };
    found.retain(|step| step.size() < node.size());
    for (at, child) in node.children.iter().enumerate() {
        found.extend(smaller(child).into_iter().map(|child| {
            let mut whole = node.clone();
            whole.children[at] = child;
            whole
        }));
    }
    found
}

/// What a failure starts with: the device, or rustc's message.
fn way(failure: &str) -> &str {
    let end = if failure.starts_with("it does not compile") { " at `" } else { ": " };
    failure.split(end).next().unwrap_or_default()
}

pub fn shrink(builder: &Builder, mut program: Program, mut failure: String) -> (Program, String) {
    program.uses_gpus &=
        ["wgpu", "cuda", "hip", "panic", "crash"].iter().any(|way| failure.starts_with(way));
    loop {
        let mut steps = smaller(&program.items);
        steps.sort_by_key(Node::size);
        let steps =
            Vec::from_iter(steps.into_iter().map(|items| Program { items, ..program.clone() }));
        let still_failing = steps.chunks(BATCH).find_map(|batch| {
            builder.judge(batch).into_iter().zip(batch).find_map(|judged| match judged {
                (Verdict::Fails(new), step) if way(&new) == way(&failure) => {
                    Some((step.clone(), new))
                }
                _ => None,
            })
        });
        match still_failing {
            Some(step) => (program, failure) = step,
            None => return (program, failure),
        }
    }
}
