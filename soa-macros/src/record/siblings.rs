//! The traits that are derived beside `Record`.
//!
//! Only a derived `==` may be done field by field, and no bound tells it from one that is written by
//! hand. rustc hands a derive only the attributes that follow its own, so the others are read from
//! the source file. What is not found counts as written by hand, and kernels then refuse it.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::{Attribute, DeriveInput, Meta};

use crate::listing::vec_of;
use crate::walk::visit::{self, Visit};

/// Put before `Record` in the text, since tokens that are parsed from a string have no positions.
const MARK: &str = "__soa_here";

/// The names in the `#[derive(..)]`s of `input` that may be `std`'s.
pub fn derived(input: &DeriveInput) -> Vec<String> {
    if has_settings(input) {
        return Vec::new();
    }
    let later = input.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("derive") => Some(names(list.tokens.clone())),
        _ => None,
    });
    let earlier = marked_source().and_then(|text| beside_mark(text.parse().ok()?));
    vec_of(later.chain(earlier).flatten())
}

/// Whether an attribute shows that another crate's derive has the name of `std`'s, and is told to do
/// something else, as by `#[partial_eq(skip)]`.
fn has_settings(input: &DeriveInput) -> bool {
    struct Found(bool);
    impl Visit for Found {
        fn visit_expr(&mut self, _: &syn::Expr) {}

        fn visit_attribute(&mut self, attribute: &Attribute) {
            let names = ["partial_eq", "eq", "partial_ord", "ord"];
            self.0 |= names.iter().any(|name| attribute.path().is_ident(name));
        }
    }
    let mut found = Found(false);
    visit::visit_derive_input(&mut found, input);
    found.0
}

/// The file in which this derive is written, with [`MARK`] before it, if it may derive a comparison.
fn marked_source() -> Option<String> {
    let span = proc_macro::is_available().then(proc_macro::Span::call_site)?;
    let path =
        span.local_file().filter(|path| path.extension().is_some_and(|kind| kind == "rs"))?;
    let text = std::fs::read_to_string(path).ok()?;
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    let line: usize =
        text.split_inclusive('\n').take(span.line().checked_sub(1)?).map(str::len).sum();
    let at = line + text[line..].char_indices().nth(span.column().checked_sub(1)?)?.0;
    // Another macro may have written this derive, and given it the position of its own name.
    let written = span.source_text().filter(|written| written.ends_with("Record"))?;
    let is_there = text[at..].starts_with(&written) && text.contains("Partial");
    text.insert_str(at, &format!(" {MARK} "));
    is_there.then_some(text)
}

/// The names in the derive list that has the mark, and in the plain `#[derive(..)]`s before it.
fn beside_mark(tokens: TokenStream) -> Option<Vec<String>> {
    let (mut before, mut is_attribute) = (Vec::new(), false);
    for token in tokens {
        match &token {
            TokenTree::Punct(mark) if mark.as_char() == '#' => {
                is_attribute = true;
                continue;
            }
            TokenTree::Group(group) if is_attribute && group.delimiter() == Delimiter::Bracket => {
                if let Some(list) = marked_list(group.stream()) {
                    return Some([before, names(list)].concat());
                }
                before.extend(lists(group.stream()).flat_map(names));
            }
            TokenTree::Group(group) if let Some(found) = beside_mark(group.stream()) => {
                return Some(found);
            }
            _ => before.clear(),
        }
        is_attribute = false;
    }
    None
}

/// What is in the parentheses of each `derive(..)` that is directly among `tokens`.
fn lists(tokens: TokenStream) -> impl Iterator<Item = TokenStream> {
    tokens.clone().into_iter().zip(tokens.into_iter().skip(1)).filter_map(|pair| match pair {
        (TokenTree::Ident(name), TokenTree::Group(list)) if name == "derive" => Some(list.stream()),
        _ => None,
    })
}

/// The list that has the mark, which may be inside a `cfg_attr`.
fn marked_list(tokens: TokenStream) -> Option<TokenStream> {
    let is_mark = |token: TokenTree| matches!(token, TokenTree::Ident(name) if name == MARK);
    lists(tokens.clone()).find(|list| list.clone().into_iter().any(is_mark)).or_else(|| {
        tokens.into_iter().find_map(|token| match token {
            TokenTree::Group(group) => marked_list(group.stream()),
            _ => None,
        })
    })
}

/// The entries of a derive list that are bare names, or paths into `std`.
fn names(list: TokenStream) -> Vec<String> {
    let words = vec_of(list.into_iter().map(|token| token.to_string()));
    let entries = words.split(|word| word == "," || word == "*" || word == "+");
    let named = entries.filter_map(|entry| {
        let mut path = entry.iter().filter(|word| *word != ":");
        let is_std = entry.len() == 1 || ["std", "core"].contains(&path.next()?.as_str());
        entry.last().filter(|_| is_std).cloned()
    });
    vec_of(named)
}

#[test]
fn only_what_is_surely_derived_for_the_same_item_is_found() {
    let finds = |text: &str| {
        let names = beside_mark(text.replace('@', " __soa_here ").parse().unwrap());
        names.unwrap_or_default().contains(&"PartialEq".into())
    };
    for text in [
        "#[derive(PartialEq, @Record)] struct A;",
        "mod m { fn f() { #[derive(@soa_core::Record, ::core::cmp::PartialEq)] struct A; } }",
        "#[derive(PartialEq)] /// Text.\n #[repr(C)] #[cfg_attr(x, derive(@Record))] struct A;",
        "#[cfg_attr(x, derive(PartialEq, @Record))] struct A;",
        "m! { #[derive($($more,)* PartialEq, @Record)] $item }",
    ] {
        assert!(finds(text), "{text}");
    }
    for text in [
        "#[derive(PartialEq)] struct A; #[derive(@Record)] struct B;",
        "#[derive(PartialEq)] struct A {} #[derive(@Record)] struct B;",
        "// #[derive(PartialEq)]\n #[derive(/* PartialEq, */ @Record)] struct A;",
        "#[cfg_attr(x, derive(PartialEq))] #[derive(@Record)] struct A;",
        "#[derive(other::PartialEq, $PartialEq, @Record)] struct A;",
        "#[derive(PartialEq)] /// #[derive(@Record)]\n struct A;",
    ] {
        assert!(!finds(text), "{text}");
    }
}
