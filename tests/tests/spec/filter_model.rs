//! The evaluator of filters, against a model that is too simple to be wrong.

use crate::support::{capture, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use std::sync::Mutex;
use tracegate::{Categories, Record, Sink, emit, trace_event};

#[derive(Categories)]
enum Model {
    Probes,
}

#[trace_event(Model::Probes, "{index}")]
struct Probe {
    index: usize,
    small: i8,
    signed: i64,
    unsigned: u64,
}

const NAMES: [(&str, i128, i128); 5] = [
    ("small", i8::MIN as i128, i8::MAX as i128),
    ("signed", i64::MIN as i128, i64::MAX as i128),
    ("unsigned", 0, u64::MAX as i128),
    ("unit", i64::MIN as i128, u64::MAX as i128),
    ("cycle", i64::MIN as i128, u64::MAX as i128),
];

/// A value for each of `NAMES`. The last two may be absent.
type Values = [Option<i128>; 5];

#[derive(Clone, Debug)]
enum Filter {
    Compare(usize, &'static str, i128),
    Range(usize, i128, bool, i128),
    /// Steps of arithmetic, and then a comparison.
    Computed(usize, Vec<(&'static str, i128)>, &'static str, i128),
    Choice(usize, [i128; 2]),
    Has(usize),
    Not(Box<Self>),
    And(Box<Self>, Box<Self>),
    Or(Box<Self>, Box<Self>),
}

impl Filter {
    fn truth(&self, values: &Values) -> Option<bool> {
        match *self {
            Self::Compare(name, operator, constant) => values[name].map(|value| match operator {
                "==" => value == constant,
                "!=" => value != constant,
                "<" => value < constant,
                "<=" => value <= constant,
                ">" => value > constant,
                ">=" => value >= constant,
                _ => value & constant != 0,
            }),
            Self::Range(name, low, true, high) => values[name].map(|it| (low..=high).contains(&it)),
            Self::Range(name, low, false, high) => values[name].map(|it| (low..high).contains(&it)),
            Self::Computed(name, ref steps, operator, constant) => {
                let apply = |value: i128, &(step, by): &(&str, i128)| match step {
                    "%" => value % by,
                    ">>" => value >> by,
                    _ => value & by,
                };
                let computed = values.map(|value| Some(steps.iter().fold(value?, apply)));
                Self::Compare(name, operator, constant).truth(&computed)
            }
            Self::Choice(name, choices) => values[name].map(|it| choices.contains(&it)),
            Self::Has(name) => Some(values[name].is_some()),
            Self::Not(ref inner) => inner.truth(values).map(|truth| !truth),
            Self::And(ref left, ref right) => match (left.truth(values), right.truth(values)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (left, right) => left.and(right),
            },
            Self::Or(ref left, ref right) => match (left.truth(values), right.truth(values)) {
                (Some(true), _) | (_, Some(true)) => Some(true),
                (left, right) => left.and(right),
            },
        }
    }

    /// With only the parentheses that precedence needs; if `terse`, in hex and without spaces.
    fn text(&self, terse: bool) -> String {
        let space = if terse { "" } else { " " };
        let number = |value: i128| match value {
            _ if !terse => value.to_string(),
            ..0 => format!("-{:#x}", -value),
            _ => format!("{value:#x}"),
        };
        let operand = |filter: &Self, is_wrapped| match filter.text(terse) {
            text if is_wrapped => format!("({text})"),
            text => text,
        };
        match self {
            Self::Compare(name, operator, constant) => {
                [NAMES[*name].0, operator, &number(*constant)].join(space)
            }
            Self::Range(name, low, closed, high) => {
                let dots = if *closed { "..=" } else { ".." };
                format!("{} in {}{dots}{}", NAMES[*name].0, number(*low), number(*high))
            }
            Self::Computed(name, steps, operator, constant) => {
                let wrap = |inner: String, &(step, by): &(&str, i128)| {
                    format!("({})", [&inner, step, &number(by)].join(space))
                };
                let value = steps.iter().fold(NAMES[*name].0.to_string(), wrap);
                [&value, *operator, &number(*constant)].join(space)
            }
            Self::Choice(name, choices) => {
                format!("{} in {}", NAMES[*name].0, choices.map(number).join("|"))
            }
            Self::Has(name) => format!("has({})", NAMES[*name].0),
            Self::Not(inner) => format!("!{}", operand(inner, true)),
            Self::And(left, right) => [left, right]
                .map(|side| operand(side, matches!(**side, Self::Or(..))))
                .join(&format!("{space}&&{space}")),
            Self::Or(left, right) => [&left.text(terse), "||", &right.text(terse)].join(space),
        }
    }
}

fn edge(name: usize) -> impl Strategy<Value = i128> {
    let (_, least, most) = NAMES[name];
    let corners = [0, 3, -128, 128, 1 << 32, 1 << 53, -(1 << 63), 1 << 63, 1 << 64];
    let near = corners.into_iter().flat_map(|corner: i128| corner - 2..=corner + 1);
    select(near.filter(|value| (least..=most).contains(value)).collect::<Vec<_>>())
}

fn filter() -> impl Strategy<Value = Filter> {
    // `unit` and `cycle` come up twice as often, for they have a fast path.
    let test = select(&[0, 1, 2, 3, 3, 4, 4][..]).prop_flat_map(|name| {
        let operator = select(&["==", "!=", "<", "<=", ">", ">=", "&"][..]);
        let step = prop_oneof![
            select(&[1, 2, 3, 128, 1 << 63, 1 << 64, i128::MAX][..]).prop_map(|by| ("%", by)),
            select(&[0, 1, 7, 8, 32, 63, 64, 127][..]).prop_map(|by| (">>", by)),
            // A mask and a constant must fit the same type, and a unit or a cycle has two.
            edge(name).prop_map(move |it| ("&", if name < 3 { it } else { it & i64::MAX as i128 })),
        ];
        let result = prop_oneof![0..3_i128, edge(name)];
        let computed = (prop::collection::vec(step, 1..4), operator.clone(), result);
        prop_oneof![
            5 => computed.prop_map(move |(steps, op, to)| Filter::Computed(name, steps, op, to)),
            1 => (edge(name), edge(name)).prop_map(move |(a, b)| Filter::Choice(name, [a, b])),
            6 => (operator, edge(name)).prop_map(move |(op, to)| Filter::Compare(name, op, to)),
            2 => (edge(name), any::<bool>(), edge(name))
                .prop_map(move |(low, closed, high)| Filter::Range(name, low, closed, high)),
            1 => Just(Filter::Has(name)),
        ]
    });
    test.prop_recursive(4, 12, 2, |inner| {
        let inner = inner.prop_map(Box::new);
        prop_oneof![
            inner.clone().prop_map(Filter::Not),
            (inner.clone(), inner.clone()).prop_map(|(left, right)| Filter::And(left, right)),
            (inner.clone(), inner).prop_map(|(left, right)| Filter::Or(left, right)),
        ]
    })
}

fn values() -> impl Strategy<Value = Values> {
    let sometimes = |name| proptest::option::weighted(0.8, edge(name));
    (edge(0), edge(1), edge(2), sometimes(3), sometimes(4))
        .prop_map(|(a, b, c, unit, cycle)| [Some(a), Some(b), Some(c), unit, cycle])
}

fn emit_all(records: &[Values]) {
    for (index, values) in records.iter().enumerate() {
        let field = |at: usize| values[at].unwrap();
        let (small, signed, unsigned) = (field(0) as i8, field(1) as i64, field(2) as u64);
        let probe = Probe { index, small, signed, unsigned };
        match (values[3], values[4]) {
            (Some(unit), Some(cycle)) => emit!(unit = unit, cycle = cycle, probe),
            (Some(unit), None) => emit!(unit = unit, probe),
            (None, Some(cycle)) => emit!(cycle = cycle, probe),
            (None, None) => emit!(probe),
        }
    }
}

fn kept_by_model(filter: &Filter, records: &[Values]) -> Vec<String> {
    let kept = (0..records.len()).filter(|at| filter.truth(&records[*at]) != Some(false));
    kept.map(|index| index.to_string()).collect()
}

struct Kept(Mutex<Vec<String>>);

impl Sink for Kept {
    fn record(&self, record: &Record<'_>) {
        self.0.lock().unwrap().push(record.message().into());
    }
}

#[test]
fn a_capture_keeps_what_the_model_keeps() {
    proptest!(seeded(400), |(filter in filter(), terse: bool, records in prop::collection::vec(values(), 24))| {
        let capture = capture(&format!("probe[{}]", filter.text(terse)));
        emit_all(&records);
        prop_assert_eq!(capture.messages(), kept_by_model(&filter, &records));
    });
}

#[test]
fn a_trigger_matches_what_the_model_finds_true() {
    proptest!(seeded(300), |(filter in filter(), records in prop::collection::vec(values(), 24))| {
        // Each record is delivered if the one before it matched.
        let capture = capture(&format!("probe -> off(probe), probe[{}] -> on(probe)", filter.text(false)));
        emit_all(&records);
        let matched = (1..records.len()).filter(|at| filter.truth(&records[at - 1]) == Some(true));
        prop_assert_eq!(capture.messages(), Vec::from_iter(matched.map(|at| at.to_string())));
    });
}

/// The fast path is closed while any thread captures, so this needs a process of its own.
#[test]
fn the_outputs_get_what_the_model_keeps() {
    static KEPT: Kept = Kept(Mutex::new(Vec::new()));
    if let Some(mut alone) = crate::support::rerun_alone() {
        use tracegate_tests::Runner;
        return assert!(alone.succeeds().stdout.contains("1 passed"));
    }
    tracegate::set_output("").unwrap();
    tracegate::add_sink(&KEPT);
    proptest!(seeded(1000), |(filter in filter(), terse: bool, records in prop::collection::vec(values(), 24))| {
        tracegate::configure(&format!("probe[{}]", filter.text(terse))).unwrap();
        emit_all(&records);
        let kept = std::mem::take(&mut *KEPT.0.lock().unwrap());
        prop_assert_eq!(kept, kept_by_model(&filter, &records));

        let filter_text = filter.text(terse);
        tracegate::configure(&format!("none, probe[{filter_text}] -> on(probe)")).unwrap();
        emit_all(&records);
        tracegate::configure("none").unwrap();
        let first = records.iter().position(|values| filter.truth(values) == Some(true));
        let kept = std::mem::take(&mut *KEPT.0.lock().unwrap()).len();
        prop_assert_eq!(kept, first.map_or(0, |at| records.len() - at - 1));
    });
}
