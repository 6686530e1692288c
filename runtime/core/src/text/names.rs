//! Matching the names that people type.

/// Only this many letters of a name count towards an edit distance. A longer word is not a typo.
const LONGEST: usize = 64;

fn letters(name: &str) -> impl Iterator<Item = char> + '_ {
    name.chars().filter(|letter| !matches!(letter, '_' | '-')).flat_map(char::to_lowercase)
}

/// Whether two names are the same, ignoring case, `_` and `-`.
pub fn same(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

/// The first of the known names that takes the fewest edits to reach from `typed`.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    known.into_iter().min_by_key(|name| edit_distance(typed, name))
}

/// Whether `typed` is `name`, or near enough to be a typo of it.
pub fn resembles(typed: &str, name: &str) -> bool {
    edit_distance(typed, name) <= letters(typed).count().max(letters(name).count()) / 3
}

/// Counts the insertions, deletions, replacements and swaps of neighbours that turn `from` into `to`.
/// strsim does this too, but needs `std`, and catalogs and masks suggest names without it.
pub fn edit_distance(from: &str, to: &str) -> usize {
    let mut row: [u8; LONGEST + 1] = core::array::from_fn(|column| column as u8);
    let mut above = row;
    let mut previous_from = None;
    for from_letter in letters(from).take(LONGEST) {
        let two_above = core::mem::replace(&mut above, row);
        row[0] = above[0] + 1;
        let mut previous_to = None;
        for (at, to_letter) in letters(to).take(LONGEST).enumerate() {
            let replacement = above[at] + u8::from(from_letter != to_letter);
            row[at + 1] = replacement.min(row[at] + 1).min(above[at + 1] + 1);
            if previous_from == Some(to_letter) && previous_to == Some(from_letter) {
                row[at + 1] = row[at + 1].min(two_above[at - 1] + 1);
            }
            previous_to = Some(to_letter);
        }
        previous_from = Some(from_letter);
    }
    row[letters(to).take(LONGEST).count()].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_whole() {
        assert!(same("WARP_SCHEDULER", "warp-scheduler"));
        assert!(same("QpInsert", "qp_insert"));
        assert!(!same("NO_SCOREBOARD", "scoreboard"));
    }

    #[test]
    fn the_nearest_name_is_the_likely_typo() {
        let known = ["info", "dbg", "verbose", "pkt"];
        assert_eq!(nearest("ptk", known), Some("pkt"));
        assert_eq!(nearest("VERBOS", known), Some("verbose"));
        assert_eq!(nearest("x", []), None);
    }
}
