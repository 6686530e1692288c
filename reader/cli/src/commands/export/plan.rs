//! Which tables a trace gets, and which columns each has.

use super::column_type::{ColumnType, Scalar};
use super::fields;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeMap;
use std::ptr;
use tracegate_core::record::{Kind, Record};
use tracegate_core::value::Type;
use tracegate_reader::Trace;

/// What a table's rows are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rows {
    Events,
    Spans,
    Messages,
}

/// The columns of every table, then those that spans and messages add. `writer` fills them in this order.
const COMMON: [&str; 9] =
    ["time", "time_ns", "cycle", "unit", "thread", "rank", "pid", "tid", "span"];
const OF_SPANS: [&str; 5] = ["parent", "elapsed_ns", "end_cycle", "outcome", "code"];
const OF_MESSAGES: [&str; 8] =
    ["kind", "subsystem", "category", "severity", "message", "code", "file", "line"];

/// All that decides which columns a record fills. The addresses are of what the reader interns.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Class {
    site: usize,
    category: usize,
    schema: usize,
    kind: Kind,
}

impl Class {
    pub fn of(record: &Record<'_>) -> Self {
        Self {
            site: ptr::from_ref(record.site).addr(),
            category: record.category.map_or(0, |category| ptr::from_ref(category).addr()),
            schema: ptr::from_ref(record.schema).addr(),
            kind: record.kind,
        }
    }
}

pub struct Plan {
    pub tables: Vec<TablePlan>,
    pub classes: HashMap<Class, Placement>,
}

pub struct TablePlan {
    pub folder: String,
    pub rows: Rows,
    pub columns: Vec<(String, ColumnType)>,
}

/// Where the records of a class go: a table, and a column for each value that `fields::visit` finds.
pub struct Placement {
    pub table: usize,
    pub columns: Vec<usize>,
}

/// Collects the classes of a trace's records, and the range of their numbers.
#[derive(Default)]
pub struct Survey {
    seen: HashSet<Class>,
    /// The first record of each class, by its table.
    tables: BTreeMap<(String, Rows), Vec<Record<'static>>>,
    cycles: Extremes,
    units: Extremes,
    ranks: Extremes,
}

/// The least and the greatest of some numbers and zero.
#[derive(Default)]
struct Extremes {
    least: i128,
    greatest: i128,
}

impl Extremes {
    fn add(&mut self, number: Option<i128>) {
        let number = number.unwrap_or(0);
        self.least = self.least.min(number);
        self.greatest = self.greatest.max(number);
    }

    /// The type of a column that holds all the numbers.
    fn scalar(&self) -> Scalar {
        match self.greatest > i64::MAX.into() {
            false => Scalar::I64,
            true if self.least == 0 => Scalar::U64,
            true => Scalar::Text,
        }
    }
}

impl Survey {
    pub fn add(&mut self, record: &Record<'_>, trace: &Trace) {
        self.cycles.add(record.cycle());
        self.units.add(record.unit());
        self.ranks.add(record.rank().map(i128::from));
        if self.seen.insert(Class::of(record)) {
            let examples = self.tables.entry(table_of(record, trace)).or_default();
            examples.push(record.clone().into_owned());
        }
    }

    pub fn into_plan(self) -> Plan {
        let mut plan = Plan { tables: Vec::new(), classes: HashMap::default() };
        let own_column = |name: &&str| {
            let scalar = match *name {
                "time" => Scalar::Time,
                "cycle" | "end_cycle" => self.cycles.scalar(),
                "unit" => self.units.scalar(),
                "rank" => self.ranks.scalar(),
                "span" | "parent" | "elapsed_ns" => Scalar::U64,
                "time_ns" | "pid" | "tid" | "line" => Scalar::I64,
                _ => Scalar::Text,
            };
            (name.to_string(), scalar.into())
        };
        // Some file systems do not tell names apart by case.
        let mut folders = HashSet::default();
        for ((mut folder, rows), mut examples) in self.tables {
            while !folders.insert(folder.to_lowercase()) {
                folder.push('_');
            }
            let added: &[&str] = match rows {
                Rows::Events => &[],
                Rows::Spans => &OF_SPANS,
                Rows::Messages => &OF_MESSAGES,
            };
            let columns = COMMON.iter().chain(added).map(own_column).collect();
            examples
                .sort_by_key(|record| (record.kind == Kind::Exit, record.field("err").is_some()));
            plan.add_table(TablePlan { folder, rows, columns }, &examples);
        }
        plan
    }
}

impl Plan {
    /// Adds a table, with a column for each field of any of `examples`.
    fn add_table(&mut self, mut table: TablePlan, examples: &[Record<'_>]) {
        let first_field = table.columns.len();
        let mut positions = HashMap::default();
        for record in examples {
            let fields = match record.schema {
                _ if table.rows == Rows::Messages => Vec::new(),
                group @ Type::Group(..) => fields::describe(group, ""),
                // A record that was cut has text in place of its fields.
                text => fields::describe(text, "message"),
            };
            let mut columns = Vec::new();
            for (name, ty) in fields {
                // A damaged trace may give two fields one name, and each needs a column.
                let ty = ColumnType::of(ty);
                let mut key = (record.kind, name, 0);
                while positions.get(&key).is_some_and(|position| columns.contains(position)) {
                    key.2 += 1;
                }
                let position = *positions.entry(key).or_insert_with_key(|(_, name, _)| {
                    table.columns.push((name.clone(), ty));
                    table.columns.len() - 1
                });
                table.columns[position].1 = table.columns[position].1.union(ty);
                columns.push(position);
            }
            self.classes.insert(Class::of(record), Placement { table: self.tables.len(), columns });
        }
        // A span may fail only in a process that is exported by itself, and all files need the same columns.
        if table.rows == Rows::Spans && !positions.contains_key(&(Kind::Exit, "err".into(), 0)) {
            table.columns.push(("err".into(), Scalar::Text.into()));
        }
        rename_clashes(&mut table.columns, first_field);
        self.tables.push(table);
    }
}

/// Adds `_` to each field whose name an earlier column has, until no other column has it. SQL does not tell
/// names apart by case.
fn rename_clashes(columns: &mut [(String, ColumnType)], first_field: usize) {
    let names = |columns: &[(String, _)]| {
        HashSet::from_iter(columns.iter().map(|(name, _)| name.to_lowercase()))
    };
    let mut taken = names(columns);
    let mut earlier = names(&columns[..first_field]);
    for (name, _) in &mut columns[first_field..] {
        if !earlier.insert(name.to_lowercase()) {
            while !taken.insert(name.to_lowercase()) {
                name.push('_');
            }
        }
    }
}

fn table_of(record: &Record<'_>, trace: &Trace) -> (String, Rows) {
    let mut steps = vec![record.subsystem()];
    if record.is_of_a_span() && trace.has_namesake(record) {
        steps.extend(
            record.site.location.module.split("::").skip_while(|step| *step == record.subsystem()),
        );
    }
    steps.push(record.name().unwrap_or_else(|| record.function()));
    let name = Vec::from_iter(steps.into_iter().map(file_name)).join(".");
    match record.kind {
        Kind::Event => (name, Rows::Events),
        Kind::Enter | Kind::Exit => (name + ".spans", Rows::Spans),
        _ => ("messages".into(), Rows::Messages),
    }
}

/// Makes a stored name safe as part of a file's, so that no trace decides where the tool writes.
pub fn file_name(name: &str) -> String {
    let safe =
        name.replace(|letter: char| !letter.is_alphanumeric() && !"-+".contains(letter), "_");
    if safe.is_empty() { "unnamed".into() } else { safe }
}
