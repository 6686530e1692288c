//! Splitting text, but never inside quotes or brackets.

use crate::Fault;

/// Where the quoted string or bracket that opens at `start` ends, if it does.
pub(crate) fn closing(text: &str, start: usize) -> Option<usize> {
    let (mut depth, mut quote, mut escaped) = (0_usize, None, false);
    for (at, byte) in text.bytes().enumerate().skip(start) {
        match (quote, byte) {
            (Some(_), _) if escaped => escaped = false,
            (Some(_), b'\\') => escaped = true,
            (Some(open), _) if byte == open => quote = None,
            (Some(_), _) => {}
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'[') => depth += 1,
            (None, b']') => depth = depth.saturating_sub(1),
            (None, _) => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + 1);
        }
    }
    None
}

/// Walks a text, stepping over whatever is in quotes or brackets.
struct Walker<'t> {
    text: &'t str,
    at: usize,
    /// How many more bytes may be scanned for a closing mark that is missing. This keeps the walk linear.
    search_budget: usize,
}

impl<'t> Walker<'t> {
    fn new(text: &'t str) -> Self {
        Self { text, at: 0, search_budget: 16 * text.len() }
    }

    fn peek(&self) -> Option<char> {
        self.text[self.at..].chars().next()
    }

    fn step(&mut self, letter: char) {
        // The apostrophe in a path such as `/home/o'brien` opens nothing.
        let in_word = self.text[..self.at].ends_with(char::is_alphanumeric);
        let opens = letter == '[' || (matches!(letter, '"' | '\'') && !in_word);
        if opens && self.search_budget > 0 {
            if let Some(end) = closing(self.text, self.at) {
                return self.at = end;
            }
            self.search_budget = self.search_budget.saturating_sub(self.text.len() - self.at);
        }
        self.at += letter.len_utf8();
        if opens {
            // What follows was meant to be inside, and must not pass for directives.
            let rest = &self.text[self.at..];
            self.at += rest.find([',', ';', '\n', '\r']).unwrap_or(rest.len());
        }
    }

    /// Walks until the rest of the text `is_at_mark` or is empty, and returns what it passed.
    fn take_until(&mut self, is_at_mark: &dyn Fn(&str) -> bool) -> &'t str {
        let start = self.at;
        while let Some(letter) = self.peek().filter(|_| !is_at_mark(&self.text[self.at..])) {
            self.step(letter);
        }
        &self.text[start..self.at]
    }

    /// Steps over the parentheses that open here. If they are not closed, it returns false, and
    /// steps over the rest of the line, which was meant to be inside.
    fn step_over_parentheses(&mut self) -> bool {
        let (start, mut depth) = (self.at, 0_usize);
        while let Some(letter) = self.peek().filter(|_| self.search_budget > 0) {
            match letter {
                '(' => depth += 1,
                ')' => depth -= 1,
                _ => {}
            }
            if letter == '#' {
                self.skip_line();
            } else {
                self.step(letter);
            }
            if depth == 0 {
                return true;
            }
        }
        self.search_budget = self.search_budget.saturating_sub(self.at - start);
        self.at = start;
        self.skip_line();
        false
    }

    fn skip_line(&mut self) {
        let rest = &self.text[self.at..];
        self.at += rest.find(is_line_end).unwrap_or(rest.len());
    }
}

fn is_line_end(letter: char) -> bool {
    matches!(letter, '\n' | '\r')
}

/// Whether `text` ends with `-> on` or `-> off`.
fn ends_with_switch(text: &str) -> bool {
    let text = text.trim_end();
    ["on", "off"].iter().any(|word| {
        let halves = text.split_at_checked(text.len().saturating_sub(word.len()));
        halves.is_some_and(|(before, last)| {
            last.eq_ignore_ascii_case(word) && before.trim_end().ends_with("->")
        })
    })
}

/// The directives of a spec.
pub(crate) fn directives(spec: &str) -> impl Iterator<Item = &str> {
    let separates = |letter: char| matches!(letter, ',' | ';') || letter.is_whitespace();
    let is_blank = |letter: char| letter.is_whitespace() && !is_line_end(letter);
    let mut walker = Walker::new(spec);
    std::iter::from_fn(move || {
        let mut in_comment = false;
        loop {
            let letter = walker.peek()?;
            in_comment = letter == '#' || (in_comment && !is_line_end(letter));
            if !in_comment && !separates(letter) {
                break;
            }
            walker.at += letter.len_utf8();
        }
        let start = walker.at;
        // A path may have an arrow in it.
        let may_be_trigger = walker.peek() != Some('@');
        while let Some(letter) = walker.peek() {
            let (before, rest) = spec.split_at(walker.at);
            let after = rest.trim_start_matches(is_blank);
            let connectors = ['=', '|', ':'];
            let is_at_arrow = may_be_trigger && (before.ends_with('>') || after.starts_with("->"));
            let is_at_connector =
                is_at_arrow || before.ends_with(connectors) || after.starts_with(connectors);
            if may_be_trigger && after.starts_with('(') && ends_with_switch(&before[start..]) {
                walker.at = spec.len() - after.len();
                walker.step_over_parentheses();
            } else if after.len() < rest.len() && is_at_connector {
                walker.at = spec.len() - after.len();
            } else if letter == '#' || separates(letter) {
                break;
            } else {
                walker.step(letter);
            }
        }
        Some(spec[start..walker.at].trim_end())
    })
}

/// The parts of `text` between `separators`, which are ASCII. They are trimmed, and none is empty.
pub(crate) fn list<'t>(text: &'t str, separators: &[char]) -> Vec<&'t str> {
    let (mut walker, mut parts) = (Walker::new(text), Vec::new());
    while walker.at < text.len() {
        let part = walker.take_until(&|rest| rest.starts_with(separators)).trim();
        parts.extend((!part.is_empty()).then_some(part));
        walker.at += 1;
    }
    parts
}

/// The trimmed halves around the first `separator`, as of `key = value`; or `text` alone, if it has none.
pub(crate) fn pair(text: &str, separator: char) -> (&str, Option<&str>) {
    text.split_once(separator).map_or((text, None), |(key, value)| (key.trim(), Some(value.trim())))
}

/// The text before the first `->`, the arrow, and the text after it.
pub(crate) fn at_arrow(text: &str) -> Option<[&str; 3]> {
    let before = Walker::new(text).take_until(&|rest| rest.starts_with("->"));
    let (arrow, after) = text[before.len()..].split_at_checked("->".len())?;
    Some([before.trim_end(), arrow, after.trim_start()])
}

/// The inside of the parentheses that `text` begins with, and what follows them.
pub(crate) fn parentheses(text: &str) -> Result<(&str, &str), Fault<'_>> {
    let mut walker = Walker::new(text);
    if walker.step_over_parentheses() {
        Ok((&text[1..walker.at - 1], text[walker.at..].trim_start()))
    } else {
        Err(Fault::new(&text[..1], "this `(`, or a bracket or quote after it, is not closed"))
    }
}

/// The text before the first bracket, and the rest.
pub(crate) fn before_bracket(text: &str) -> (&str, &str) {
    let before = Walker::new(text).take_until(&|rest| rest.starts_with('['));
    (before.trim(), &text[before.len()..])
}

/// The inside of the bracket that `text` begins with, and what follows it.
pub(crate) fn bracket(text: &str) -> Result<(&str, &str), Fault<'_>> {
    match closing(text, 0) {
        Some(end) => Ok((&text[1..end - 1], text[end..].trim_start())),
        None => Err(Fault::new(&text[..1], "this `[`, or a quote after it, is not closed")),
    }
}

/// The text between the quotes, as it is written; or `text`, if it has none.
pub(crate) fn inside_quotes(text: &str) -> Result<&str, Fault<'_>> {
    if !text.starts_with(['"', '\'']) {
        return Ok(text);
    }
    match closing(text, 0) {
        Some(end) if end == text.len() => Ok(&text[1..end - 1]),
        Some(end) => Err(Fault::new(&text[end..], "nothing may follow the closing quote")),
        None => Err(Fault::new(&text[..1], "this quote is not closed")),
    }
}

/// A string constant's value: `\n`, `\r`, `\t`, `\\` and escaped quotes mean what they do in Rust.
pub(crate) fn unescaped(text: &str) -> String {
    let mut value = String::new();
    let mut letters = text.chars();
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => value.push(letter),
            Some('n') => value.push('\n'),
            Some('r') => value.push('\r'),
            Some('t') => value.push('\t'),
            Some(plain @ ('\\' | '"' | '\'')) => value.push(plain),
            Some(other) => value.extend(['\\', other]),
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_end_at_separators_outside_brackets() {
        let spec = "a = 1 | b c : d;e[x == \"],#\" &&\n y] # f, g\r\n\t-h @'my spec'";
        let expected = ["a = 1 | b", "c : d", "e[x == \"],#\" &&\n y]", "-h", "@'my spec'"];
        assert_eq!(directives(spec).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_arrow_joins_within_a_line_and_parentheses_group_after_a_switch() {
        let spec =
            "a -> on (b, c # )\n d)[times=1] e->dump f ->\ng h(i, j) k -> off(l, m\nn @o-> p";
        let first = "a -> on (b, c # )\n d)[times=1]";
        let expected =
            [first, "e->dump", "f ->", "g", "h(i", "j)", "k -> off(l, m", "n", "@o->", "p"];
        assert_eq!(directives(spec).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_open_bracket_spoils_only_its_own_directive() {
        assert_eq!(directives("a[x == 1, b\nc").collect::<Vec<_>>(), ["a[x == 1", "b", "c"]);
    }
}
