//! The user's names, made legal in C and WGSL.

use std::collections::HashMap;

use crate::compiler::ir::{Program, Stmt, ValueId};

/// `name` in ASCII letters, digits and single inner underscores: `track.c[3]` is `track_c_3`.
///
/// The result may still be a keyword, so it needs a prefix or a suffix.
pub(crate) fn identifier(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("_");
    if joined.starts_with(|c: char| c.is_ascii_alphabetic()) {
        joined
    } else {
        format!("v{joined}")
    }
}

/// What one of a block program's shared arrays is called.
pub(crate) fn shared_name(program: &Program, array: usize) -> String {
    let block = program.block.as_ref().expect("only a block program shares memory");
    format!("{}_shared{array}", identifier(block.shared[array].name))
}

/// A distinct name for each declared value: `dx_`, then `dx_1_` for the next `dx`.
///
/// Each ends in `_`, which no keyword does and which a printer's own names must not.
pub(super) fn value_names(program: &Program) -> Vec<String> {
    let mut names = vec![String::new(); program.values.len()];
    let mut uses = HashMap::<String, usize>::new();
    let mut declare = |value: ValueId| {
        let mut name = identifier(program.values[value.0].name.as_deref().unwrap_or("t"));
        while let Some(count) = uses.get_mut(&name) {
            *count += 1;
            name = format!("{name}_{count}");
        }
        names[value.0] = format!("{name}_");
        uses.insert(name, 0);
    };
    program.arrays.iter().for_each(|array| declare(array.id));
    Stmt::walk(&program.body, &mut |stmt| {
        if let Stmt::Let(value, _) = stmt {
            declare(*value);
        }
    });
    names
}
