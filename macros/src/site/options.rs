//! Parses the options of every kind of site. Each macro names those that it takes.

use super::fields::{self, Field};
use crate::syntax::category::CategorySet;
use crate::syntax::options::{Setting, listed};
use crate::syntax::tokens::{is_format, stream, string};
use crate::syntax::{Errors, names};
use proc_macro2::{TokenStream, TokenTree};
use syn::{Error, Ident, LitInt, LitStr, Path, Result};

#[derive(Clone, Default)]
pub struct Options {
    pub category_set: CategorySet,
    pub unit: Option<TokenStream>,
    pub cycle: Option<TokenStream>,
    pub limit: Option<Limit>,
    pub name: Option<LitStr>,
    pub fields: Option<Vec<Field>>,
    pub sums: Option<Vec<Field>>,
    pub elapsed: Option<TokenStream>,
    pub ret: Option<Ident>,
    pub err: Option<Ident>,
    pub format: Option<LitStr>,
    pub crate_path: Option<Path>,
}

#[derive(Clone)]
pub enum Limit {
    Once,
    Every(TokenStream),
    PerSecond(TokenStream),
}

/// What one macro accepts.
pub struct Grammar {
    /// The words by which a message names the macro.
    pub place: &'static str,
    pub keys: &'static [&'static str],
    pub takes_category: bool,
    pub takes_format: bool,
}

impl Options {
    pub fn parse(entries: &[Vec<TokenTree>], grammar: &Grammar, errors: &mut Errors) -> Self {
        let mut options = Self::default();
        for (index, entry) in entries.iter().enumerate() {
            errors.keep(options.add(entry, index == 0, grammar));
        }
        fields::check_names(&options.all_fields(), errors);
        options
    }

    pub fn all_fields(&self) -> Vec<Field> {
        self.fields.iter().chain(&self.sums).flatten().cloned().collect()
    }

    /// Returns the lists of `fields(…)` and of `sum(…)`.
    pub fn field_lists(&mut self) -> impl Iterator<Item = &mut Vec<Field>> {
        self.fields.iter_mut().chain(&mut self.sums)
    }

    /// Whether any option holds a path or an expression of the user's.
    pub fn has_code(&self) -> bool {
        let Self { category_set, unit, cycle, fields, sums, .. } = self;
        !category_set.0.is_empty()
            || unit.is_some()
            || cycle.is_some()
            || fields.is_some()
            || sums.is_some()
    }

    /// Returns the user's code that a span evaluates when it begins.
    pub fn expressions(&self) -> TokenStream {
        let Self { unit, cycle, .. } = self;
        let fields = self.all_fields();
        let values = fields.iter().map(|field| &field.value);
        quote::quote!(#unit; #cycle; #(#values;)*)
    }

    fn add(&mut self, entry: &[TokenTree], is_first: bool, grammar: &Grammar) -> Result<()> {
        let Grammar { place, keys, .. } = grammar;
        let refusal = |message: String| Err(Error::new_spanned(stream(entry), message));
        if let Some(text) = string(entry) {
            return match (grammar.takes_format, self.format.replace(text)) {
                (true, None) => Ok(()),
                (true, Some(_)) => refusal("the format is given twice; remove one".into()),
                _ if keys.contains(&"name") => {
                    refusal(format!("{place} takes no format; for a name, write `name = \"…\"`"))
                }
                _ => refusal(format!("{place} takes no format")),
            };
        }
        if grammar.takes_format && is_format(entry) {
            return refusal("a format is a string literal here; write it out".into());
        }
        if CategorySet::is_meant(entry) {
            return match (grammar.takes_category, is_first) {
                (true, true) => {
                    CategorySet::parse(entry).map(|category_set| self.category_set = category_set)
                }
                (true, false) => refusal("the category comes first; join several with `|`".into()),
                (false, _) => {
                    refusal(format!("expected an option; {place} takes {}", listed(keys)))
                }
            };
        }
        let setting = Setting::new(entry)?;
        match setting.key.to_string().as_str() {
            key if keys.contains(&key) => self.set(key, &setting),
            _ if is_first && grammar.takes_category && entry.len() == 1 => refusal(format!(
                "`{}` is no option, and a category is a path such as `Nic::Pkt`, never a variable; {place} takes {}",
                setting.key,
                listed(keys)
            )),
            _ => Err(setting.unknown(place, keys)),
        }
    }

    fn set(&mut self, key: &str, setting: &Setting) -> Result<()> {
        match key {
            "unit" => setting.set(&mut self.unit, setting.expression("self.port")),
            "cycle" => setting.set(&mut self.cycle, setting.expression("self.now")),
            "name" => setting.set(&mut self.name, names::parse(setting)),
            "fields" => setting.set(&mut self.fields, fields::parse(setting, false)),
            "sum" => setting.set(&mut self.sums, fields::parse(setting, true)),
            "elapsed" => setting.set(&mut self.elapsed, setting.expression("duration")),
            "ret" => setting.set(&mut self.ret, setting.flag()),
            "err" => setting.set(&mut self.err, setting.flag()),
            "crate" => setting.set(&mut self.crate_path, setting.crate_path()),
            _ if self.limit.is_some() => Err(Error::new_spanned(
                &setting.key,
                "a site has one limit; keep one of `once`, `every` and `per_second`",
            )),
            "once" => setting.set(&mut self.limit, setting.flag().map(|_| Limit::Once)),
            "every" => setting.set(&mut self.limit, count(setting).map(Limit::Every)),
            _ => setting.set(&mut self.limit, count(setting).map(Limit::PerSecond)),
        }
    }
}

fn count(setting: &Setting) -> Result<TokenStream> {
    let count = setting.expression("100")?;
    match syn::parse2::<LitInt>(count.clone()) {
        Ok(literal) if literal.base10_digits().starts_with(['0', '-']) => {
            Err(Error::new_spanned(count, "write a count of 1 or more"))
        }
        _ => Ok(count),
    }
}
