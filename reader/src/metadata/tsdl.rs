//! A parser of the part of TSDL, the language of CTF's metadata, that tracegate writes.

/// The parser is recursive, so it limits how deep types nest.
const DEEPEST: usize = 128;

/// A block such as `env { … };` or `event { … };`.
pub(crate) struct Block<'t> {
    pub keyword: &'t str,
    /// What follows `=`, with strings unescaped.
    values: Vec<(&'t str, String)>,
    /// What follows `:=`.
    types: Vec<(&'t str, Specifier<'t>)>,
}

pub(crate) enum Specifier<'t> {
    Alias(&'t str),
    /// An integer of this many bits.
    Bits(u32),
    /// The container, and each label with its value if it has one.
    Enum(&'t str, Vec<(String, Option<String>)>),
    Struct(Vec<Member<'t>>),
    Variant(Vec<Member<'t>>),
}

pub(crate) struct Member<'t> {
    pub ty: Specifier<'t>,
    pub name: &'t str,
    /// What stands in brackets: a number, or the name of an earlier member.
    pub length: Option<&'t str>,
}

impl<'t> Block<'t> {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(known, _)| *known == key).map(|(_, value)| value.as_str())
    }

    pub fn number<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.text(key)?.parse().ok()
    }

    /// The members of the struct under this key, or none if there is none.
    pub fn members(&self, key: &str) -> &[Member<'t>] {
        match self.types.iter().find(|(known, _)| *known == key) {
            Some((_, Specifier::Struct(members))) => members,
            _ => &[],
        }
    }
}

/// Reads blocks from the front of the text that it holds. Each method returns `None` at an error.
pub(crate) struct Parser<'t>(pub &'t str);

impl<'t> Parser<'t> {
    pub fn is_at_end(&mut self) -> bool {
        self.skip_blanks();
        self.0.is_empty()
    }

    /// Reads the next block, and skips the aliases before it, which are the same in every trace.
    pub fn block(&mut self) -> Option<Block<'t>> {
        let mut keyword = self.word()?;
        while keyword == "typealias" {
            let aliased = self.word()?;
            self.attributes(aliased, 0)?;
            self.expect(":=")?;
            self.word()?;
            self.expect(";")?;
            keyword = self.word()?;
        }
        let block = self.attributes(keyword, 0)?;
        self.expect(";").map(|()| block)
    }

    fn attributes(&mut self, keyword: &'t str, depth: usize) -> Option<Block<'t>> {
        let mut block = Block { keyword, values: Vec::new(), types: Vec::new() };
        self.expect("{")?;
        while !self.eat("}") {
            let key = self.word()?;
            if self.eat(":=") {
                block.types.push((key, self.specifier(depth + 1)?));
            } else {
                self.expect("=")?;
                block.values.push((key, self.value()?));
            }
            self.expect(";")?;
        }
        Some(block)
    }

    fn specifier(&mut self, depth: usize) -> Option<Specifier<'t>> {
        Some(match self.word().filter(|_| depth < DEEPEST)? {
            keyword @ "integer" => {
                Specifier::Bits(self.attributes(keyword, depth)?.number("size")?)
            }
            "enum" => {
                self.expect(":")?;
                Specifier::Enum(self.word()?, self.labels()?)
            }
            "variant" => {
                self.expect("<")?;
                self.word()?;
                self.expect(">")?;
                Specifier::Variant(self.members(depth)?)
            }
            "struct" => {
                let members = self.members(depth)?;
                self.eat("align(8)");
                Specifier::Struct(members)
            }
            alias => Specifier::Alias(alias),
        })
    }

    fn labels(&mut self) -> Option<Vec<(String, Option<String>)>> {
        let mut labels = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            let label = self.value()?;
            labels.push((label, if self.eat("=") { Some(self.value()?) } else { None }));
            self.eat(",");
        }
        Some(labels)
    }

    fn members(&mut self, depth: usize) -> Option<Vec<Member<'t>>> {
        let mut members = Vec::new();
        self.expect("{")?;
        while !self.eat("}") {
            let ty = self.specifier(depth + 1)?;
            let name = self.word()?;
            let mut length = None;
            if self.eat("[") {
                length = Some(self.word()?);
                self.expect("]")?;
            }
            self.expect(";")?;
            members.push(Member { ty, name, length });
        }
        Some(members)
    }

    /// Reads a word or a string.
    fn value(&mut self) -> Option<String> {
        if !self.eat("\"") {
            return self.word().map(String::from);
        }
        let mut text = String::new();
        let mut letters = self.0.chars();
        loop {
            text.push(match letters.next()? {
                '"' => break,
                '\\' => match letters.next()? {
                    first @ '0'..='7' => {
                        let digits = String::from_iter([first, letters.next()?, letters.next()?]);
                        u8::from_str_radix(&digits, 8).ok()?.into()
                    }
                    escaped => escaped,
                },
                letter => letter,
            });
        }
        self.0 = letters.as_str();
        Some(text)
    }

    /// Reads a name, a dotted path or a number.
    fn word(&mut self) -> Option<&'t str> {
        self.skip_blanks();
        let is_inside =
            |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-');
        let end = self.0.find(|letter| !is_inside(letter)).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        Some(word).filter(|word| !word.is_empty())
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_blanks();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn skip_blanks(&mut self) {
        self.0 = self.0.trim_start();
        while let Some((_, rest)) =
            self.0.strip_prefix("/*").and_then(|comment| comment.split_once("*/"))
        {
            self.0 = rest.trim_start();
        }
    }
}
