//! Reads doc comments, which become help texts and explanations.

use quote::ToTokens;
use syn::{Attribute, Expr, LitStr, Meta};

/// Returns the text of an item's doc comments, without their common indentation.
pub fn doc_text(attrs: &[Attribute]) -> String {
    let literal = |attr| syn::parse2::<LitStr>(doc_value(attr)?.to_token_stream()).ok();
    let text: String = attrs.iter().filter_map(literal).map(|line| line.value() + "\n").collect();
    let indent_of = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let indent = text.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min();
    let lines = text.lines().map(|line| line.get(indent.unwrap_or(0)..).unwrap_or("").trim_end());
    lines.collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
}

/// Returns what follows `doc =` in the attribute.
pub fn doc_value(attr: &Attribute) -> Option<&Expr> {
    match &attr.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
        _ => None,
    }
}
