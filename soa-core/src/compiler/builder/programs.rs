//! Programs that are written once and kept, since backends know a program by its address.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{LazyLock, Mutex};

use super::writer::Builder;
use crate::compiler::CompiledKernel;
use crate::compiler::ir::Target;
use crate::lock::lock;

type Written<K> = HashMap<(&'static str, Target, K), &'static CompiledKernel>;

/// The variants of a program, for a `static`. A `K` is all that one depends on besides its target.
pub(crate) struct Programs<K>(LazyLock<Mutex<Written<K>>>);

impl<K: Eq + Hash> Programs<K> {
    pub(crate) const fn new() -> Self {
        Self(LazyLock::new(Mutex::default))
    }

    /// The program that `write` writes, which is called only if these arguments are new.
    pub(crate) fn get(
        &self,
        name: &'static str,
        target: Target,
        key: K,
        write: impl FnOnce(&Builder),
    ) -> &'static CompiledKernel {
        lock(&self.0).entry((name, target, key)).or_insert_with(|| {
            let builder = Builder::new(target);
            write(&builder);
            Box::leak(Box::new(builder.finish(name)))
        })
    }
}
