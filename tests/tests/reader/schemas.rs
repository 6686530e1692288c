//! Events of random shapes, through our reader and through babeltrace2.

use crate::random_types::{Values, bare_name, group};
use crate::support::{assert_same_lines, new_site, printed, process_folder, read_whole, store};
use fastrand::Rng;
use std::fs;
use std::sync::LazyLock;
use std::time::Duration;
use tracegate_core::site::Site;
use tracegate_core::value::{Role, Type, Value};
use tracegate_reader::Trace;
use tracegate_tests::babeltrace;

struct Drawn {
    events: Vec<(&'static Site, Vec<u8>)>,
    /// What babeltrace2 must print for the fields of each.
    expected: Vec<String>,
}

static DRAWN: LazyLock<Drawn> = LazyLock::new(|| {
    let (rng, mut events, mut expected) = (&mut Rng::with_seed(1), Vec::new(), Vec::new());
    for _ in 0..600 {
        let site = new_site(group(rng, 3));
        for _ in 0..4 {
            let mut values = Values { rng, bytes: Vec::new() };
            expected.push(values.value(site.metadata().fields, Role::Plain));
            events.push((site, values.bytes));
        }
    }
    Drawn { events, expected }
});

#[test]
fn the_reader_gives_back_every_name_and_value_and_prints_what_was_printed_live() {
    let folder = store(&DRAWN.events, 0);
    let trace = Trace::open(folder.path().join("trace")).unwrap();
    let read = read_whole(trace.query(), |record| {
        (Vec::from_iter(record.fields().map(|(name, _)| name)), record.bytes.to_vec())
    });
    assert_eq!(read.len(), DRAWN.events.len());
    for (read, (site, bytes)) in read.into_iter().zip(&DRAWN.events) {
        let fields = site.metadata().fields.fields().iter();
        let names = fields.filter(|it| !matches!(it.ty, Type::Absent)).map(|it| it.name);
        assert_eq!(read, (names.collect(), bytes.clone()));
    }
    for output in ["text", "jsonl"] {
        let live = fs::read_to_string(folder.path().join(output)).unwrap();
        assert_same_lines(&printed(trace.query(), output), &live);
    }
}

#[test]
fn a_pack_prints_what_was_printed_live() {
    let folder = store(&DRAWN.events, 0);
    let (trace, pack) =
        (Trace::open(folder.path().join("trace")).unwrap(), folder.path().join("pack"));
    assert!(trace.pack(fs::File::create(&pack).unwrap(), &mut |_| ()).unwrap().is_empty());
    for output in ["text", "jsonl"] {
        let live = fs::read_to_string(folder.path().join(output)).unwrap();
        assert_same_lines(&printed(Trace::open(&pack).unwrap().query(), output), &live);
    }
}

#[test]
#[ignore = "needs babeltrace2"]
fn babeltrace2_gives_back_every_value() {
    let folder = store(&DRAWN.events, 0);
    let printed = babeltrace::read(&folder.path().join("trace"));
    assert_eq!(printed.lines().count(), DRAWN.expected.len());
    for (line, expected) in printed.lines().zip(&DRAWN.expected) {
        let fields = line.split_once("thread = \"t\" }").unwrap().1.strip_prefix(", ");
        let words = Vec::from_iter(fields.unwrap_or("{ }").split(' '));
        let plain = words.iter().enumerate().map(|(at, word)| match words.get(at + 1) {
            Some(&"=") if !word.starts_with('[') => bare_name(word),
            _ => word.to_string(),
        });
        assert_eq!(Vec::from_iter(plain).join(" "), *expected, "{line}");
    }
}

/// Trace Compass refuses a trace that has such a number.
#[test]
fn no_declaration_has_a_number_above_the_largest_i64() {
    let folder = store(&DRAWN.events, 0);
    let process = process_folder(folder.path().join("trace"));
    let text = fs::read_to_string(process.join("metadata")).unwrap();
    let declarations = text.lines().filter(|line| !line.starts_with("/*"));
    let words = declarations.flat_map(|line| line.split([' ', ',', ';']));
    let numbers = Vec::from_iter(words.filter_map(|word| word.parse::<i128>().ok()));
    assert!(numbers.contains(&i64::MIN.into()), "the enum with the top bit is missing");
    assert!(numbers.iter().all(|number| i64::try_from(*number).is_ok()));
}

/// A board with no battery starts in 1970, and may then have its clock set back.
#[test]
fn a_machine_may_have_started_before_1970() {
    let folder = store(&DRAWN.events[..1], -2_500_000_000_i64 as u64);
    let trace = Trace::open(folder.path().join("trace")).unwrap();
    let (time, tick) = (Duration::from_millis(7500), Duration::from_nanos(1));
    assert_eq!(trace.start(), Some(time));
    assert_eq!(read_whole(trace.query().since(time), |record| record.time()), [Some(time)]);
    assert_eq!(read_whole(trace.query().since(time + tick), |_| ()), []);
}

/// The text of each value that is no group. Whatever is stored as an integer has its bits.
fn leaves(value: Value<'_>) -> Vec<String> {
    match value.present().map(|it| it.ty) {
        Some(Type::Group(..)) => value.fields().flat_map(|(_, it)| leaves(it)).collect(),
        Some(Type::Flags(..) | Type::Symbol(..) | Type::Pointer | Type::Int(_)) => {
            vec![format!("{value:x}")]
        }
        _ => vec![value.to_string()],
    }
}

/// Version 1 is version 2 without the descriptions.
#[test]
fn the_declarations_alone_give_back_every_value_as_in_version_1() {
    let folder = store(&DRAWN.events, 0);
    let path = process_folder(folder.path().join("trace")).join("metadata");
    let text = fs::read_to_string(&path).unwrap().replace("_format = 2;", "_format = 1;");
    // It had no keys of other crates, which occur only in formats that have no specs.
    let is_new = |line: &str| {
        line.starts_with("/* tracegate") || line.contains("emf.uri") && !line.contains(':')
    };
    fs::write(&path, String::from_iter(text.split_inclusive('\n').filter(|it| !is_new(it))))
        .unwrap();

    let trace = Trace::open(folder.path().join("trace")).unwrap();
    let read = read_whole(trace.query(), |record| leaves(record.value()));
    assert_eq!(read.len(), DRAWN.events.len());
    for (read, (site, bytes)) in read.into_iter().zip(&DRAWN.events) {
        assert_eq!(read, leaves(Value::new(site.metadata().fields, bytes)));
    }
}
