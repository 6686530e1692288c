//! The directives of a program's calls. What can no longer matter is dropped, so that
//! reconfiguring for ever takes constant memory.

use super::directive::{Directive, Rule, Selector};
use super::known::Known;
use crate::registry;
use std::collections::HashSet;
use std::vec;
use std::vec::Vec;

/// A shorter list is left as it is, for the sake of sites that are not known yet.
const LONG: usize = 256;

/// Adds a later spec to `list`, and drops what it overrides at any site there could be.
pub(crate) fn append(list: &mut Vec<Directive>, later: Vec<Directive>) {
    let is_none = |directive: &Directive| {
        matches!(directive, Directive::Rule(Rule { selector: Selector::All, on: false, .. }))
    };
    let narrows = |directive: &Directive| matches!(directive, Directive::Narrow(_));
    if later.iter().any(is_none) {
        list.clear();
    } else if later.iter().any(narrows) {
        list.retain(|directive| !narrows(directive));
    }
    list.extend(later);

    let (mut rules, mut files, mut spec_may_narrow) = (HashSet::new(), HashSet::new(), false);
    let newest_first = list.iter().rev().map(|directive| {
        let matters = match directive {
            // Unlike the others, `-name=mask` covers only the bits that it names.
            Directive::Rule(Rule { selector, on: false, mask: mask @ Some(_), .. }) => {
                rules.insert((selector, false, mask.as_ref()))
            }
            Directive::Rule(rule) => rules.insert((&rule.selector, rule.on, None)),
            Directive::Include(include) => files.insert(&include.files[0].path),
            Directive::Narrow(_) => true,
            Directive::NewSpec => core::mem::take(&mut spec_may_narrow),
        };
        spec_may_narrow |= matters && directive.may_narrow();
        matters
    });
    let verdicts = newest_first.collect();
    keep(list, verdicts);
}

/// Drops from a long list the rules that later ones override at every known site. Ever new line
/// ranges, patterns or masks would otherwise pile up.
///
/// It tries each rule on each site, so it waits until the list is twice what it `left` last time.
pub(crate) fn shorten(list: &mut Vec<Directive>, left: &mut usize, known: &Known) {
    if list.len() < LONG.max(2 * *left) || !registry::EXISTS {
        return;
    }
    let mut decided_bits = vec![0; known.subsystems.len()];
    let mut decided_sites = vec![false; known.subjects.len()];
    let newest_first = list.iter().rev().map(|directive| {
        let Directive::Rule(rule) = directive else { return true };
        let mut matters = false;
        for (subsystem, decided) in known.subsystems.iter().zip(&mut decided_bits) {
            let (covered, _) = rule.edit(subsystem);
            matters |= covered & !*decided != 0;
            *decided |= covered;
        }
        for (subject, decided) in known.subjects.iter().zip(&mut decided_sites) {
            if !*decided && rule.singles_out(*subject) {
                (matters, *decided) = (true, true);
            }
        }
        matters
    });
    let verdicts = newest_first.collect();
    keep(list, verdicts);
    *left = list.len();
}

fn keep(list: &mut Vec<Directive>, mut newest_first: Vec<bool>) {
    list.retain(|_| newest_first.pop().unwrap_or(true));
}
