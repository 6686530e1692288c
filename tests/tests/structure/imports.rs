//! Resolving the paths that a crate's files mention to the files that define them.
//!
//! Types are not known here, so a method counts as defined where its type is.

use crate::modules::{self, Modules, Names};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// For a file and another that it takes something from, the name of one such thing.
pub type Imports = BTreeMap<(PathBuf, PathBuf), String>;

/// The imports within the crate that has this root file.
pub fn of(root: &Path) -> Imports {
    let (modules, mut imports) = (modules::read(root), Imports::new());
    for (place, declarations) in &modules {
        for module in declarations {
            for path in &module.mentioned {
                let targets = resolve(&modules, place, path, &mut Vec::new()).into_iter();
                let items: Vec<_> = targets.filter_map(Target::into_item).collect();
                // Files that `cfg` chooses between define the same names, and each uses its own.
                if items.iter().all(|(file, _)| *file != module.file) {
                    imports.extend(
                        items.into_iter().map(|(file, name)| ((module.file.clone(), file), name)),
                    );
                }
            }
        }
    }
    imports
}

enum Target {
    Module(Names),
    Item { file: PathBuf, name: String },
}

impl Target {
    fn into_item(self) -> Option<(PathBuf, String)> {
        match self {
            Self::Module(_) => None,
            Self::Item { file, name } => Some((file, name)),
        }
    }
}

/// The look-ups that are under way. Globs, and `use a::a`, lead back to them.
type Pending = Vec<(Names, String)>;

/// All that `path` may mean in the module `place`. It is nothing for a path into another crate.
fn resolve(
    modules: &Modules,
    place: &Names,
    path: &[String],
    pending: &mut Pending,
) -> Vec<Target> {
    let Some((first, rest)) = path.split_first() else {
        return vec![Target::Module(place.clone())];
    };
    let targets = match first.as_str() {
        "crate" => vec![Target::Module(Names::new())],
        "self" => vec![Target::Module(place.clone())],
        "super" => vec![Target::Module(place[..place.len().saturating_sub(1)].to_vec())],
        name => look_up(modules, place, name, pending),
    };
    // A path that goes on past a name which a module and a function share means the module.
    let is_module = !rest.is_empty() && targets.iter().any(|it| matches!(it, Target::Module(_)));
    let follow = |target| match target {
        Target::Module(inner) => resolve(modules, &inner, rest, pending),
        Target::Item { .. } if is_module => Vec::new(),
        Target::Item { file, .. } => vec![Target::Item { file, name: first.clone() }],
    };
    targets.into_iter().flat_map(follow).collect()
}

fn look_up(modules: &Modules, place: &Names, name: &str, pending: &mut Pending) -> Vec<Target> {
    let (child, key) = ([&place[..], &[name.into()]].concat(), (place.clone(), name.to_owned()));
    let mut found = Vec::from_iter(modules.contains_key(&child).then_some(Target::Module(child)));
    if pending.contains(&key) {
        return found;
    }
    pending.push(key);
    for module in &modules[place] {
        if module.defined.iter().any(|it| it == name) {
            found.push(Target::Item { file: module.file.clone(), name: name.into() });
        }
        for (_, path) in module.bound.iter().filter(|(bound, _)| bound == name) {
            found.extend(resolve(modules, place, path, pending));
        }
    }
    if found.is_empty() {
        for (_, path) in modules[place].iter().flat_map(|it| &it.bound).filter(|it| it.0 == "*") {
            found.extend(resolve(modules, place, &[&path[..], &[name.into()]].concat(), pending));
        }
    }
    pending.pop();
    found
}
