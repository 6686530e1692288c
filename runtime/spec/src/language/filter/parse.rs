//! The parser of filters.

use super::constant::Constant;
use super::tree::{Filter, Name, Node, Operator};
use crate::Fault;
use crate::language::split;

const DEEPEST: usize = 32;

const OPERATORS: [(&str, Operator); 8] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("&", Operator::SharesBits),
    ("~", Operator::Matches),
];

/// A use of a name, for the checks to point at.
pub struct Mention<'t> {
    pub(super) name: &'t str,
    pub(super) test: Option<Test<'t>>,
}

pub(super) struct Test<'t> {
    pub operator: Operator,
    pub constant: Constant,
    pub text: &'t str,
    /// Whether this is the `b` of `a..b`, which may be one more than the field can hold.
    pub is_open_end: bool,
}

pub fn parse(text: &str) -> Result<(Filter, Vec<Mention<'_>>), Fault<'_>> {
    let mut parser = Parser { rest: text, depth: 0, mentions: Vec::new() };
    let filter = parser.any()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("`&&`, `||` or the end of the filter"));
    }
    Ok((filter, parser.mentions))
}

struct Parser<'t> {
    rest: &'t str,
    depth: usize,
    mentions: Vec<Mention<'t>>,
}

type Parsed<'t> = Result<Filter, Fault<'t>>;

impl<'t> Parser<'t> {
    fn any(&mut self) -> Parsed<'t> {
        self.joined("||", Self::all, Node::Any)
    }

    fn all(&mut self) -> Parsed<'t> {
        self.joined("&&", Self::unary, Node::All)
    }

    fn joined(
        &mut self,
        joint: &str,
        part: fn(&mut Self) -> Parsed<'t>,
        node: fn(Vec<Filter>) -> Node,
    ) -> Parsed<'t> {
        let mut parts = vec![part(self)?];
        while self.eat(joint) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { Filter::new(node(parts)) })
    }

    fn unary(&mut self) -> Parsed<'t> {
        let start = self.rest.trim_start();
        let negated = self.eat("!");
        if !negated && !self.eat("(") {
            return self.test();
        }
        if self.depth == DEEPEST {
            return Err(Fault::new(&start[..1], format!("a filter nests at most {DEEPEST} deep")));
        }
        self.depth += 1;
        let inner = if negated { Filter::new(Node::Not(self.unary()?)) } else { self.any()? };
        self.depth -= 1;
        if negated || self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) }
    }

    fn test(&mut self) -> Parsed<'t> {
        let name = self.name()?;
        if name.eq_ignore_ascii_case("has") && self.eat("(") {
            let name = self.name()?;
            self.mentions.push(Mention { name, test: None });
            let has = Filter::new(Node::Has(Name::new(name)));
            return if self.eat(")") { Ok(has) } else { Err(self.expected("`)`")) };
        }
        if self.eat("in") {
            return self.range(name);
        }
        let is_joint = self.rest.starts_with("&&");
        match OPERATORS.iter().find(|(symbol, _)| !is_joint && self.eat(symbol)) {
            Some(&(_, operator)) => self.comparison(name, operator, false),
            None => {
                Err(self.expected("one of `==`, `!=`, `<`, `<=`, `>`, `>=`, `&`, `~` and `in`"))
            }
        }
    }

    fn range(&mut self, name: &'t str) -> Parsed<'t> {
        let mut bounds = Vec::new();
        if !self.rest.trim_start().starts_with("..") {
            bounds.push(self.comparison(name, Operator::AtLeast, false)?);
        }
        if self.eat("..=") {
            bounds.push(self.comparison(name, Operator::AtMost, false)?);
        } else if !self.eat("..") {
            return Err(self.expected("a range, as in `10..20` or `10..=19`"));
        } else if self.rest.trim_start().starts_with(|letter| !")&|".contains(letter)) {
            bounds.push(self.comparison(name, Operator::Less, true)?);
        }
        Filter::all(bounds).ok_or_else(|| self.expected("the end of the range"))
    }

    fn comparison(&mut self, name: &'t str, operator: Operator, is_open_end: bool) -> Parsed<'t> {
        let (constant, text) = self.constant()?;
        let node = Node::Compare(Name::new(name), operator, constant.clone());
        self.mentions
            .push(Mention { name, test: Some(Test { operator, constant, text, is_open_end }) });
        Ok(Filter::new(node))
    }

    fn constant(&mut self) -> Result<(Constant, &'t str), Fault<'t>> {
        let rest = self.rest.trim_start();
        if rest.starts_with(['"', '\'']) {
            let text = self.take(split::closing(rest, 0).unwrap_or(rest.len()));
            return Ok((Constant::quoted(split::unescaped(split::inside_quotes(text)?)), text));
        }
        let mut end = word_length(rest);
        // Flags are joined by a single `|`.
        while let Some(next) = rest[end..].trim_start().strip_prefix('|').map(str::trim_start) {
            match word_length(next) {
                0 => break,
                length => end = rest.len() - next.len() + length,
            }
        }
        if end == 0 {
            return Err(self.expected("a number, a name or a string in quotes"));
        }
        let text = self.take(end);
        Ok((Constant::bare(text)?, text))
    }

    fn name(&mut self) -> Result<&'t str, Fault<'t>> {
        let rest = self.rest.trim_start();
        let end = rest.find(|letter: char| !letter.is_alphanumeric() && !"_.-".contains(letter));
        match end.unwrap_or(rest.len()) {
            0 => Err(self.expected("the name of a field, `unit`, `cycle`, `rank` or `thread`")),
            end => Ok(self.take(end)),
        }
    }

    fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.rest) = self.rest.trim_start().split_at(length);
        taken
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        let found = self.rest.get(..symbol.len()).is_some_and(|it| it.eq_ignore_ascii_case(symbol));
        found && !self.take(symbol.len()).is_empty()
    }

    fn expected(&self, what: &str) -> Fault<'t> {
        let rest = self.rest.trim_start();
        let first_letter = rest.chars().next().map_or(0, char::len_utf8);
        Fault::new(&rest[..word_length(rest).max(first_letter)], format!("expected {what}"))
    }
}

fn word_length(text: &str) -> usize {
    let ends = |(at, letter): &(usize, char)| {
        letter.is_whitespace() || "()&|!<>=~,\"'".contains(*letter) || text[*at..].starts_with("..")
    };
    text.char_indices().find(ends).map_or(text.len(), |(at, _)| at)
}
