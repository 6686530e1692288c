//! The list of directives from a program's calls. Those that can no longer matter are dropped, so that
//! reconfiguring for ever takes constant memory.

use super::directive::{Directive, Rule, Selector};
use super::index::SiteIndex;
use crate::mask::Term;
use std::collections::HashSet;
use std::slice;

/// A list shorter than this is left as it is, for the sake of sites that are not known yet.
const LONG: usize = 256;

/// Adds a later spec to `list`, and drops what it overrides at any site there could be.
pub fn append(list: &mut Vec<Directive>, mut later: Vec<Directive>) {
    let turns_all_off = |directive: &Directive| {
        matches!(directive, Directive::Rule(Rule { selector: Selector::All, on: false, .. }))
    };
    let narrows = |directive: &Directive| matches!(directive, Directive::Narrow(_));
    if later.iter().any(|directive| matches!(directive, Directive::DropTriggers)) {
        list.clear();
    } else if later.iter().any(turns_all_off) {
        list.retain(Directive::concerns_triggers);
        for directive in list.iter_mut() {
            if let Directive::Include(file) = directive {
                file.has_only_triggers = true;
            }
        }
    } else if later.iter().any(narrows) {
        list.retain(|directive| !narrows(directive));
    }
    list.append(&mut later);

    let (mut rules, mut files, mut spec_may_narrow) = (HashSet::new(), Vec::new(), false);
    let mut triggers = HashSet::new();
    let mut verdicts = Vec::new();
    for directive in list.iter().rev() {
        let matters = match directive {
            // Unlike the others, `-name=mask` covers only the bits that it names.
            Directive::Rule(Rule { selector, on: false, mask: mask @ Some(_), .. }) => {
                rules.insert((selector, false, mask.as_deref()))
            }
            // A mask by names covers only the subsystems that have one of them.
            Directive::Rule(rule) if rule.has_mask_by_names() => {
                let mut has_new_name = false;
                for term in rule.mask.iter().flatten().filter(|term| matches!(term, Term::Name(_)))
                {
                    has_new_name |=
                        rules.insert((&rule.selector, true, Some(slice::from_ref(term))));
                }
                has_new_name && !rules.contains(&(&rule.selector, true, None))
            }
            Directive::Rule(rule) => rules.insert((&rule.selector, rule.on, None)),
            Directive::Include(include) if files.contains(&&include.files[0].path) => false,
            Directive::Include(include) => {
                files.push(&include.files[0].path);
                true
            }
            Directive::Trigger(trigger) => triggers.insert(&trigger.text),
            Directive::Narrow(_) | Directive::DropTriggers => true,
            Directive::NewSpec => core::mem::take(&mut spec_may_narrow),
        };
        spec_may_narrow |= matters && directive.may_narrow();
        verdicts.push(matters);
    }
    keep(list, verdicts);
}

/// Drops from a long list the rules that later ones override at every known site. Ever new line
/// ranges, patterns or masks would otherwise pile up.
///
/// It tries each rule on each site, so it waits until the list is twice what it `left` last time.
pub fn shorten(list: &mut Vec<Directive>, left: &mut usize, index: &SiteIndex) {
    if list.len() < LONG.max(2 * *left) || !index.has_every_site() {
        return;
    }
    let mut decided_bits = vec![0; index.subsystems.len()];
    let mut decided_sites = vec![false; index.subjects.len()];
    let mut verdicts = Vec::new();
    for directive in list.iter().rev() {
        let Directive::Rule(rule) = directive else {
            verdicts.push(true);
            continue;
        };
        let mut matters = false;
        for (at, subsystem) in index.subsystems.iter().enumerate() {
            let (covered, _) = rule.edit(subsystem);
            matters |= covered & !decided_bits[at] != 0;
            decided_bits[at] |= covered;
        }
        for (at, subject) in index.subjects.iter().enumerate() {
            if !decided_sites[at] && rule.singles_out(*subject) {
                (matters, decided_sites[at]) = (true, true);
            }
        }
        verdicts.push(matters);
    }
    keep(list, verdicts);
    *left = list.len();
}

fn keep(list: &mut Vec<Directive>, mut newest_first: Vec<bool>) {
    list.retain(|_| newest_first.pop().unwrap_or(true));
}
