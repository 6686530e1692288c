//! Parses and expands a span's `fields(…)` and `sum(…)`.

use crate::group::{self, Member};
use crate::syntax::fragments::parenthesize;
use crate::syntax::options::Setting;
use crate::syntax::tokens::{flatten, is_punct, split_commas, split_name, stream, trees};
use crate::syntax::{Errors, Runtime, generated_at};
use proc_macro2::{TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Error, Ident, Result};

#[derive(Clone)]
pub struct Field {
    /// The field's `#[cfg]` attributes, and those of the parameter that it names.
    pub cfgs: Vec<Attribute>,
    pub name: Ident,
    pub value: TokenStream,
    encoding: Encoding,
}

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Stored,
    Summed,
    Debug,
    Display,
}

pub fn parse(setting: &Setting, summed: bool) -> Result<Vec<Field>> {
    let list = setting.list(if summed {
        "bytes = buffer.len()"
    } else {
        "id, len = buffer.len(), ?mode"
    })?;
    split_commas(list).iter().map(|entry| field(entry, summed)).collect()
}

fn field(entry: &[TokenTree], summed: bool) -> Result<Field> {
    let attributes =
        |input: ParseStream| Ok((Attribute::parse_outer(input)?, trees(input.parse()?)));
    let (cfgs, rest) = attributes.parse2(stream(entry))?;
    if let Some(other) = cfgs.iter().find(|attribute| !attribute.path().is_ident("cfg")) {
        return Err(Error::new_spanned(other, "a field takes no attribute but `#[cfg(…)]`"));
    }
    let (name, value) = split_name(&rest);
    let (encoding, value) = match value.split_first() {
        Some((sigil, _)) if summed && (is_punct(sigil, '?') || is_punct(sigil, '%')) => {
            return Err(Error::new_spanned(
                sigil,
                "a sum is a number, and is not formatted; remove this",
            ));
        }
        Some((sigil, value)) if is_punct(sigil, '?') => (Encoding::Debug, value),
        Some((sigil, value)) if is_punct(sigil, '%') => (Encoding::Display, value),
        _ => (if summed { Encoding::Summed } else { Encoding::Stored }, value),
    };
    // `self.port` alone is named `port`.
    let steps = flatten(value);
    let is_place =
        steps.iter().all(|step| matches!(step, TokenTree::Ident(_)) || is_punct(step, '.'));
    match name.map(TokenTree::Ident).or_else(|| steps.last().filter(|_| is_place).cloned()) {
        Some(TokenTree::Ident(name)) if !value.is_empty() => {
            Ok(Field { cfgs, name: name.unraw(), value: parenthesize(value), encoding })
        }
        _ => Err(Error::new_spanned(
            stream(entry),
            "a field is `name`, `?name`, `%name` or `name = value`",
        )),
    }
}

pub fn check_names(fields: &[Field], errors: &mut Errors) {
    let mut taken = std::collections::HashSet::new();
    for field in fields {
        if field.cfgs.is_empty() && !taken.insert(field.name.to_string()) {
            errors.at(
                &field.name,
                format!("the field `{}` is given twice; rename or remove one", field.name),
            );
        }
    }
}

/// Evaluates the fields, and hands them as one `TraceValue` to the code that `then` writes. The
/// values' temporaries live until that has run, as in `format!`.
pub fn expand(
    fields: &[Field],
    runtime: &Runtime,
    then: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let rt = runtime.private();
    if fields.is_empty() {
        return then(quote!(#rt::Absent));
    }
    let mut variables = vec![];
    let mut types = vec![];
    let mut members = vec![];
    let mut borrows = vec![];
    let mut wrappings = vec![];
    for (at, field) in fields.iter().enumerate() {
        let variable = format_ident!("__tracegate_field{at}");
        let ty = format_ident!("__Field{at}");
        let index = syn::Index::from(at);
        let (borrow, wrapping) = bind(field, &variable);
        members.push(Member {
            name: field.name.to_string(),
            schema: quote!(<#ty as #rt::TraceValue>::TYPE),
            role: if field.encoding == Encoding::Summed { quote!(Sum) } else { quote!(Plain) },
            encode: quote!(#rt::TraceValue::encode(&self.#index, __out)),
        });
        variables.push(variable);
        types.push(ty);
        borrows.push(borrow);
        wrappings.push(wrapping);
    }
    let body = group::items(&group::schema(&members, None, &rt), &members, &rt);
    let then = then(quote!(__TracegateFields(#(#rt::TraceValue::detached(&#variables)),*)));
    quote! {
        use #rt as __tracegate_runtime;
        struct __TracegateFields<#(#types),*>(#(#types),*);
        #[automatically_derived]
        impl<#(#types: #rt::TraceValue),*> #rt::TraceValue for __TracegateFields<#(#types),*> { #body }
        match (#(#borrows,)*) {
            (#(#variables,)*) => { #(#wrappings)* #then }
        }
    }
}

/// Writes the expression that borrows the field's value, and the statement that makes that a `TraceValue`.
fn bind(field: &Field, variable: &Ident) -> (TokenStream, TokenStream) {
    let Field { cfgs, value, .. } = field;
    let span = generated_at(value.span());
    // Through a path that begins with `$crate`, an unfit type would be blamed on the whole call too.
    let rt = quote_spanned!(span=> __tracegate_runtime);
    let borrowed = Ident::new(&variable.to_string(), span);
    let wrapped = match field.encoding {
        Encoding::Stored => quote_spanned!(span=> #rt::recorded(#borrowed)),
        Encoding::Summed => quote_spanned!(span=> #rt::summed(#borrowed)),
        Encoding::Debug => quote_spanned!(span=> #rt::Debugged(&#borrowed)),
        Encoding::Display => quote_spanned!(span=> #rt::Displayed(&#borrowed)),
    };
    let otherwise = (!cfgs.is_empty()).then(|| {
        let conditions = cfgs.iter().filter_map(|cfg| Some(&cfg.meta.require_list().ok()?.tokens));
        quote!(, #[cfg(not(all(#(all(#conditions)),*)))] #rt::Absent)
    });
    (
        quote_spanned!(span=> #(#cfgs)* &(#value) #otherwise),
        quote_spanned!(span=> #(#cfgs)* let #variable = #wrapped;),
    )
}
