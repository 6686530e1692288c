//! Reads an enum of categories and its `#[trace(…)]` options.

use crate::syntax::{Errors, Runtime, doc_text, names, options};
use proc_macro2::TokenStream;
use syn::{Data, DeriveInput, Expr, Ident, LitStr, Variant};

/// A mask has a bit for each category.
pub const MOST_CATEGORIES: usize = 64;

pub struct Subsystem<'a> {
    pub ident: &'a Ident,
    pub runtime: Runtime,
    pub name: LitStr,
    pub help: String,
    pub env: Option<LitStr>,
    pub has_levels: bool,
    pub keep: Option<TokenStream>,
    pub line: Option<LitStr>,
    pub categories: Vec<Category<'a>>,
}

pub struct Category<'a> {
    pub variant: &'a Variant,
    pub discriminant: Option<&'a Expr>,
    pub name: LitStr,
    pub aliases: Vec<LitStr>,
    pub label: Option<LitStr>,
    pub help: String,
    pub is_default: bool,
    pub keep: Option<TokenStream>,
    pub line: Option<LitStr>,
    pub severity: Option<Ident>,
}

const KEEP_EXAMPLE: &str = "cfg!(debug_assertions)";
const LINE_EXAMPLE: &str = "\"{subsystem}: {message}\"";

/// Reads the enum. If the type cannot be a subsystem at all, the error holds the path for a stub.
pub fn subsystem<'a>(
    input: &'a DeriveInput,
    errors: &mut Errors,
) -> Result<Subsystem<'a>, Runtime> {
    let (mut name, mut env, mut levels, mut keep, mut line, mut path) = Default::default();
    options::each(&input.attrs, "trace", errors, |option| match &*option.key.to_string() {
        "name" => option.set(&mut name, names::parse(option)),
        "env" => option.set(&mut env, option.value("\"NIC_DEBUG\"")),
        "verbosity" => option.set(&mut levels, option.flag()),
        "keep" => option.set(&mut keep, option.expression(KEEP_EXAMPLE)),
        "line" => option.set(&mut line, option.value(LINE_EXAMPLE)),
        "crate" => option.set(&mut path, option.crate_path()),
        _ => Err(option.unknown(
            "an enum of categories",
            &["name", "env", "verbosity", "keep", "line", "crate"],
        )),
    });
    let runtime = Runtime::new(Option::as_ref(&path));
    let Data::Enum(data) = &input.data else {
        errors.at(
            &input.ident,
            "`Categories` is derived on an enum, with a variant for each category",
        );
        return Err(runtime);
    };
    if !input.generics.params.is_empty() {
        errors
            .at(&input.generics, "an enum of categories cannot be generic; remove the parameters");
        return Err(runtime);
    }
    Ok(Subsystem {
        ident: &input.ident,
        runtime,
        name: name_or_snake_case(name, &input.ident),
        help: doc_text(&input.attrs),
        env,
        has_levels: Option::is_some(&levels),
        keep,
        line,
        categories: data.variants.iter().map(|variant| category(variant, errors)).collect(),
    })
}

fn category<'a>(variant: &'a Variant, errors: &mut Errors) -> Category<'a> {
    let (mut default, mut name, mut label, mut keep, mut line, mut severity) = Default::default();
    let mut aliases = Vec::new();
    options::each(&variant.attrs, "trace", errors, |option| match &*option.key.to_string() {
        "default" => option.set(&mut default, option.flag()),
        "name" => option.set(&mut name, names::parse(option)),
        "alias" => names::parse(option).map(|alias| aliases.push(alias)),
        "label" => option.set(&mut label, option.value("\"send pointers\"")),
        "keep" => option.set(&mut keep, option.expression(KEEP_EXAMPLE)),
        "line" => option.set(&mut line, option.value(LINE_EXAMPLE)),
        "severity" => option.set(&mut severity, option.severity()),
        _ => Err(option.unknown(
            "a category",
            &["default", "name", "alias", "label", "keep", "line", "severity"],
        )),
    });
    Category {
        variant,
        discriminant: variant.discriminant.as_ref().map(|(_, value)| value),
        name: name_or_snake_case(name, &variant.ident),
        aliases,
        label,
        help: doc_text(&variant.attrs),
        is_default: Option::is_some(&default),
        keep,
        line,
        severity,
    }
}

fn name_or_snake_case(given: Option<LitStr>, ident: &Ident) -> LitStr {
    given.unwrap_or_else(|| LitStr::new(&names::snake_case(ident), ident.span()))
}
