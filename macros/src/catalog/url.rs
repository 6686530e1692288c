//! The option `url = "https://…/{code}"`.

use syn::{Error, LitStr, Result};

const CODE: &str = "{code}";

pub struct Url(pub LitStr);

impl Url {
    pub fn new(literal: LitStr) -> Result<Self> {
        let rest = literal.value().replace(CODE, "0");
        let is_refused =
            |letter: char| letter.is_whitespace() || letter.is_control() || "<>".contains(letter);
        let advice = if rest.contains(['{', '}']) {
            "the only placeholder of a URL is `{code}`; write other braces as `%7B` and `%7D`"
        } else if rest.is_empty() {
            "this URL is empty; write one such as \"https://example.com/errors/{code}\""
        } else if rest.contains(is_refused) {
            "a URL has no spaces or angle brackets; write them as `%20`, `%3C` and `%3E`"
        } else {
            return Ok(Self(literal));
        };
        Err(Error::new_spanned(literal, advice))
    }

    pub fn needs_code(&self) -> bool {
        self.0.value().contains(CODE)
    }

    pub fn with_code(&self, code: &str) -> String {
        self.0.value().replace(CODE, code)
    }
}
