use crate::syntax::Errors;
use crate::syntax::item::{self, Attribute};
use crate::syntax::tokens::{
    flattened, inside, is_punct, is_word, position_outside_angles, stream,
};
use proc_macro2::{Delimiter, Group, TokenTree};
use syn::Ident;

/// A function, cut into the parts that the attribute handles apart.
pub struct Function {
    attributes: Vec<Attribute>,
    /// From the first attribute up to the parameters.
    pub head: Vec<TokenTree>,
    /// What stands before `fn`.
    qualifiers: Vec<TokenTree>,
    pub name: Ident,
    pub parameters: Group,
    /// The return type with its arrow, and the `where` clause.
    pub tail: Vec<TokenTree>,
    pub body: Group,
}

impl Function {
    /// `None` with no error of ours if the signature is malformed: the compiler has its own.
    pub fn parse(tokens: &[TokenTree], errors: &mut Errors) -> Option<Self> {
        let (attributes, rest) = item::attributes(tokens, false);
        let keyword = rest.iter().position(|token| is_word(token, "fn"))?;
        let (qualifiers, named) =
            (flattened(rest[..keyword].iter().cloned()), &rest[keyword + 1..]);
        let [TokenTree::Ident(name)] = &flattened(named.first().cloned())[..] else { return None };
        let at = position_outside_angles(named, |token| {
            inside(token, Delimiter::Parenthesis).is_some()
        })?;
        let [TokenTree::Group(parameters), tail @ .., last] = &named[at..] else { return None };
        let Some(body) = item::block(last) else {
            errors.at(
                stream(&named[..1]),
                "this function has no body to trace; put the attribute on its implementations",
            );
            return None;
        };
        let head = tokens[..tokens.len() - named[at..].len()].to_vec();
        Some(Self {
            attributes,
            head,
            qualifiers,
            name: name.clone(),
            parameters: parameters.clone(),
            tail: tail.to_vec(),
            body,
        })
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.iter().any(|it| it.is(attribute))
    }

    pub fn qualifier(&self, word: &str) -> Option<&TokenTree> {
        self.qualifiers.iter().find(|token| is_word(token, word))
    }

    /// Empty if none is written.
    pub fn return_type(&self) -> &[TokenTree] {
        let end =
            self.tail.iter().position(|token| is_word(token, "where")).unwrap_or(self.tail.len());
        self.tail.get(2..end).unwrap_or_default()
    }

    /// The `T` in a return type such as `Pin<Box<dyn Future<Output = T>>>`.
    pub fn future_output(&self) -> Option<Vec<TokenTree>> {
        let tokens = flattened(self.return_type().iter().cloned());
        let at = tokens
            .windows(2)
            .position(|pair| is_word(&pair[0], "Output") && is_punct(&pair[1], '='))?;
        let output = &tokens[at + 2..];
        Some(
            output[..position_outside_angles(output, |it| is_punct(it, '>') || is_punct(it, ','))?]
                .to_vec(),
        )
    }
}
