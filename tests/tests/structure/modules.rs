//! Reading a crate's modules: what each defines, binds with `use`, and mentions.

use proc_macro2::{Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use syn::visit::Visit;
use syn::{Item, UseTree};

/// The segments of a path.
pub type Names = Vec<String>;

/// The modules of a crate, by their paths from its root.
pub type Modules = BTreeMap<Names, Vec<Module>>;

/// One declaration of a module. Under different `cfg`s, a module can have several.
#[derive(Default)]
pub struct Module {
    pub file: PathBuf,
    pub defined: Vec<String>,
    /// The name and the path of each `use`. A glob's name is `*`.
    pub bound: Vec<(String, Names)>,
    /// The paths in its code and in its private `use`s.
    pub mentioned: Vec<Names>,
}

/// Reads the crate that has this root file. Modules of unit tests are left out.
pub fn read(root: &Path) -> Modules {
    let mut modules = Modules::new();
    add(&mut modules, Names::new(), root, root.parent().unwrap(), &items_of(root));
    modules
}

fn items_of(file: &Path) -> Vec<Item> {
    let source = fs::read_to_string(file).unwrap_or_else(|cause| panic!("{file:?}: {cause}"));
    syn::parse_file(&source).unwrap().items
}

/// `folder` holds the files of the module's children.
fn add(modules: &mut Modules, path: Names, file: &Path, folder: &Path, items: &[Item]) {
    let mut module = Module { file: file.into(), ..Module::default() };
    for item in items {
        match item {
            Item::Mod(child) => add_child(modules, &path, file, folder, child),
            Item::Use(item) => module.visit_item_use(item),
            _ => {
                module.defined.extend(name_of(item).map(ToString::to_string));
                module.visit_item(item);
                add_paths(item.to_token_stream(), &mut module.mentioned);
            }
        }
    }
    modules.entry(path).or_default().push(module);
}

fn add_child(
    modules: &mut Modules,
    parent: &Names,
    file: &Path,
    folder: &Path,
    child: &syn::ItemMod,
) {
    let attributes: Vec<_> =
        child.attrs.iter().map(|it| it.meta.to_token_stream().to_string()).collect();
    if attributes.iter().any(|it| it == "cfg (test)") {
        return;
    }
    let name = child.ident.to_string();
    let (path, inner) = ([&parent[..], &[name]].concat(), folder.join(child.ident.to_string()));
    if let Some((_, items)) = &child.content {
        return add(modules, path, file, &inner, items);
    }
    let given = attributes.iter().filter_map(|it| it.split_once("path = \"")?.1.split('"').next());
    let usual =
        [inner.with_extension("rs"), inner.join("mod.rs")].into_iter().filter(|it| it.exists());
    let sources: Vec<_> = given.map(|it| file.with_file_name(it)).chain(usual).collect();
    assert!(!sources.is_empty(), "{file:?}: found no file for {path:?}");
    for source in sources {
        let inner = if source.ends_with("mod.rs") { source.parent().unwrap() } else { &inner };
        add(modules, path.clone(), &source, inner, &items_of(&source));
    }
}

fn name_of(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(item) => Some(&item.ident),
        Item::Enum(item) => Some(&item.ident),
        Item::Fn(item) => Some(&item.sig.ident),
        Item::Macro(item) => item.ident.as_ref(),
        Item::Static(item) => Some(&item.ident),
        Item::Struct(item) => Some(&item.ident),
        Item::Trait(item) => Some(&item.ident),
        Item::Type(item) => Some(&item.ident),
        Item::Union(item) => Some(&item.ident),
        _ => None,
    }
}

/// A `use` inside a function counts as one of its module.
impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        let bound = bindings(&item.tree, &[]);
        if matches!(item.vis, syn::Visibility::Inherited) {
            self.mentioned.extend(bound.iter().map(|(_, path)| path.clone()));
        }
        self.bound.extend(bound);
    }
}

fn bindings(tree: &UseTree, prefix: &[String]) -> Vec<(String, Names)> {
    let longer = |last: &syn::Ident| match last == "self" && !prefix.is_empty() {
        true => prefix.to_vec(),
        false => [prefix, &[last.to_string()]].concat(),
    };
    match tree {
        UseTree::Path(it) => bindings(&it.tree, &longer(&it.ident)),
        UseTree::Name(it) => vec![(longer(&it.ident).pop().unwrap(), longer(&it.ident))],
        UseTree::Rename(it) => vec![(it.rename.to_string(), longer(&it.ident))],
        UseTree::Glob(_) => vec![("*".into(), prefix.to_vec())],
        UseTree::Group(it) => it.items.iter().flat_map(|tree| bindings(tree, prefix)).collect(),
    }
}

/// Collects paths from tokens, since a syntax tree does not show those in the calls of macros.
fn add_paths(tokens: TokenStream, paths: &mut Vec<Names>) {
    let mut words = Vec::<String>::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                add_paths(group.stream(), paths);
                words.push("()".into());
            }
            TokenTree::Punct(punct) if words.last().is_some_and(|last| last == JOINT_COLON) => {
                *words.last_mut().unwrap() = format!(":{punct}");
            }
            TokenTree::Punct(punct)
                if punct.as_char() == ':' && punct.spacing() == Spacing::Joint =>
            {
                words.push(JOINT_COLON.into());
            }
            other => words.push(other.to_string()),
        }
    }
    let word = |at: usize| words.get(at).map_or("", String::as_str);
    let is_name = |at| word(at).starts_with(|first: char| first.is_alphabetic() || first == '_');
    for start in (0..words.len()).filter(|at| is_name(*at)) {
        // Fields, methods, the later segments of a path and the variables of macros start none.
        let before = word(start.wrapping_sub(1));
        if ["::", ".", "$", "#", "'", "fn"].contains(&before) || word(start + 1) == ":" {
            continue;
        }
        let continues = |at: &usize| *at == start || (word(at - 1) == "::" && is_name(*at));
        paths.push((start..).step_by(2).take_while(continues).map(|at| word(at).into()).collect());
    }
}

/// Stands for the first half of `::` until the second is read.
const JOINT_COLON: &str = ":…";
