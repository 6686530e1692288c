//! Attributes that let one source file be compiled with each form of `#[trace_event]`, and without.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

#[proc_macro_attribute]
pub fn bare(_options: TokenStream, item: TokenStream) -> TokenStream {
    item
}

#[proc_macro_attribute]
pub fn plain(options: TokenStream, item: TokenStream) -> TokenStream {
    traced(options, "", item)
}

#[proc_macro_attribute]
pub fn ret(options: TokenStream, item: TokenStream) -> TokenStream {
    traced(options, "ret", item)
}

#[proc_macro_attribute]
pub fn err(options: TokenStream, item: TokenStream) -> TokenStream {
    traced(options, "err", item)
}

/// Stands for the attributes that accept only an `async fn`, such as `tokio::main`.
#[proc_macro_attribute]
pub fn needs_async(_options: TokenStream, item: TokenStream) -> TokenStream {
    let text = item.to_string();
    assert!(text.split_whitespace().collect::<Vec<_>>().join(" ").contains("async fn"), "{text}");
    item
}

fn traced(options: TokenStream, extra: &str, item: TokenStream) -> TokenStream {
    let code = |text: &str| text.parse::<TokenStream>().expect("well-formed tokens");
    let group = |delimiter, parts: Vec<TokenStream>| {
        TokenStream::from(TokenTree::from(Group::new(delimiter, parts.into_iter().collect())))
    };
    let comma = code(if options.is_empty() { "" } else { "," });
    let options = group(Delimiter::Parenthesis, vec![options, comma, code(extra)]);
    let attribute = group(Delimiter::Bracket, vec![code("::tracegate::trace_event"), options]);
    [code("#"), attribute, item].into_iter().collect()
}
