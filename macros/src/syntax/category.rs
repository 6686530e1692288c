//! Parses and expands the category of a site: `Nic::Pkt`, or `Nic::Pkt | Nic::Dbg`.

use super::runtime::{Runtime, generated_at};
use super::tokens::{flatten, is_joint, is_punct, is_word, stream};
use proc_macro2::{TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Path, PathArguments, Result};

/// The paths of the variants. A site with no category has none.
#[derive(Clone, Default)]
pub struct CategorySet(pub Vec<Path>);

impl CategorySet {
    /// Whether the first argument of a macro is meant as its category, rather than as an option.
    pub fn is_meant(entry: &[TokenTree]) -> bool {
        match flatten(entry).as_slice() {
            [TokenTree::Literal(_), ..] | [] => false,
            [TokenTree::Ident(word)] => !is_lower_case(word),
            [TokenTree::Ident(word), TokenTree::Group(_), ..] => !is_lower_case(word),
            [TokenTree::Ident(_), colon, ..] if is_punct(colon, ':') => is_joint(colon, ':'),
            [TokenTree::Ident(_), next, ..] => !is_punct(next, '='),
            _ => true,
        }
    }

    pub fn parse(entry: &[TokenTree]) -> Result<Self> {
        let tokens = flatten(entry);
        let paths = tokens.split(|token| is_punct(token, '|')).map(|part| path(part, entry));
        paths.collect::<Result<_>>().map(Self)
    }

    pub fn expand(&self, runtime: &Runtime) -> TokenStream {
        let Some(first) = self.0.first() else {
            let rt = runtime.private();
            return quote!(#rt::CategorySet::NONE);
        };
        let rt = runtime.private_at(first.span());
        let paths = &self.0;
        quote_spanned!(generated_at(first.span())=> #rt::category_set(&[#(#paths),*], &[#(#paths as _),*]))
    }

    /// Writes the set of a site that always prints. Its one path, if it has one, is a subsystem.
    pub fn expand_subsystem(&self, runtime: &Runtime) -> TokenStream {
        let rt = runtime.private();
        let Some(path) = self.0.first() else { return quote!(#rt::CategorySet::ALWAYS) };
        let parent = path.segments.iter().rev().nth(1);
        if parent.is_none_or(|parent| is_lower_case(&parent.ident)) {
            return quote!(#rt::always_in::<#path>());
        }
        // This is most likely a variant. The runtime's `subsystem_path.rs` explains the test.
        let rt = runtime.private_at(path.span());
        quote_spanned!(generated_at(path.span())=> {
            use {#path as char, #rt::TypeOf as _};
            #rt::always_of(char::__TRACEGATE_TYPE)
        })
    }
}

fn is_lower_case(word: &syn::Ident) -> bool {
    word.to_string().starts_with(|first: char| !first.is_uppercase())
}

/// Adds `::` before generic arguments, because `enabled!` uses the path of an event as a pattern.
fn with_turbofish(mut path: Path) -> Path {
    for segment in &mut path.segments {
        if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
            arguments.colon2_token.get_or_insert_default();
        }
    }
    path
}

/// Parses one `part` of an `entry` such as `Nic::Pkt | Nic::Dbg`.
fn path(part: &[TokenTree], entry: &[TokenTree]) -> Result<Path> {
    if part.first().is_some_and(|first| is_word(first, "Self")) {
        return Err(Error::new_spanned(
            &part[0],
            "a site is a static, where `Self` is unknown; write the type's name",
        ));
    }
    let is_variable = |path: &Path| path.get_ident().is_some_and(is_lower_case);
    match syn::parse2(stream(part)) {
        Ok(path) if !is_variable(&path) => Ok(with_turbofish(path)),
        _ => {
            let advice = "a category is a variant's path, as in `Nic::Pkt` or `Nic::Pkt | Nic::Dbg`; never a variable";
            Err(Error::new_spanned(stream(if part.is_empty() { entry } else { part }), advice))
        }
    }
}
