//! Stored values print as `format!` would have printed them.

use crate::support::{assert_same_lines, messages, new_site, recorded, store};
use fastrand::Rng;
use std::fmt::{self, Debug, Display, Formatter};
use tempfile::tempdir;
use tracegate_core::text::is_control;
use tracegate_core::value::{Field, Role, Template, TraceValue, Type};
use tracegate_reader::Trace;
use tracegate_tests::{Runner, json_lines};

/// The texts that the scenario `messages` says its records must have.
fn expected(stdout: &str) -> Vec<String> {
    let texts = Vec::from_iter(json_lines(stdout).iter().map(|it| it.as_str().unwrap().to_owned()));
    assert!(texts.len() > 1500);
    texts
}

#[test]
fn a_deferred_message_reads_as_format_made_it() {
    for (seed, outputs) in [
        (1, "ctf:trace"),
        (2, "ctf:trace[clock=cycle]"),
        (3, "ctf:trace[deferred], summary:/dev/null"),
        (4, "ctf:trace[deferred=off]"),
    ] {
        let folder = tempdir().unwrap();
        let run = recorded(&folder, outputs, &format!("messages {seed}")).succeeds();
        let (trace, expected) = (Trace::open(&folder).unwrap(), expected(&run.stdout));
        let (mut left, mut deferred) = (expected.iter(), 0);
        let losses = trace.query().for_each(|record| {
            assert_eq!((&*record.message(), record.fields().count()), (&**left.next().unwrap(), 0));
            deferred += usize::from(matches!(record.schema, Type::Group(..)));
        });
        assert!(losses.unwrap().is_empty() && left.next().is_none());
        assert_eq!(deferred > expected.len() * 9 / 10, !outputs.contains("deferred=off"));
    }
}

#[test]
fn the_ring_prints_a_deferred_message_as_format_made_it() {
    for seed in 5..8 {
        let mut program = recorded(".", "ring", &format!("messages {seed}"));
        let run = program.env("TRACEGATE_LINE", "<{message}>").succeeds();
        let escape =
            |it: char| if is_control(it) { it.escape_default().collect() } else { it.to_string() };
        let line = |text: String| format!("<{}>\n", String::from_iter(text.chars().map(escape)));
        let expected = String::from_iter(expected(&run.stdout).into_iter().map(line));
        assert_same_lines(&run.stderr, &expected);
    }
}

/// Prints through any formatting trait, whichever trait it is asked for.
struct Through<'a>(&'a dyn Fn(&mut Formatter<'_>) -> fmt::Result);

impl Debug for Through<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0(f)
    }
}

/// Takes a value, a width and a precision.
type Oracle = fn(Through<'_>, usize, usize) -> String;

/// Lists each spec that takes one part from each bracket, with a call of `format!` that has it.
macro_rules! every_spec {
    ($specs:ident ($($chosen:literal)*)) => {
        $specs.push((concat!($($chosen),*), |value, width, precision| {
            format!(concat!("{0:", $($chosen,)* "?}{3:1$.2$}"), value, width, precision, "")
        }))
    };
    ($specs:ident $chosen:tt [] $($rest:tt)*) => {};
    ($specs:ident ($($chosen:literal)*) [$first:literal $($other:literal)*] $($rest:tt)*) => {
        every_spec!($specs ($($chosen)* $first) $($rest)*);
        every_spec!($specs ($($chosen)*) [$($other)*] $($rest)*);
    };
}

/// Values to print, each with the letters of a style and the same style's own method.
#[derive(Default)]
struct Cases(Vec<Case>);

struct Case {
    ty: &'static Type,
    bytes: Vec<u8>,
    style: &'static str,
    print: Box<dyn Fn(&mut Formatter<'_>) -> fmt::Result>,
}

type Method<T> = fn(&T, &mut Formatter<'_>) -> fmt::Result;

impl Cases {
    fn add<T>(&mut self, value: T, bytes: &[u8], more: &[(&'static str, Method<T>)])
    where
        T: TraceValue + Display + Debug + Copy + 'static,
    {
        let common: [(_, Method<T>); 2] = [("", Display::fmt), ("?", Debug::fmt)];
        self.0.extend(common.iter().chain(more).map(|&(style, method)| Case {
            ty: T::TYPE,
            bytes: bytes.into(),
            style,
            print: Box::new(move |f| method(&value, f)),
        }));
    }

    fn add_one_of_each_type(&mut self, rng: &mut Rng) {
        macro_rules! numbers {
            ($($value:expr),* => $styles:tt) => {$(numbers!(@one $value, $styles);)*};
            (@one $value:expr, [$($letter:literal $style:ident)*]) => {
                let value = $value;
                self.add(value, &value.to_le_bytes(), &[$(($letter, fmt::$style::fmt)),*]);
            };
        }
        let n = rng.i128(..) >> rng.u8(..128);
        numbers!(
            n as u8, n as u16, n as u32, n as u64, n as u128, n as i8, n as i16, n as i32, n as i64, n
            => ["x" LowerHex "X" UpperHex "o" Octal "b" Binary "e" LowerExp "E" UpperExp]
        );
        let edge = rng.choice([-0.0, f64::NAN, -f64::NAN, f64::INFINITY, 1e16, 9.5e-5]).unwrap();
        numbers!(
            f32::from_bits(n as u32), f64::from_bits(n as u64), n as i16 as f32 / 8.0, edge
            => ["e" LowerExp "E" UpperExp]
        );
        self.add(n < 0, &[(n < 0).into()], &[]);
        let (letter, mut bytes) = (rng.char(..), [0; 4]);
        letter.encode_utf8(&mut bytes);
        self.add(letter, &bytes, &[]);
        let text = rng.choice(["", "a", "größe 🦀 \"quoted\"", "\0\n\u{301}'"]).unwrap();
        self.add(text, &[&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat(), &[]);
    }
}

#[test]
fn every_combination_of_flags_prints_as_in_format() {
    let mut specs: Vec<(&str, Oracle)> = Vec::new();
    every_spec!(specs () ["" "<" "é^" "0>"] ["" "+"] ["" "#"] ["" "0"] ["" "1$"] ["" ".2$"] ["" "x" "X"]);
    let (rng, mut cases) = (&mut Rng::with_seed(1), Cases::default());
    (0..40).for_each(|_| cases.add_one_of_each_type(rng));

    let (mut events, mut expected) = (Vec::new(), Vec::new());
    for Case { ty, bytes, style, print } in cases.0 {
        let fields = vec![Field { name: "it", ty, role: Role::Plain }].leak();
        let (mut format, mut text) = (String::new(), String::new());
        // Only `?` may follow the flags `x` and `X`.
        let fitting = specs.iter().filter(|(spec, _)| style == "?" || !spec.ends_with(['x', 'X']));
        for (spec, oracle) in rng.choose_multiple(fitting, 8) {
            let (width, precision) = (rng.usize(1..45), rng.usize(..20));
            let spec = spec.replace("1$", &width.to_string());
            let spec = spec.replace("2$", &precision.to_string());
            format += &format!("{{it:{spec}{style}}}{:width$}|", "");
            text += &(oracle(Through(&print), width, precision) + "|");
        }
        let template = Template::compile(format.leak(), fields, None).unwrap();
        events.push((new_site(Box::leak(Box::new(Type::Group(fields, Some(template))))), bytes));
        expected.push((template.text, text));
    }
    let folder = store(&events, 0);
    let read = messages(Trace::open(folder.path().join("trace")).unwrap().query());
    assert_eq!(read.len(), expected.len());
    for (read, (format, expected)) in read.iter().zip(&expected) {
        assert_eq!(read, expected, "{format}");
    }
}
