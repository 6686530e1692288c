//! Cutting token streams apart without parsing the expressions in them.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

pub fn stream(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

pub fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

pub fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

/// Whether `token` is `symbol`, and joined to the symbol that follows it.
pub fn is_joint(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(p) if p.as_char() == symbol && p.spacing() == Spacing::Joint)
}

/// The string literal that `tokens` are, if they are one.
pub fn string(tokens: &[TokenTree]) -> Option<syn::LitStr> {
    let [TokenTree::Literal(literal)] = &unwrapped(tokens)[..] else { return None };
    match syn::Lit::new(literal.clone()) {
        syn::Lit::Str(text) => Some(text),
        _ => None,
    }
}

/// Whether `word` occurs in `tokens`, at any depth.
pub fn mentions(tokens: TokenStream, word: &proc_macro2::Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Ident(ident) => ident == *word,
        _ => false,
    })
}

/// The contents of `token`, if it is a group with this delimiter.
pub fn inside(token: &TokenTree, delimiter: Delimiter) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
        _ => None,
    }
}

/// The position of the first token that is `wanted` and outside all `<…>`. For types and
/// signatures, where `<` never compares. A `>` that closes nothing counts as outside.
pub fn position_outside_angles(
    tokens: &[TokenTree],
    wanted: fn(&TokenTree) -> bool,
) -> Option<usize> {
    let mut angles = 0_usize;
    (0..tokens.len()).find(|&at| {
        if is_punct(&tokens[at], '>') && at > 0 && is_joint(&tokens[at - 1], '-') {
            return false;
        }
        let is_found = angles == 0 && wanted(&tokens[at]);
        angles += usize::from(is_punct(&tokens[at], '<'));
        angles = angles.saturating_sub(is_punct(&tokens[at], '>').into());
        is_found
    })
}

/// The tokens without the invisible groups that `macro_rules!` puts around its fragments.
pub fn flattened(tokens: &[TokenTree]) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for token in tokens {
        match inside(token, Delimiter::None) {
            Some(fragment) => flat.append(&mut flattened(&trees(fragment))),
            None => flat.push(token.clone()),
        }
    }
    flat
}

/// The tokens of a lone `macro_rules!` fragment. Among other tokens, its grouping still matters.
pub fn unwrapped(tokens: &[TokenTree]) -> Vec<TokenTree> {
    match tokens {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::None => {
            unwrapped(&trees(group.stream()))
        }
        _ => tokens.to_vec(),
    }
}

/// The expressions of a comma-separated list.
pub fn split_commas(list: TokenStream) -> Vec<Vec<TokenTree>> {
    let tokens = trees(list);
    let mut rest = tokens.as_slice();
    let mut entries = Vec::new();
    while !rest.is_empty() {
        let (entry, after) = next_expression(rest);
        entries.push(entry.to_vec());
        rest = after;
    }
    entries
}

/// The first expression, and what follows its comma. Commas in generic arguments and in a
/// closure's parameters belong to the expression.
pub fn next_expression(tokens: &[TokenTree]) -> (&[TokenTree], &[TokenTree]) {
    let mut angles = 0_usize;
    let mut in_parameters = false;
    let mut in_cast = false;
    let mut after_operand = false;
    for (index, token) in tokens.iter().enumerate() {
        let follows = |symbol| index > 0 && is_joint(&tokens[index - 1], symbol);
        let TokenTree::Punct(punct) = token else {
            in_cast |= is_word(token, "as");
            after_operand = !["move", "if", "match", "return"].iter().any(|w| is_word(token, w));
            continue;
        };
        match punct.as_char() {
            ',' if angles == 0 && !in_parameters => {
                return (&tokens[..index], &tokens[index + 1..]);
            }
            '<' if angles > 0 || in_cast || !(after_operand || follows('<')) => angles += 1,
            '>' if angles > 0 && !follows('-') => angles -= 1,
            '|' if in_parameters => in_parameters = false,
            '|' if !after_operand && !follows('|') => in_parameters = true,
            ':' => {}
            _ => in_cast = false,
        }
        after_operand = punct.as_char() == '?';
    }
    (tokens, &[])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commas_between_expressions_split() {
        for expression in [
            "unit = f::<A, B<C, D>>(x, y)",
            "unit = <Map<K, V>>::new().len()",
            "unit = x as Wide<u8, u8>",
            "unit = a < b",
            "unit = a << 2",
            "unit = a || b | c",
            "unit = x? < y",
            "unit = x as u8 + 1 < y",
            "f = |a, b| a > b",
            "f = || 1",
            "f = g::<fn() -> u8, u8>()",
        ] {
            let list = format!("{expression}, next > 1, last,").parse().unwrap();
            assert_eq!(split_commas(list).len(), 3, "{expression}");
        }
    }
}
