//! The lifted `==` and `<` of a struct, or an enum with data, that derives them.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{Member, parse_quote};

use super::emit::{bounded_generics, distinct_types};
use super::parse::Record;
use super::siblings::derived;
use crate::listing::vec_of;
use crate::paths::private;

// The locals have names that `Mirror::impls` keeps a constant of the user's from taking: `__f` is the
// domain, `__a` and `__b` are the values, and `__at` is the guard.

pub fn of_struct(record: &Record<'_>) -> TokenStream {
    let soa = private();
    let fields = vec_of(record.fields.iter().map(|field| &field.member));
    let equal = quote! {
        let mut __first = #soa::all_equal(__f);
        #(__first = #soa::then_equal(__f, __first, __a.#fields, __b.#fields, __at);)*
        __first
    };
    let compare = quote! {
        let mut __first = #soa::undecided(__f);
        #(__first = #soa::then_compare(__f, &__first, __a.#fields, __b.#fields, __at);)*
        __first
    };
    impls(record, &equal, &compare)
}

/// `tag` is the type of the tag, and `variants` are the names of each variant and of its fields.
pub fn of_enum<'a>(
    record: &Record<'_>,
    tag: &Ident,
    variants: impl Iterator<Item = (&'a Ident, Vec<&'a Member>)>,
) -> TokenStream {
    let soa = private();
    let (mut equal, mut compare) = (quote!(), quote!());
    for (name, fields) in variants.filter(|(_, fields)| !fields.is_empty()) {
        let start = quote!(#soa::in_variant(__f, [__a.__tag, __b.__tag], #tag::#name));
        equal.extend(quote! {
            let __make = #start;
            let __zip = __make.equal;
            #(let __zip = #soa::then_equal(__f, __zip, __a.#name.#fields, __b.#name.#fields, __at);)*
            __first = #soa::with_equal_fields(__f, __first, &__make, __zip);
        });
        compare.extend(quote! {
            let __make = #start;
            let __zip = &__make;
            #(let __zip = &#soa::then_compare(__f, __zip, __a.#name.#fields, __b.#name.#fields, __at);)*
            __first = #soa::with_fields(__f, &__first, &__make, __zip);
        });
    }
    impls(
        record,
        &quote!(let mut __first = #soa::eq(__f, __a.__tag, __b.__tag); #equal __first),
        &quote!(let mut __first = #soa::by_tags(__f, __a.__tag, __b.__tag); #compare __first),
    )
}

/// The impls, with these bodies, for what is derived. Each applies only if kernels can compare all
/// the fields.
fn impls(record: &Record<'_>, equal: &TokenStream, compare: &TokenStream) -> TokenStream {
    let (soa, derived, types) = (private(), derived(record.input), distinct_types(&record.fields));
    let implement = |name: TokenStream, bound: TokenStream, function: TokenStream| {
        let mut generics = bounded_generics(record, &types, &soa);
        generics.params.push(parse_quote!(__D: #soa::Domain));
        for ty in &types {
            let bounds = &mut generics.make_where_clause().predicates;
            bounds.push(parse_quote!(for<'__a> #soa::Lifted<#ty, __D>: #soa::#bound<__D>));
        }
        let (parameters, _, bounds) = generics.split_for_impl();
        let (ty, (_, arguments, _)) = (&record.input.ident, record.generics.split_for_impl());
        quote! {
            impl #parameters #soa::#name for #ty #arguments #bounds {
                #[inline(always)]
                #function
            }
        }
    };
    let inputs = quote! {
        __f: &__D, __a: #soa::Lifted<Self, __D>, __b: #soa::Lifted<Self, __D>, __at: impl #soa::Guard<__D>
    };
    let equal = derived.contains(&"PartialEq".into()).then(|| {
        let output = quote!(#soa::Val<::core::primitive::bool, __D>);
        let function = quote!(fn equal(#inputs) -> #output { #equal });
        implement(quote!(RecordEqual<Self, __D>), quote!(Equal), function)
    });
    let ordered = derived.contains(&"PartialOrd".into()).then(|| {
        let function = quote!(fn compare(#inputs) -> #soa::Outcome<__D> { #compare });
        implement(quote!(RecordOrdered<__D>), quote!(Ordered), function)
    });
    let total = (ordered.is_some() && derived.contains(&"Ord".into())).then(|| {
        let checks = quote!(#(<#soa::Lifted<#types, __D> as #soa::TotalOrder<__D>>::check(__f);)*);
        implement(
            quote!(RecordTotalOrder<__D>),
            quote!(TotalOrder),
            quote!(fn check(__f: &__D) { #checks }),
        )
    });
    quote!(#equal #ordered #total)
}
