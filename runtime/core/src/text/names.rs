//! Matching the names that people type.

use alloc::vec::Vec;

fn letters(name: &str) -> impl Iterator<Item = char> + '_ {
    name.chars().filter(|letter| !matches!(letter, '_' | '-')).flat_map(char::to_lowercase)
}

/// Whether two names are the same, ignoring case, `_` and `-`.
pub fn same(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

/// The first of the known names that takes the fewest edits to reach from `typed`.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The cost grows with the length, and a longer word is no typo.
    let typed: Vec<char> = letters(typed).take(64).collect();
    known.into_iter().min_by_key(|name| edits(&typed, &Vec::from_iter(letters(name))))
}

/// Whether `typed` is `name`, or near enough to be a typo of it.
pub fn resembles(typed: &str, name: &str) -> bool {
    let (typed, name) = (Vec::from_iter(letters(typed)), Vec::from_iter(letters(name)));
    edits(&typed, &name) <= typed.len().max(name.len()) / 3
}

/// Counts the insertions, deletions, replacements and swaps of neighbours that turn `from` into `to`.
fn edits(from: &[char], to: &[char]) -> usize {
    let mut row = Vec::from_iter(0..to.len() + 1);
    let (mut above, mut two_above) = (row.clone(), row.clone());
    for i in 0..from.len() {
        core::mem::swap(&mut two_above, &mut above);
        core::mem::swap(&mut above, &mut row);
        row[0] = i + 1;
        for j in 0..to.len() {
            let replace = above[j] + usize::from(from[i] != to[j]);
            row[j + 1] = replace.min(row[j] + 1).min(above[j + 1] + 1);
            if i > 0 && j > 0 && from[i] == to[j - 1] && from[i - 1] == to[j] {
                row[j + 1] = row[j + 1].min(two_above[j - 1] + 1);
            }
        }
    }
    row[to.len()]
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
