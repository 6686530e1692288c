//! Recognises the two bodies that clippy wants to be one exact expression. It would object to the
//! statement that checks the options.

use super::parse::Function;

/// Whether the function is a `clone` or a `partial_cmp` in the form that clippy asks for.
pub fn is_canonical(function: &Function) -> bool {
    let name = &function.header.signature.ident;
    let body = || {
        let text = function.body.stream().to_string().replace(char::is_whitespace, "");
        text.trim_start_matches("return").trim_end_matches(';').to_owned()
    };
    let calls_cmp = |body: String| {
        body.starts_with("Some(self.cmp(")
            || body.starts_with("Some(") && body.contains("::cmp(self,")
    };
    name == "clone" && body() == "*self" || name == "partial_cmp" && calls_cmp(body())
}
