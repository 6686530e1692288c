//! Parses lists of options: `flag, key = value, group(…)`.

use super::errors::Errors;
use super::{fragments, tokens};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::fmt::Display;
use syn::parse::{Parse, Parser};
use syn::{Attribute, Error, Ident, Result};

/// One option, as the user wrote it.
pub struct Setting {
    pub key: Ident,
    rest: Vec<TokenTree>,
}

impl Setting {
    /// Reads an option from the tokens between two commas.
    pub fn new(tokens: &[TokenTree]) -> Result<Self> {
        match tokens::ungroup(tokens).split_first() {
            Some((TokenTree::Ident(key), rest)) => {
                Ok(Self { key: key.clone(), rest: rest.to_vec() })
            }
            _ => Err(Error::new_spanned(tokens::stream(tokens), "expected the name of an option")),
        }
    }

    /// Checks that the option stands alone.
    pub fn flag(&self) -> Result<Ident> {
        let key = &self.key;
        if self.rest.is_empty() {
            return Ok(key.clone());
        }
        let message = format!("`{key}` takes no value; write just `{key}`");
        Err(Error::new_spanned(tokens::stream(&self.rest), message))
    }

    /// Returns the tokens after `=`. `example` shows the user a value that would do.
    pub fn expression(&self, example: &str) -> Result<TokenStream> {
        match self.rest.split_first() {
            Some((equals, value)) if tokens::is_punct(equals, '=') && !value.is_empty() => {
                Ok(fragments::parenthesize(value))
            }
            _ => Err(Error::new_spanned(&self.key, self.advice(example))),
        }
    }

    /// Parses the value after `=`.
    pub fn value<T: Parse>(&self, example: &str) -> Result<T> {
        let value = self.expression(example)?;
        syn::parse2(value.clone()).map_err(|_| Error::new_spanned(value, self.advice(example)))
    }

    /// Converts the number after `=`. An error underlines the tokens as they were written, since syn's
    /// literal spans the digits after a `-` on some compilers only.
    pub fn number<T>(&self, example: &str, convert: fn(syn::LitInt) -> Result<T>) -> Result<T> {
        let written = self.expression(example)?;
        convert(self.value(example)?).map_err(|refusal| Error::new_spanned(written, refusal))
    }

    /// Returns the tokens in the parentheses of `key(…)`.
    pub fn list(&self, example: &str) -> Result<TokenStream> {
        match self.rest.as_slice() {
            [TokenTree::Group(list)] if list.delimiter() == Delimiter::Parenthesis => {
                Ok(list.stream())
            }
            _ => Err(Error::new_spanned(&self.key, format!("write `{}({example})`", self.key))),
        }
    }

    /// Reads the value of `crate = path`.
    pub fn crate_path(&self) -> Result<syn::Path> {
        let example = "path::to::tracegate";
        let value = self.expression(example)?;
        let path = syn::Path::parse_mod_style.parse2(value.clone());
        path.map_err(|_| Error::new_spanned(value, self.advice(example)))
    }

    /// Reads the value of `severity = …`, as the name of a `Severity` variant.
    pub fn severity(&self) -> Result<Ident> {
        let level: Ident = self.value("warn")?;
        let variant = ["Error", "Warn", "Info", "Debug", "Trace"]
            .iter()
            .find(|variant| level == variant.to_lowercase());
        let advice = "write one of `error`, `warn`, `info`, `debug` and `trace`";
        let variant = variant.ok_or_else(|| Error::new_spanned(&level, advice))?;
        Ok(Ident::new(variant, level.span()))
    }

    /// Stores the option's value, unless it was given before.
    pub fn set<T>(&self, slot: &mut Option<T>, value: Result<T>) -> Result<()> {
        if slot.is_some() {
            let message = format!("`{}` is given twice; remove one", self.key);
            return Err(Error::new_spanned(&self.key, message));
        }
        *slot = Some(value?);
        Ok(())
    }

    /// Makes the error for an option that `place` does not take.
    pub fn unknown(&self, place: &str, known: &[&str]) -> Error {
        let message = format!("unknown option `{}`; {place} takes {}", self.key, listed(known));
        Error::new_spanned(&self.key, message)
    }

    fn advice(&self, example: &str) -> String {
        format!("write `{} = {example}`", self.key)
    }
}

/// Returns the comma-separated entries of every `#[name(…)]` among `attrs`.
pub fn entries(attrs: &[Attribute], name: &str, errors: &mut Errors) -> Vec<Vec<TokenTree>> {
    let mut found = Vec::new();
    for attr in attrs.iter().filter(|attr| attr.path().is_ident(name)) {
        match &attr.meta {
            syn::Meta::List(list) => found.append(&mut tokens::split_commas(list.tokens.clone())),
            _ => errors.at(attr, format!("options go in parentheses: `#[{name}(…)]`")),
        }
    }
    found
}

/// Hands each option of every `#[name(…)]` to `apply`, and notes the ones that it refuses.
pub fn each(
    attrs: &[Attribute],
    name: &str,
    errors: &mut Errors,
    mut apply: impl FnMut(&Setting) -> Result<()>,
) {
    for entry in entries(attrs, name, errors) {
        errors.keep(Setting::new(&entry).and_then(|setting| apply(&setting)));
    }
}

/// Lists names for a message, as in "`a`, `b` and `c`".
pub fn listed(names: &[impl Display]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
    match quoted.as_slice() {
        [] => "nothing".to_owned(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(", ")),
    }
}
