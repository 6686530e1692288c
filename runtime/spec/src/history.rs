//! The directives that calls and triggers have applied. Those that can no longer matter are dropped, so
//! that reconfiguring for ever takes constant memory.

use crate::directive::{Directive, Rule, Selector, Trigger};
use crate::index::SiteIndex;
use std::collections::HashSet;
use std::path::Path;
use std::slice;
use std::sync::Arc;
use tracegate_core::mask::Term;

/// A list shorter than this is left as it is, for the sake of sites that are not known yet.
const LONG: usize = 256;

#[derive(Default)]
pub struct History {
    pub directives: Vec<Directive>,
    /// How many directives were left when they were last shortened.
    shortened_to: usize,
    /// The `on` or `off` that made the last change, if one did.
    last_switch: Option<Arc<Trigger>>,
}

impl History {
    /// Adds the directives of a later spec.
    pub fn append(&mut self, later: Vec<Directive>) {
        self.last_switch = None;
        append(&mut self.directives, later);
    }

    /// Applies a trigger's `on` or `off`. Returns false if that would only repeat the last change.
    pub fn switch(&mut self, trigger: Arc<Trigger>) -> bool {
        let is_repeated = self.last_switch.as_ref().is_some_and(|last| Arc::ptr_eq(last, &trigger));
        if is_repeated && trigger.is_idempotent() {
            return false;
        }
        self.append(trigger.spec());
        self.last_switch = Some(trigger);
        true
    }

    /// Drops from a long history the rules that later ones override at every known site. Ever new line
    /// ranges, patterns or masks would otherwise pile up.
    pub fn shorten(&mut self, index: &SiteIndex) {
        // Each rule is tried on each site, so this waits until the history has doubled.
        if self.directives.len() >= LONG.max(2 * self.shortened_to) && index.has_every_site() {
            drop_overridden(&mut self.directives, index);
            self.shortened_to = self.directives.len();
        }
    }
}

/// What a directive decides. A later directive with the same target overrides it.
#[derive(PartialEq, Eq, Hash)]
enum Target<'d> {
    /// A rule's selector, whether it turns on, and the terms of its mask that limit what it covers.
    Rule(&'d Selector, bool, Option<&'d [Term]>),
    File(&'d Path),
    Trigger(&'d str),
}

/// Adds a later spec to `list`, and drops what it overrides at any site there could be.
fn append(list: &mut Vec<Directive>, mut later: Vec<Directive>) {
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

    let (mut decided, mut verdicts, mut spec_may_narrow) = (HashSet::new(), Vec::new(), false);
    for directive in list.iter().rev() {
        let matters = match directive {
            // Unlike the others, `-name=mask` covers only the bits that it names.
            Directive::Rule(Rule { selector, on: false, mask, .. }) => {
                decided.insert(Target::Rule(selector, false, mask.as_deref()))
            }
            // A mask by names covers only the subsystems that have one of them.
            Directive::Rule(rule) if rule.has_mask_by_names() => {
                let target = |terms| Target::Rule(&rule.selector, true, terms);
                let mut has_new_name = false;
                for name in rule.mask_names() {
                    has_new_name |= decided.insert(target(Some(slice::from_ref(name))));
                }
                has_new_name && !decided.contains(&target(None))
            }
            Directive::Rule(rule) => decided.insert(Target::Rule(&rule.selector, true, None)),
            Directive::Include(file) => decided.insert(Target::File(&file.files[0].path)),
            Directive::Trigger(trigger) => decided.insert(Target::Trigger(&trigger.text)),
            Directive::Narrow(_) | Directive::DropTriggers => true,
            Directive::NewSpec => std::mem::take(&mut spec_may_narrow),
        };
        spec_may_narrow |= matters && directive.may_narrow();
        verdicts.push(matters);
    }
    keep(list, verdicts);
}

fn drop_overridden(list: &mut Vec<Directive>, index: &SiteIndex) {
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
}

fn keep(list: &mut Vec<Directive>, mut newest_first: Vec<bool>) {
    list.retain(|_| newest_first.pop().unwrap_or(true));
}
