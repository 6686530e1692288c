//! Checks and derives the names by which specs select things.

use super::options::Setting;
use syn::ext::IdentExt;
use syn::{Error, Ident, LitStr, Member, Result};

/// Reads the value of `name = "…"`, if a spec could select it.
pub fn parse(setting: &Setting) -> Result<LitStr> {
    let name: LitStr = setting.value("\"some_name\"")?;
    let text = name.value();
    let is_allowed = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    if text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(is_allowed)
    {
        return Ok(name);
    }
    let advice = "a spec could not select this; write a letter, then letters, digits, `_` and `-`";
    Err(Error::new_spanned(name, advice))
}

/// Returns a field's name without `r#`, or its position if it has no name.
pub fn of_member(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// Drops case, `_` and `-` from a name, as a spec does when it compares names.
pub fn folded(name: &str) -> String {
    name.replace(['_', '-'], "").to_lowercase()
}

/// Turns `QpInsert` into `qp_insert`, `L2Cache` into `l2_cache` and `HTTPServer` into `http_server`.
pub fn snake_case(ident: &Ident) -> String {
    let letters: Vec<char> = ident.unraw().to_string().chars().collect();
    let mut name = String::new();
    for (index, letter) in letters.iter().enumerate() {
        if letter.is_uppercase() && index > 0 && letters[index - 1] != '_' {
            let ends_acronym = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
            if !letters[index - 1].is_uppercase() || ends_acronym {
                name.push('_');
            }
        }
        name.extend(letter.to_lowercase());
    }
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_become_snake_case() {
        for (name, snake) in [
            ("QpInsert", "qp_insert"),
            ("L2Cache", "l2_cache"),
            ("HTTPServer", "http_server"),
            ("USER_SEND", "user_send"),
            ("r#Type", "type"),
        ] {
            assert_eq!(snake_case(&syn::parse_str(name).unwrap()), snake);
        }
    }
}
