//! Turns descriptions into the `&'static` sites and schemas that a `Record` refers to.
//!
//! Nothing here is ever freed. So equal entries are made once, and the total has a limit.

mod arena;
mod sites;
mod types;

use crate::metadata::description::{self as json, Description, TypeRef};
pub(crate) use arena::Refusal;
use arena::{Arena, Pool};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use tracegate_core::site::{Metadata, Site, Subsystem};
use tracegate_ctf::Class;
use types::Schema;

/// What one trace has described so far.
#[derive(Clone, Default)]
pub(crate) struct Tables {
    /// For each of the trace's own positions, the interner's.
    types: Vec<usize>,
    subsystem_positions: Vec<usize>,
    declarations: Vec<usize>,
    site_positions: Vec<usize>,
    pub subsystems: Vec<&'static Subsystem>,
    pub sites: Vec<&'static Site>,
    pub events: Vec<&'static Metadata>,
    pub classes: Vec<&'static Class>,
    pub lists_all_sites: bool,
    pub collects: bool,
}

#[derive(Default)]
pub(crate) struct Interner {
    arena: Arena,
    types: Pool<json::Type, Schema>,
    subsystems: Pool<json::Subsystem, &'static Subsystem>,
    declarations: Pool<json::Declaration, &'static Metadata>,
    sites: Pool<json::Site, &'static Site>,
    classes: Pool<json::Class, &'static Class>,
    /// The classes of version 1, by their address and the code that their records turned out to have.
    coded: Pool<(usize, String), &'static Class>,
    /// The tables after each trace's first description, which all the ranks of a job share.
    programs: HashMap<String, Tables>,
}

pub(crate) fn lock() -> MutexGuard<'static, Interner> {
    static INTERNER: LazyLock<Mutex<Interner>> = LazyLock::new(Mutex::default);
    INTERNER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a position in one of the trace's own tables into the position in the interner's.
fn link(position: &mut usize, table: &[usize]) -> Result<(), Refusal> {
    *position = *table.get(*position).ok_or("an entry refers to one that is not described")?;
    Ok(())
}

impl Tables {
    fn link_type(&self, ty: &mut TypeRef) -> Result<(), Refusal> {
        match ty {
            TypeRef::Position(position) => link(position, &self.types),
            TypeRef::Name(_) => Ok(()),
        }
    }
}

impl Interner {
    /// Returns the tables of a trace whose first description is `text`.
    pub fn program(&mut self, text: &str) -> Result<Tables, Refusal> {
        if let Some(tables) = self.programs.get(text) {
            return Ok(tables.clone());
        }
        let mut tables = Tables::default();
        self.add_json(text, &mut tables)?;
        self.arena.charge(text.len())?;
        self.programs.insert(text.into(), tables.clone());
        Ok(tables)
    }

    pub fn add_json(&mut self, text: &str, tables: &mut Tables) -> Result<(), Refusal> {
        self.add(serde_json::from_str(text).map_err(|cause| cause.to_string())?, tables)
    }

    /// Adds the entries of a description to `tables`.
    pub fn add(&mut self, description: Description, tables: &mut Tables) -> Result<(), Refusal> {
        tables.lists_all_sites |= description.lists_all_sites;
        tables.collects |= description.collects;
        for entry in description.types {
            self.add_type(entry, tables)?;
        }
        for entry in description.subsystems {
            self.add_subsystem(entry, tables)?;
        }
        for entry in description.declarations {
            self.add_declaration(entry, tables)?;
        }
        for mut position in description.events {
            link(&mut position, &tables.declarations)?;
            tables.events.push(self.declarations[position]);
        }
        for entry in description.sites {
            self.add_site(entry, tables)?;
        }
        for entry in description.classes {
            self.add_class(entry, tables)?;
        }
        Ok(())
    }

    fn add_type(&mut self, mut entry: json::Type, tables: &mut Tables) -> Result<(), Refusal> {
        for reference in types::references(&mut entry) {
            tables.link_type(reference)?;
        }
        let position = self
            .types
            .intern(entry, |entry, earlier| types::make(entry, earlier, &mut self.arena))?;
        tables.types.push(position);
        Ok(())
    }

    fn add_subsystem(
        &mut self,
        entry: json::Subsystem,
        tables: &mut Tables,
    ) -> Result<(), Refusal> {
        let position =
            self.subsystems.intern(entry, |entry, _| sites::subsystem(entry, &mut self.arena))?;
        tables.subsystem_positions.push(position);
        tables.subsystems.push(self.subsystems[position]);
        Ok(())
    }

    fn add_declaration(
        &mut self,
        mut entry: json::Declaration,
        tables: &mut Tables,
    ) -> Result<(), Refusal> {
        if let Some(position) = &mut entry.subsystem {
            link(position, &tables.subsystem_positions)?;
        }
        tables.link_type(&mut entry.ty)?;
        let position = self.declarations.intern(entry, |entry, _| {
            let fields = types::find(&entry.ty, &self.types)?.ty;
            let subsystem = entry.subsystem.map(|position| self.subsystems[position]);
            sites::declaration(entry, subsystem, fields, &mut self.arena)
        })?;
        tables.declarations.push(position);
        Ok(())
    }

    fn add_site(&mut self, mut entry: json::Site, tables: &mut Tables) -> Result<(), Refusal> {
        if let Some(position) = &mut entry.declaration {
            link(position, &tables.declarations)?;
        }
        let position = self.sites.intern(entry, |entry, _| {
            let declaration = entry.declaration.map(|position| self.declarations[position]);
            sites::site(entry, declaration, &mut self.arena)
        })?;
        tables.site_positions.push(position);
        tables.sites.push(self.sites[position]);
        Ok(())
    }

    fn add_class(&mut self, mut entry: json::Class, tables: &mut Tables) -> Result<(), Refusal> {
        // Processes number the same class differently, so its id is not part of the entry.
        if std::mem::take(&mut entry.id) != tables.classes.len() {
            return Err("the classes are not numbered in order".into());
        }
        link(&mut entry.site, &tables.site_positions)?;
        tables.link_type(&mut entry.ty)?;
        let position = self.classes.intern(entry, |entry, _| {
            let schema = types::find(&entry.ty, &self.types)?.ty;
            sites::class(entry, self.sites[entry.site], schema, &mut self.arena)
        })?;
        tables.classes.push(self.classes[position]);
        Ok(())
    }

    /// The class with its code, which version 1 stores only in the records.
    pub fn with_code(
        &mut self,
        class: &'static Class,
        code: &str,
    ) -> Result<&'static Class, Refusal> {
        let key = (std::ptr::from_ref(class).addr(), code.to_owned());
        let position = self.coded.intern(key, |_, _| {
            let code = Some(self.arena.text(code)?);
            self.arena.keep(Class { code, ..*class })
        })?;
        Ok(self.coded[position])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(function: &str) -> String {
        format!(
            r#"{{"sites":[{{"kind":"event","location":["a.rs",1,"a"],"function":"{function}"}}]}}"#
        )
    }

    #[test]
    fn equal_entries_are_made_once_and_new_ones_are_refused_at_the_limit() {
        let mut interner = Interner::default();
        let mut tables = Tables::default();
        let long = "f".repeat(arena::LIMIT / 5);
        for _ in 0..8 {
            assert!(interner.add_json(&site(&long), &mut tables).is_ok());
        }
        assert!(tables.sites.iter().all(|site| std::ptr::eq(*site, tables.sites[0])));
        let mut new =
            (0..5).map(|at| interner.add_json(&site(&format!("{long}{at}")), &mut tables));
        assert!(new.any(|added| matches!(added, Err(Refusal::TooLarge))));
        assert!(interner.add_json(&site(&long), &mut tables).is_ok());
    }
}
