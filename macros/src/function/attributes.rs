//! Reads the other attributes of a function or an `impl` block.

use crate::syntax::tokens::{split_commas, stream};
use crate::syntax::{Errors, options};
use proc_macro2::TokenStream;
use syn::{Attribute, Meta, Path};

/// The attributes that mean the same on an `async fn` and on a `fn` that returns a future.
const INERT: [&str; 13] = [
    "allow",
    "automatically_derived",
    "cfg",
    "clippy",
    "cold",
    "deny",
    "deprecated",
    "doc",
    "expect",
    "forbid",
    "inline",
    "rustfmt",
    "warn",
];

/// Whether one of `attrs` is called `name`, or is a `cfg_attr` that holds such a one.
pub fn has(attrs: &[Attribute], name: &str) -> bool {
    paths(attrs).any(|path| path.segments.last().is_some_and(|last| last.ident == name))
}

/// Whether none of `attrs` can be a macro that needs to see the keyword `async`.
pub fn are_inert(attrs: &[Attribute]) -> bool {
    paths(attrs).all(|path| INERT.iter().any(|name| path.segments[0].ident == name))
}

fn paths(attrs: &[Attribute]) -> impl Iterator<Item = Path> {
    attrs.iter().flat_map(|attr| possible_paths(&attr.meta))
}

fn possible_paths(meta: &Meta) -> Vec<Path> {
    match meta {
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let entries = split_commas(list.tokens.clone());
            let inner = entries.iter().skip(1).filter_map(|entry| syn::parse2(stream(entry)).ok());
            inner.flat_map(|meta| possible_paths(&meta)).collect()
        }
        _ => vec![meta.path().clone()],
    }
}

/// Removes and returns `#[trace(skip)]`. Any other `#[trace]` may be another crate's, and stays.
pub fn take_skip(attrs: &mut Vec<Attribute>, errors: &mut Errors) -> Option<Attribute> {
    let starts_with_skip = |attr: &Attribute| {
        let entries = options::entries(std::slice::from_ref(attr), "trace", &mut Errors::default());
        options::Setting::new(entries.first()?).ok().filter(|first| first.key == "skip")
    };
    let skip = attrs.remove(attrs.iter().position(|attr| starts_with_skip(attr).is_some())?);
    options::each(std::slice::from_ref(&skip), "trace", errors, |option| {
        match option.key == "skip" {
            true => option.flag().map(drop),
            false => Err(option.unknown("a method", &["skip"])),
        }
    });
    Some(skip)
}

/// Takes apart the first `cfg_attr` that may decide how a method is traced. Returns its condition, and the
/// attributes as they are if that is true and if it is false.
pub fn split_on_condition(attrs: &[Attribute]) -> Option<(TokenStream, [Vec<Attribute>; 2])> {
    let decides = |attr: &Attribute| {
        let own = std::slice::from_ref(attr);
        attr.path().is_ident("cfg_attr") && (has(own, "trace") || has(own, "trace_event"))
    };
    let position = attrs.iter().position(decides)?;
    let entries = split_commas(attrs[position].meta.require_list().ok()?.tokens.clone());
    let (condition, inner) = entries.split_first()?;
    let inner = inner.iter().map(|entry| {
        Some(Attribute { meta: syn::parse2(stream(entry)).ok()?, ..attrs[position].clone() })
    });
    let with = |inner: &[Attribute]| [&attrs[..position], inner, &attrs[position + 1..]].concat();
    Some((stream(condition), [with(&inner.collect::<Option<Vec<_>>>()?), with(&[])]))
}
