//! The names in a histogram's options `by`, `value` and `key`.

use crate::Fault;
use crate::names::{Attribute, field_named, suggest_name, without_options};
use tracegate_core::value::Type;

/// The most names in `by` or `key`.
const MOST_NAMES: usize = 16;

/// A name that means a site's field, or else an [`Attribute`].
#[derive(Clone, PartialEq)]
pub struct Column {
    pub name: String,
    pub attribute: Option<Attribute>,
}

impl Column {
    /// Finds the field in `schema` and returns its type. `step` is called with each group on the
    /// way, which may be optional, and the position of the next field in it.
    pub fn find(
        &self,
        schema: &'static Type,
        mut step: impl FnMut(&'static Type, usize),
    ) -> Option<&'static Type> {
        self.name.split('.').try_fold(schema, |group, typed| {
            if matches!(group, Type::Generic) {
                return Some(group);
            }
            let fields = without_options(group).fields();
            let field = field_named(fields, typed)?;
            step(group, fields.iter().position(|other| other.name == field.name)?);
            Some(field.ty).filter(|ty| !matches!(ty, Type::Absent))
        })
    }

    pub fn is_field_of(&self, schema: &'static Type) -> bool {
        self.find(schema, |_, _| {}).is_some()
    }
}

/// The sites whose fields a name can mean.
pub(super) struct Scope {
    /// The fields that a name must be among. It is empty if more sites may appear.
    pub known: Vec<&'static Type>,
    /// The fields of the sites whose records the histogram gets.
    pub selected: Vec<&'static Type>,
    /// What an error calls the sites.
    pub sites: &'static str,
    pub is_for_pairs: bool,
    pub is_for_stored_records: bool,
}

impl Scope {
    /// Parses a list of names.
    pub fn columns<'t>(&self, list: Option<&'t str>) -> Result<Vec<Column>, Fault<'t>> {
        let mut columns: Vec<Column> = Vec::new();
        for name in list.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
            let column = self.column(name)?;
            if columns.contains(&column) {
                return Err(Fault::new(name, "this name is given twice"));
            } else if columns.len() == MOST_NAMES {
                return Err(Fault::new(name, format!("a list has at most {MOST_NAMES} names")));
            }
            columns.push(column);
        }
        Ok(columns)
    }

    fn column<'t>(&self, name: &'t str) -> Result<Column, Fault<'t>> {
        let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
        if !name.split('.').all(|step| !step.is_empty() && step.chars().all(is_in_name)) {
            let message = "expected the name of a field; several stand as in `by=\"unit,op\"`";
            return Err(Fault::new(name, message));
        }
        let mut column = Column { name: name.into(), attribute: None };
        let is_selected_field = self
            .selected
            .iter()
            .any(|schema| !matches!(schema, Type::Generic) && column.is_field_of(schema));
        let is_allowed = |attribute: Attribute| match attribute.is_of_process() {
            true => self.is_for_stored_records && !is_selected_field,
            false => !(attribute.is_of_end() && is_selected_field),
        };
        column.attribute = Attribute::named(name).filter(|attribute| is_allowed(*attribute));
        if self.is_for_pairs && column.attribute.is_some_and(Attribute::is_of_end) {
            let message =
                "this belongs to a span's end, and `from` and `to` pair a span at its start";
            return Err(Fault::new(name, message));
        }
        let is_field = self.known.iter().any(|schema| column.is_field_of(schema));
        if is_field || column.attribute.is_some() || self.known.is_empty() {
            return Ok(column);
        }
        let fault = Fault::new(name, format!("{} has this field", self.sites));
        Err(suggest_name(fault, &self.known, &is_allowed))
    }

    pub fn numeric_column<'t>(&self, name: &'t str) -> Result<Column, Fault<'t>> {
        use Attribute::{Cycle, Elapsed, ElapsedNs, Rank, Unit};
        use Type::{Bool, Duration, F32, F64, Generic, Int, Pointer};
        let Ok([column]) = <[Column; 1]>::try_from(self.columns(Some(name))?) else {
            let message = "`value` takes one field; add another `hist` for the next";
            return Err(Fault::new(name, message));
        };
        let types = self.known.iter().filter_map(|schema| column.find(schema, |_, _| {}));
        let mut types = types.map(|ty| without_options(without_options(ty).held()));
        let is_number =
            |ty: &Type| matches!(ty, Int(_) | F32 | F64 | Duration | Pointer | Bool | Generic);
        let is_numeric_attribute =
            matches!(column.attribute, Some(Unit | Cycle | Rank | Elapsed | ElapsedNs));
        if self.known.is_empty() || is_numeric_attribute || types.any(is_number) {
            return Ok(column);
        }
        let message = format!("this is not a number; to count its values, write `by={name}`");
        Err(Fault::new(name, message))
    }
}
