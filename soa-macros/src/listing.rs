//! Collecting and searching lists, at little cost to the build.

use proc_macro2::Ident;

/// `Vec::from_iter`. That instantiates about ten functions for each type of iterator, and these macros
/// have a hundred such types, which every user has to build.
pub fn vec_of<I: IntoIterator>(items: I) -> Vec<I::Item> {
    let mut all = Vec::new();
    for item in items {
        all.push(item);
    }
    all
}

/// Adds `item` to `set` unless it is there, and tells whether it was new. The sets here are small.
pub fn insert<T: PartialEq>(set: &mut Vec<T>, item: T) -> bool {
    let is_new = !set.contains(&item);
    if is_new {
        set.push(item);
    }
    is_new
}

/// Whether `name` is spelled as one of `names`.
pub fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.contains(&name.to_string().as_str())
}
