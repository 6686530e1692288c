//! Comparing a line with a layout that is written in the manner of `printf`.

/// `%u` and `%d` are decimal, `%x` hexadecimal, `%p` 16 hexadecimal digits, `%6` six decimal
/// digits, and `%s` a word.
pub fn matches(pattern: &str, line: &str) -> bool {
    let Some((literal, rest)) = pattern.split_once('%') else { return pattern == line };
    let Some(line) = line.strip_prefix(literal) else { return false };
    let (kind, pattern) = rest.split_at(1);
    let line = line.strip_prefix('-').filter(|_| kind == "d").unwrap_or(line);
    let belongs = |letter: char| match kind {
        "s" => letter != ' ',
        "x" | "p" => matches!(letter, '0'..='9' | 'a'..='f'),
        _ => letter.is_ascii_digit(),
    };
    let (value, line) = line.split_at(line.find(|it| !belongs(it)).unwrap_or(line.len()));
    let is_well_formed = match kind {
        "p" => value.len() == 16,
        "6" => value.len() == 6,
        _ => value == "0" || !value.is_empty() && (kind == "s" || !value.starts_with('0')),
    };
    is_well_formed && matches(pattern, line)
}

#[track_caller]
pub fn assert_lines<'a>(lines: impl IntoIterator<Item = &'a str>, patterns: &[&str]) {
    let lines = Vec::from_iter(lines);
    assert_eq!(lines.len(), patterns.len(), "{lines:#?}");
    for (line, pattern) in lines.iter().zip(patterns) {
        assert!(matches(pattern, line), "\n   found: {line}\nexpected: {pattern}");
    }
}
