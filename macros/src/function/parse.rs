use crate::site::options::Options;
use crate::syntax::Errors;
use crate::syntax::item::{self, Attribute};
use crate::syntax::tokens::{
    flattened, inside, is_punct, is_word, mentions, position_outside_angles, stream,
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
        let (qualifiers, named) = (flattened(&rest[..keyword]), &rest[keyword + 1..]);
        let [TokenTree::Ident(name)] = &flattened(named.get(..1)?)[..] else { return None };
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
        self.attributes.iter().any(|it| it.is(attribute) || it.may_become(attribute))
    }

    pub fn qualifier(&self, word: &str) -> Option<&TokenTree> {
        self.qualifiers.iter().find(|token| is_word(token, word))
    }

    /// Empty if none is written.
    fn return_type(&self) -> &[TokenTree] {
        let end =
            self.tail.iter().position(|token| is_word(token, "where")).unwrap_or(self.tail.len());
        self.tail.get(2..end).unwrap_or_default()
    }

    pub fn never_returns(&self) -> bool {
        matches!(flattened(self.return_type()).as_slice(), [only] if is_punct(only, '!'))
    }

    /// The option that makes the span look at the result, if one does. On a whole block, `err`
    /// passes over a function that plainly cannot fail.
    pub fn watcher<'a>(&self, options: &'a Options, in_block: bool) -> Option<&'a Ident> {
        let returned = flattened(self.return_type());
        let cannot_fail = returned.first().is_none_or(|first| is_word(first, "impl"));
        let err = options.err.as_ref().filter(|_| !(in_block && cannot_fail));
        options.ret.as_ref().or(err).filter(|_| !self.never_returns())
    }

    /// Whether async-trait wrote it. The lifetime that it adds gives it away.
    pub fn is_from_async_trait(&self) -> bool {
        mentions(stream(&self.tail), &Ident::new("async_trait", self.name.span()))
    }
}
