//! Tells apart names that are spelled alike, of which one is a `macro_rules!`'s own and one its caller's.

use proc_macro2::{Ident, Span, TokenStream};

/// Whether the two come from the same expansion of a macro, or both from none.
///
/// Stable Rust shows that only in how it prints a span, so they are first moved to one place.
pub fn have_one_origin(a: &Ident, b: &Ident) -> bool {
    let origin = |name: &Ident| format!("{:?}", Span::call_site().resolved_at(name.span()));
    origin(a) == origin(b)
}

/// A statement that compiles only if a `let` of `inner` leaves `outer` in sight.
///
/// A procedural macro can make a name that has another origin and is the same variable all the same.
pub fn must_differ(outer: &Ident, inner: &Ident) -> TokenStream {
    let soa = crate::paths::private();
    quote!({
        let #outer = #soa::Unshadowed;
        let #inner = ();
        #soa::must_be_unshadowed(#outer);
    })
}
