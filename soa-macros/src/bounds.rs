//! What the bounds of a type parameter say that it stands for.

use syn::{Generics, Ident, TypeParamBound, WherePredicate};

use crate::listing::{is_among, vec_of};
use crate::type_names::type_name;

/// The bounds of the parameter `name`, where it is declared and in `where` clauses.
pub fn bounds_of<'a>(all: &[&'a Generics], name: &Ident) -> Vec<&'a TypeParamBound> {
    let declared = all.iter().flat_map(|generics| generics.type_params());
    let declared = declared.filter(|parameter| parameter.ident == *name).map(|own| &own.bounds);
    let clauses = all.iter().flat_map(|generics| &generics.where_clause);
    let added = clauses.flat_map(|clause| &clause.predicates).filter_map(|predicate| {
        let WherePredicate::Type(predicate) = predicate else { return None };
        type_name(&predicate.bounded_ty).is_some_and(|ty| *name == ty).then_some(&predicate.bounds)
    });
    vec_of(declared.chain(added).flatten())
}

fn is_one_of(bound: &TypeParamBound, names: &[&str]) -> bool {
    let TypeParamBound::Trait(bound) = bound else { return false };
    bound.path.segments.last().is_some_and(|last| is_among(&last.ident, names))
}

/// Whether one of `bounds` is `Real`, or one of the library's own number traits.
pub fn is_number(bounds: &[&TypeParamBound]) -> bool {
    bounds.iter().any(|bound| is_one_of(bound, &["Real", "Number"]))
}

pub fn is_record_bound(bound: &TypeParamBound) -> bool {
    is_one_of(bound, &["Record", "Field"])
}

/// Whether `bound` is a lifetime, a marker, or a trait that `Opaque` derives.
pub fn is_std_bound(bound: &TypeParamBound) -> bool {
    let markers = ["Clone", "Copy", "Send", "Sized", "Sync"];
    let derived = ["Debug", "Default", "Eq", "Ord", "PartialEq", "PartialOrd"];
    matches!(bound, TypeParamBound::Lifetime(_))
        || is_one_of(bound, &markers)
        || is_one_of(bound, &derived)
}

fn parameters_with(all: &[&Generics], test: impl Fn(&[&TypeParamBound]) -> bool) -> Vec<Ident> {
    let names = all.iter().flat_map(|generics| generics.type_params()).map(|own| &own.ident);
    vec_of(names.filter(|name| test(&bounds_of(all, name))).cloned())
}

/// The type parameters that stand for numbers.
pub fn scalar_parameters(all: &[&Generics]) -> Vec<String> {
    vec_of(parameters_with(all, is_number).iter().map(ToString::to_string))
}

/// The type parameters that stand for any record.
pub fn record_parameters(all: &[&Generics]) -> Vec<Ident> {
    parameters_with(all, |bounds| {
        bounds.iter().any(|bound| is_record_bound(bound))
            && bounds.iter().all(|bound| is_record_bound(bound) || is_std_bound(bound))
    })
}
