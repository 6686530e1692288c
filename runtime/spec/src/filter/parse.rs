//! The parser of filters.

use super::arithmetic::Arithmetic;
use super::constant::Constant;
use super::scanner::Scanner;
use super::tree::{Comparison, Filter, Name, Node, Operator};
use crate::{Fault, action};

const DEEPEST: usize = 32;
/// Each choice after `in` has a copy of the arithmetic, so this bounds a filter's memory.
const MOST_ARITHMETIC: usize = 8;

const COMPARISONS: [(&str, Operator); 7] = [
    ("==", Operator::Equal),
    ("!=", Operator::Unequal),
    ("<=", Operator::AtMost),
    (">=", Operator::AtLeast),
    ("<", Operator::Less),
    (">", Operator::Greater),
    ("~", Operator::Matches),
];

/// A use of a name, for the checks to point at.
#[derive(Clone)]
pub struct Mention<'t> {
    pub(super) name: &'t str,
    /// What is done to the value first, each with the text of its right side.
    pub(super) arithmetic: Vec<(Arithmetic, &'t str)>,
    pub(super) usage: Usage<'t>,
}

impl Mention<'_> {
    /// Makes the filter that compares this value with a constant.
    fn compared(&self, operator: Operator, constant: Constant) -> Filter {
        let arithmetic = self.arithmetic.iter().map(|(step, _)| step.clone()).collect();
        let comparison = Comparison { arithmetic, operator, constant };
        Filter::new(Node::Compare(Name::new(self.name), comparison))
    }
}

#[derive(Clone)]
pub(super) enum Usage<'t> {
    Has,
    /// The name stands alone, as that of a `bool` may.
    Bare,
    Test(Test<'t>),
}

#[derive(Clone)]
pub(super) struct Test<'t> {
    pub operator: Operator,
    pub constant: Constant,
    pub text: &'t str,
    /// Whether this is the `b` of `a..b`, which may be one more than the field can hold.
    pub is_open_end: bool,
}

impl<'t> Test<'t> {
    pub fn new(operator: Operator, (constant, text): (Constant, &'t str)) -> Self {
        Self { operator, constant, text, is_open_end: false }
    }
}

pub fn parse(text: &str) -> Result<(Filter, Vec<Mention<'_>>), Fault<'_>> {
    let mut parser = Parser { input: Scanner(text), depth: 0, mentions: Vec::new() };
    let part = parser.any()?;
    let filter = parser.finish(part)?;
    if !parser.input.rest().is_empty() {
        return Err(parser.input.expected("`&&`, `||` or the end of the filter"));
    }
    Ok((filter, parser.mentions))
}

struct Parser<'t> {
    input: Scanner<'t>,
    depth: usize,
    mentions: Vec<Mention<'t>>,
}

enum Part<'t> {
    Test(Filter),
    /// `(flags & 4)` is a test, unless an operator follows the parenthesis.
    Value(Mention<'t>),
}

type Parsed<'t, T = Part<'t>> = Result<T, Fault<'t>>;

impl<'t> Parser<'t> {
    fn any(&mut self) -> Parsed<'t> {
        self.joined("||", Self::all, Node::Any)
    }

    fn all(&mut self) -> Parsed<'t> {
        self.joined("&&", Self::unary, Node::All)
    }

    fn joined(
        &mut self,
        operator: &str,
        part: fn(&mut Self) -> Parsed<'t>,
        node: fn(Vec<Filter>) -> Node,
    ) -> Parsed<'t> {
        let first = part(self)?;
        if !self.input.rest().starts_with(operator) {
            return Ok(first);
        }
        let mut parts = vec![self.finish(first)?];
        while self.input.eat(operator) {
            let next = part(self)?;
            parts.push(self.finish(next)?);
        }
        Ok(Part::Test(Filter::new(node(parts))))
    }

    fn unary(&mut self) -> Parsed<'t> {
        let start = self.input.rest();
        let negated = self.input.eat("!");
        if !negated && !self.input.eat("(") {
            return self.named();
        }
        if self.depth == DEEPEST {
            return Err(Fault::new(&start[..1], format!("a filter nests at most {DEEPEST} deep")));
        }
        self.depth += 1;
        let inner = if negated { self.unary()? } else { self.any()? };
        self.depth -= 1;
        match inner {
            _ if negated => Ok(Part::Test(Filter::new(Node::Not(self.finish(inner)?)))),
            _ if !self.input.eat(")") => Err(self.input.expected("`)`")),
            Part::Value(value) => self.test(value),
            test => Ok(test),
        }
    }

    fn named(&mut self) -> Parsed<'t> {
        let name = self.input.name()?;
        let mention = |name, usage| Mention { name, arithmetic: Vec::new(), usage };
        if !name.eq_ignore_ascii_case("has") || !self.input.eat("(") {
            return self.test(mention(name, Usage::Bare));
        }
        let name = self.input.name()?;
        self.mentions.push(mention(name, Usage::Has));
        let has = Part::Test(Filter::new(Node::Has(Name::new(name))));
        if self.input.eat(")") { Ok(has) } else { Err(self.input.expected("`)`")) }
    }

    /// Reads the arithmetic and the comparison that follow a value.
    fn test(&mut self, mut value: Mention<'t>) -> Parsed<'t> {
        self.arithmetic(&mut value)?;
        if self.input.is_at_end_of_test() {
            return Ok(Part::Value(value));
        }
        if self.input.eat("in") {
            return self.range_or_choice(&value).map(Part::Test);
        }
        let rest = self.input.rest();
        if rest.starts_with("<<") || rest.starts_with(['+', '-', '*', '/', '^']) {
            return Err(self.input.fault("the arithmetic of a filter is `&`, `%` and `>>`"));
        }
        if let Some(&(_, operator)) = COMPARISONS.iter().find(|(sign, _)| self.input.eat(sign)) {
            let test = Test::new(operator, self.input.constant()?);
            return Ok(Part::Test(self.comparison(&value, test)));
        }
        Err(self.input.expected(match action::OPTIONS.contains(&value.name) {
            true => "`==`, or no space between an action and its options",
            false => "one of `==`, `!=`, `<`, `<=`, `>`, `>=`, `&`, `~` and `in`",
        }))
    }

    fn arithmetic(&mut self, value: &mut Mention<'t>) -> Parsed<'t, ()> {
        let mut loosest = u8::MAX;
        loop {
            let start = self.input.rest();
            let (step, text) = if self.input.eat("%") {
                let text = self.input.number();
                (Arithmetic::remainder(text)?, text)
            } else if self.input.eat(">>") {
                let text = self.input.number();
                (Arithmetic::shift(text)?, text)
            } else if self.input.eat_single("&") {
                self.input.constant().map(|(mask, text)| (Arithmetic::Mask(mask), text))?
            } else {
                return Ok(());
            };
            let whole = &start[..start.len() - self.input.0.len()];
            if step.precedence() > loosest {
                let advice = "this binds tighter than what it follows; put that in parentheses";
                return Err(Fault::new(whole, advice));
            }
            if value.arithmetic.len() == MOST_ARITHMETIC {
                let limit = format!("a value takes at most {MOST_ARITHMETIC} steps of arithmetic");
                return Err(Fault::new(whole, limit));
            }
            loosest = step.precedence();
            value.arithmetic.push((step, text));
        }
    }

    /// Makes a test of a value that no comparison follows.
    fn finish(&mut self, part: Part<'t>) -> Parsed<'t, Filter> {
        let mut value = match part {
            Part::Test(filter) => return Ok(filter),
            Part::Value(value) => value,
        };
        match value.arithmetic.pop() {
            Some((Arithmetic::Mask(mask), text)) => {
                Ok(self.comparison(&value, Test::new(Operator::SharesBits, (mask, text))))
            }
            Some((_, text)) => {
                Err(Fault::new(text, "the result needs a comparison, as in `cycle % 1000 == 0`"))
            }
            None => {
                let filter = value.compared(Operator::Equal, Constant::quoted("true".into()));
                self.mentions.push(value);
                Ok(filter)
            }
        }
    }

    fn range_or_choice(&mut self, value: &Mention<'t>) -> Parsed<'t, Filter> {
        let (start, mut bounds) = (self.input.rest(), Vec::new());
        if !start.starts_with("..") {
            let first = self.input.constant();
            let Some(first) = first.ok().filter(|_| self.input.rest().starts_with("..")) else {
                self.input.0 = start;
                return self.choice(value);
            };
            bounds.push(self.comparison(value, Test::new(Operator::AtLeast, first)));
        }
        if self.input.eat("..=") {
            let last = Test::new(Operator::AtMost, self.input.constant()?);
            bounds.push(self.comparison(value, last));
        } else if self.input.eat("..")
            && self.input.rest().starts_with(|next| !")&|".contains(next))
        {
            let end = Test::new(Operator::Less, self.input.constant()?);
            bounds.push(self.comparison(value, Test { is_open_end: true, ..end }));
        }
        Filter::all(bounds).ok_or_else(|| self.input.expected("the end of the range"))
    }

    /// Reads `Load|Store`.
    fn choice(&mut self, value: &Mention<'t>) -> Parsed<'t, Filter> {
        const FORMS: &str =
            "a range such as `10..20` or `10..=19`, or a choice such as `Load|Store`";
        if self.input.is_at_end_of_test() || self.input.rest().starts_with(['(', '[', '{']) {
            return Err(self.input.expected(FORMS));
        }
        let mut choices = vec![self.input.single_constant()?];
        while self.input.eat_single("|") {
            choices.push(self.input.single_constant()?);
        }
        // One number alone is more likely half of a range.
        let is_one_number = matches!(&choices[..], [(only, _)] if only.float.is_some());
        if is_one_number || self.input.rest().starts_with(',') {
            return Err(self.input.expected(FORMS));
        }
        let tests = choices.into_iter().map(|choice| Test::new(Operator::Equal, choice));
        Ok(Filter::new(Node::Any(tests.map(|test| self.comparison(value, test)).collect())))
    }

    fn comparison(&mut self, value: &Mention<'t>, test: Test<'t>) -> Filter {
        let filter = value.compared(test.operator, test.constant.clone());
        self.mentions.push(Mention { usage: Usage::Test(test), ..value.clone() });
        filter
    }
}
