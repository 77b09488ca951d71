//! A record's fields as text, which is stored with its rows to show when it has changed.

use crate::{Leaf, Schema};

/// So many differences are named.
const SHOWN: usize = 20;

/// A line for each leaf, such as `c[3]: f32` or `side: u8 {A = 0, C = 1}`.
pub(super) fn describe(schema: &Schema) -> String {
    let line = |leaf: &Leaf| {
        let variants =
            Vec::from_iter(leaf.variants.iter().map(|(name, bits)| format!("{name} = {bits}")));
        let variants = if variants.is_empty() {
            String::new()
        } else {
            format!(" {{{}}}", variants.join(", "))
        };
        format!("{}: {}{variants}\n", leaf.path(), leaf.ty())
    };
    schema.leaves().iter().map(line).collect()
}

/// Names the fields in which `schema` differs from a `stored` description. Its own name may differ.
pub(super) fn compare(stored: &str, schema: &Schema) -> Result<(), String> {
    fn fields(text: &str) -> Vec<(&str, &str)> {
        text.lines().map(|line| line.split_once(": ").unwrap_or((line, ""))).collect()
    }
    let current = describe(schema);
    if stored == current {
        return Ok(());
    }
    let (old, new) = (fields(stored), fields(&current));
    let mut changes = Vec::new();
    for (path, was) in &old {
        match new.iter().find(|(other, _)| other == path) {
            None => changes.push(format!("`{path}` is gone")),
            Some((_, is)) if is != was => changes.push(format!("`{path}` was {was} and is {is}")),
            Some(_) => {}
        }
    }
    let added = new.iter().filter(|(path, _)| old.iter().all(|(other, _)| other != path));
    changes.extend(added.map(|(path, _)| format!("`{path}` is new")));
    if changes.is_empty() {
        let moved = old.iter().zip(&new).filter(|(was, is)| was != is);
        changes.extend(moved.map(|((path, _), _)| format!("`{path}` has moved")));
    }
    let more = if changes.len() > SHOWN {
        format!(", and {} more", changes.len() - SHOWN)
    } else {
        String::new()
    };
    changes.truncate(SHOWN);
    Err(format!(
        "was saved with other fields than `{}` has: {}{more}",
        schema.name(),
        changes.join(", ")
    ))
}
