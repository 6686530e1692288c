//! Patterns with `*` and `?`.

/// Whether `pattern` matches the whole of `text`. Only the last `*` is ever retried, so the time
/// is at most the product of the lengths.
pub fn matches(pattern: &str, text: &str, same: fn(char, char) -> bool) -> bool {
    let (mut pattern, mut text) = (pattern.chars(), text.chars());
    let mut retry = None;
    loop {
        let wanted = pattern.next();
        if wanted == Some('*') {
            retry = Some((pattern.clone(), text.clone()));
            continue;
        }
        match (wanted, text.next()) {
            (None, None) => return true,
            (Some(wanted), Some(found)) if wanted == '?' || same(wanted, found) => {}
            _ => {
                let Some((after_star, rest)) = &mut retry else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (pattern, text) = (after_star.clone(), rest.clone());
            }
        }
    }
}

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
}

/// Whether a name or pattern that someone typed selects `name`.
pub fn selects(typed: &str, name: &str) -> bool {
    if !is_pattern(typed) {
        return super::names::same(typed, name);
    }
    matches(typed, name, |left, right| {
        let plain = |letter: char| if letter == '-' { '_' } else { letter }.to_lowercase();
        plain(left).eq(plain(right))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_underscore_counts_in_a_pattern() {
        assert!(selects("QP-*", "qp_insert"));
        assert!(selects("qp?insert", "qp_insert"));
        assert!(!selects("qp_*", "qpinsert"));
        assert!(!selects("*sert?", "qp_insert"));
    }

    #[test]
    fn many_stars_end() {
        assert!(!selects(&("*a".repeat(200) + "b"), &"a".repeat(400)));
        assert!(selects(&"*a".repeat(200), &"a".repeat(400)));
    }
}
