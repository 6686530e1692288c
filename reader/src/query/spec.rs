//! Reads a spec, and checks it against what a trace has stored.

use crate::discovery::sites::Sites;
use crate::error::Error;
use tracegate_core::text::names::same;
use tracegate_spec::Selector::{Bare, File, Member, Module};
use tracegate_spec::{Actions, Directive, Loader, Rule, SpecError, SpecSource};

/// Returns the spec's directives and its warnings.
pub(crate) fn load(spec: &str, sites: &Sites) -> Result<(Vec<Directive>, Vec<SpecError>), Error> {
    let mut index = sites.index();
    if sites.has_version1 {
        let is_complete = std::mem::replace(&mut index.is_complete, false);
        check_version1(&Loader::with_actions(&index, Actions::Switches).load(spec))?;
        index.is_complete = is_complete;
    }
    let mut loader = Loader::with_actions(&index, Actions::Switches);
    let directives = loader.load(spec);
    match loader.strictly(SpecSource::Call) {
        Ok(mut warnings) => {
            if sites.has_version1 && names_a_category(&directives, sites) {
                warnings.push(SpecError::new(NO_CATEGORIES));
            }
            Ok((directives, warnings))
        }
        Err(error) if sites.has_version1 => Err(Error::new(format!("{error}\n{ONLY_WHAT_RAN}"))),
        Err(error) => Err(error.into()),
    }
}

const NO_CATEGORIES: &str =
    "format version 1 has no categories for events and spans, so a category selects only messages";
const ONLY_WHAT_RAN: &str = "a trace of format version 1 knows only the sites that ran, and no \
    aliases, masks or categories of events and spans";

/// The rules of a spec, with those of its files.
fn rules(directives: &[Directive]) -> Vec<&Rule> {
    let of_each = directives.iter().map(|directive| match directive {
        Directive::Rule(rule) => vec![rule],
        Directive::Include(file) => rules(&file.directives),
        _ => Vec::new(),
    });
    of_each.flatten().collect()
}

/// Refuses the selectors that need what version 1 did not store.
fn check_version1(directives: &[Directive]) -> Result<(), Error> {
    for rule in rules(directives) {
        let lacking = match rule.selector {
            File { .. } => "the files and lines of sites",
            Module(_) => "the modules of sites",
            _ if rule.mask.is_some() => "masks or the categories of events",
            _ => continue,
        };
        return Err(Error::new(format!(
            "this trace has format version 1, which does not store {lacking}; select by subsystem or by name"
        )));
    }
    Ok(())
}

/// Whether some rule names a category, and not a whole subsystem.
fn names_a_category(directives: &[Directive], sites: &Sites) -> bool {
    rules(directives).into_iter().any(|rule| match &rule.selector {
        Bare(name) | Member { name, .. } => {
            let mut categories = sites.subjects().flat_map(|subject| subject.metadata.categories());
            categories.any(|category| category.answers_to(name, same))
        }
        _ => false,
    })
}
