//! The same types under both derives must print, chain and convert alike.

use std::error::Error;

/// Everything that a caller can see of an error.
fn observe(error: &dyn Error) -> Vec<String> {
    let mut seen = vec![format!("{error}"), format!("{error:*>40.30}"), format!("{error:#}")];
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    seen.extend(causes.map(|cause| format!("{cause} / {cause:?}")));
    seen
}

fn io() -> std::io::Error {
    std::io::Error::other("disk on fire")
}

/// A test that compiles `types` with each derive as `Derive`. Each value is paired with its message
/// and its number of causes, so that two derives cannot agree on nothing.
macro_rules! alike {
    ($name:ident { $($types:item)* } $($value:expr => $message:expr, $causes:expr;)+) => {
        #[test]
        fn $name() {
            let ours = {
                use tracegate::ErrorCatalog as Derive;
                $($types)*
                [$(observe(&$value)),+]
            };
            let theirs = {
                use thiserror::Error as Derive;
                $($types)*
                [$(observe(&$value)),+]
            };
            assert_eq!(ours, theirs);
            let expected = [$((String::from($message), $causes)),+];
            assert_eq!(ours.map(|seen| (seen[0].clone(), seen.len() - 3)), expected);
        }
    };
}

alike! {
    every_shape {
        #[derive(Debug, Derive)]
        #[error("unit")]
        struct Unit;
        #[derive(Debug, Derive)]
        #[error("{1} then {0:?}, {0}",)]
        struct Tuple(&'static str, u8);
        #[derive(Debug, Derive)]
        #[error("{a:#06x} {a:b} {a:o} {a:X} {b:+.1e} {b:E} {c:02x?}")]
        struct Named { a: u8, b: f32, c: [u8; 2], unprinted: () }
        #[derive(Debug, Derive)]
        enum Mixed {
            #[error("")] Silent,
            #[error("tuple")] Tuple(),
            #[error("braced")] Braced {},
            #[cfg(any())] Absent(NoSuchType),
        }
    }
    Unit => "unit", 0;
    Tuple("a", 2) => "2 then \"a\", a", 0;
    Named { a: 10, b: 1500.0, c: [1, 255], unprinted: () }
        => "0x000a 1010 12 A +1.5e3 1.5E3 [01, ff]", 0;
    Mixed::Silent => "", 0;
    Mixed::Tuple() => "tuple", 0;
    Mixed::Braced {} => "braced", 0;
}

alike! {
    raw_names_and_escaped_braces {
        #[derive(Debug, Derive)]
        enum Odd {
            #[error("{type} and {}", .r#fn)] Raw { r#type: u8, r#fn: u8 },
            #[error("{{}} {{{0}}} }}{{0}}")] Braces(u8),
            #[error("{{only}}")] OnlyBraces,
            #[error(r#"a "raw" \ string, é {0}"#)] RawString(char),
            #[error("{f} {formatter} {fmt}")] Clash { f: u8, formatter: u8, fmt: u8 },
        }
    }
    Odd::Raw { r#type: 1, r#fn: 2 } => "1 and 2", 0;
    Odd::Braces(7) => "{} {7} }{0}", 0;
    Odd::OnlyBraces => "{only}", 0;
    Odd::RawString('ß') => "a \"raw\" \\ string, é ß", 0;
    Odd::Clash { f: 1, formatter: 2, fmt: 3 } => "1 2 3", 0;
}

alike! {
    extra_arguments {
        const LIMIT: u8 = 9;
        #[derive(Debug)]
        struct Span { lo: u8, hi: u8 }
        #[derive(Debug, Derive)]
        enum Extra {
            #[error("{0} over {max}", max = u8::MAX)] Named(u16),
            #[error("{} and {}", .0.lo, .0.hi + 1)] Reach(Span),
            #[error("{}", .0.1)] Nested((u8, u8)),
            #[error("{0} {1} {0} {n}", n + 1, "b")] ByPosition { n: u8 },
            #[error("{0}", LIMIT)] OnUnit,
            #[error("{n}", n = .n * 2)] Shadowed { n: u8 },
            #[error("{LIMIT} {self:?}")] Captured,
            #[error("{}", if *.0 { "yes" } else { "no" })] Branch(bool),
            #[error("{}", match .0 { Some(n) => n.to_string(), None => "-".into() })] Match(Option<u8>),
            #[error("{}", .0.iter().fold(0, |all, n| all | n))] Closure(Vec<u8>),
            #[error("{:?}", &.text[*.from..])] Range { text: String, from: usize },
            #[error("{}", std::cmp::max::<&u8>(.0, .1))] Call(u8, u8),
            #[error("{}", .0 == .1)] Compare(u8, u8),
            #[error("{}", format!("<{}>", .0))] Macro(u8),
        }
        #[derive(Debug, Derive)]
        #[error("{}", self.0 + 1)]
        struct UsesSelf(u8);
    }
    Extra::Named(300) => "300 over 255", 0;
    Extra::Reach(Span { lo: 1, hi: 2 }) => "1 and 3", 0;
    Extra::Nested((1, 2)) => "2", 0;
    Extra::ByPosition { n: 1 } => "2 b 2 1", 0;
    Extra::OnUnit => "9", 0;
    Extra::Shadowed { n: 4 } => "8", 0;
    Extra::Captured => "9 Captured", 0;
    Extra::Branch(true) => "yes", 0;
    Extra::Match(Some(3)) => "3", 0;
    Extra::Closure(vec![1, 2]) => "3", 0;
    Extra::Range { text: "abc".into(), from: 1 } => "\"bc\"", 0;
    Extra::Call(1, 5) => "5", 0;
    Extra::Compare(1, 5) => "false", 0;
    Extra::Macro(1) => "<1>", 0;
    UsesSelf(1) => "2", 0;
}

alike! {
    generic_arguments_inside_arguments {
        trait Lookup<K> { type Item; fn get(&self, key: K) -> Self::Item; }
        impl Lookup<u8> for u8 { type Item = u8; fn get(&self, key: u8) -> u8 { self + key } }
        fn first(table: &dyn Lookup<u8, Item = u8>) -> u8 { table.get(1) }
        impl std::fmt::Debug for dyn Lookup<u8, Item = u8> + '_ {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { first(self).fmt(f) }
        }
        #[derive(Debug, Derive)]
        enum Angles {
            #[error("{}", None::<u8>.is_some())] Method,
            #[error("{}", None::<Vec<fn() -> u8>>.map_or(0, |all| all.len()) > *.0)] Nested(usize),
            #[error("{}", std::cmp::min::<u8>(1, 2) < *.0 && .0 > .1)] Compared(u8, u8),
            #[error("{:?} {n}", .n as &dyn Lookup<u8, Item = u8>, n = 7)] Cast { n: u8 },
        }
    }
    Angles::Method => "false", 0;
    Angles::Nested(1) => "false", 0;
    Angles::Compared(3, 2) => "true", 0;
    Angles::Cast { n: 2 } => "3 7", 0;
}

alike! {
    unsized_types {
        #[derive(Debug, Derive)]
        #[error("{0}")]
        struct Text(str);
        #[derive(Debug, Derive)]
        #[error("{path}")]
        struct Located { source: std::io::Error, path: std::path::Path }
        #[derive(Debug, Derive)]
        #[error("{0:?}")]
        struct Tail<T: ?Sized>(T);
        fn sliced() -> &'static Tail<[u8]> {
            fn is_error<T: Error + ?Sized>() {}
            is_error::<Text>();
            is_error::<Located>();
            &Tail([1, 2])
        }
    }
    sliced() => "[1, 2]", 0;
}

alike! {
    many_kinds_of_expression {
        const LIMIT: u8 = 9;
        #[derive(Debug)]
        struct Pair<A, B> { left: A, right: B }
        impl<A, B> Pair<A, B> { const ARITY: u8 = 2; }
        #[derive(Debug, Derive)]
        enum Kinds {
            #[error("{}", <Pair<u8, u8>>::ARITY + .0)] Qualified(u8),
            #[error("{}", [1].iter().fold(*.0, |a: u8, b: &u8| -> u8 { a + b }))] Called(u8),
            #[error("{} {}", Pair::<_, _> { left: .0, right: .1 }.left, Pair { left: 1, right: .1 }.right)] Built(u8, u8),
            #[error("{:?} {:?}", [.0, .1], (.1, -i16::from(*.0)))] Listed(u8, u8),
            #[error("{:?}", *.0..=*.1)] Range(u8, u8),
            #[error("{}", { let mut sum = 0; for n in .0 { sum += n; } sum })] Block(Vec<u8>),
            #[error("{}", 'found: { if *.0 > 1 { break 'found *.0 << 1; } 0 })] Labelled(u8),
            #[error("{}", if let Some(n) = .0 { *n } else { LIMIT })] IfLet(Option<u8>),
            #[error("{}", u8::try_from(*.0).map_err(|_| std::fmt::Error)?)] Tried(u16),
            #[error("{}", .0.parse::<u8>().unwrap_or(const { 1 + 1 }))] Parsed(String),
            #[error("{}", !.0 || .1 < &3 && .1 != &1)] Logic(bool, u8),
            #[error("{}", matches!(.0, 1 | 2))] Matched(u8),
            #[error("{}", .0 as *const Pair<u8, u8> as usize == 0)] Cast(Pair<u8, u8>),
            #[error("{} {}", .LIMIT, ._0)] Dotted(u8),
            #[error("{01} {0 } {0 :?}")] Spaced(u8, u8),
            #[error("{:1$}|", .0, 3)] Width(u8),
        }
    }
    Kinds::Qualified(1) => "3", 0;
    Kinds::Called(1) => "2", 0;
    Kinds::Built(1, 2) => "1 2", 0;
    Kinds::Listed(1, 2) => "[1, 2] (2, -1)", 0;
    Kinds::Range(1, 2) => "1..=2", 0;
    Kinds::Block(vec![1, 2]) => "3", 0;
    Kinds::Labelled(2) => "4", 0;
    Kinds::IfLet(None) => "9", 0;
    Kinds::Tried(7) => "7", 0;
    Kinds::Parsed("x".into()) => "2", 0;
    Kinds::Logic(true, 2) => "true", 0;
    Kinds::Matched(2) => "true", 0;
    Kinds::Cast(Pair { left: 1, right: 2 }) => "false", 0;
    Kinds::Dotted(1) => "9 1", 0;
    Kinds::Spaced(1, 2) => "2 1 1", 0;
    Kinds::Width(1) => "  1|", 0;
}

alike! {
    fields_behind_pointers_and_a_display_by_hand {
        use std::sync::Arc;
        #[derive(Debug, Derive)]
        #[error("borrowed")]
        struct Borrowed<'a> { source: &'a std::io::Error }
        #[derive(Debug, Derive)]
        #[error("{0}")]
        struct Deep<'a>(&'a Arc<std::path::PathBuf>, #[source] Arc<Box<dyn Error>>);
        #[derive(Debug, Derive)]
        enum Partly { #[error(transparent)] Io(std::io::Error), Other }
        impl std::fmt::Display for Partly {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result { f.write_str("by hand") }
        }
        fn shared(error: std::io::Error) -> Arc<Box<dyn Error>> { Box::<dyn Error>::from(error).into() }
    }
    Borrowed { source: &io() } => "borrowed", 1;
    Deep(&Arc::new("p".into()), shared(io())) => "p", 1;
    Partly::Io(io()) => "by hand", 0;
    Partly::Other => "by hand", 0;
}

alike! {
    widths_and_pointers {
        #[derive(Debug, Derive)]
        enum Layout {
            #[error("{x:>width$.places$} {width}")] Named { x: f32, width: usize, places: usize },
            #[error("{:.*}", 2, .0)] Star(f32),
            #[error("{0:p} {0:?}")] Pointer(*const u8),
        }
    }
    Layout::Named { x: 1.0, width: 6, places: 2 } => "  1.00 6", 0;
    Layout::Star(0.5) => "0.50", 0;
    Layout::Pointer(std::ptr::without_provenance(0x40)) => "0x40 0x40", 0;
}

alike! {
    paths_and_smart_pointers {
        use std::path::{Path, PathBuf};
        #[derive(Debug, Derive)]
        enum Paths<'a> {
            #[error("{0} {0:?}")] Owned(PathBuf),
            #[error("{path}")] Borrowed { path: &'a Path },
            #[error("{0} {1}")] Behind(Box<Path>, std::sync::Arc<PathBuf>),
        }
    }
    Paths::Owned("/a".into()) => "/a \"/a\"", 0;
    Paths::Borrowed { path: Path::new("b") } => "b", 0;
    Paths::Behind(Path::new("c").into(), PathBuf::from("d").into()) => "c d", 0;
}

alike! {
    shared_messages_and_functions {
        use std::fmt::{self, Formatter};
        fn pair(a: &u8, b: &String, f: &mut Formatter<'_>) -> fmt::Result { write!(f, "{a}+{b}") }
        fn padded(f: &mut Formatter<'_>) -> fmt::Result { f.pad("padded") }
        #[derive(Debug, Derive)]
        #[error("shared {0}")]
        enum Shared {
            Number(u8),
            Text(&'static str),
            #[error("own")] Own,
            #[error(fmt = pair)] Pair { a: u8, b: String },
        }
        #[derive(Debug, Derive)]
        #[error(fmt = padded)]
        enum ByFunction { Only }
        #[derive(Debug, Derive)]
        #[error(transparent)]
        enum AllTransparent { Io(std::io::Error), #[error("own")] Own }
        #[derive(Debug, Derive)]
        struct ByHand { source: std::io::Error }
        impl fmt::Display for ByHand {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result { f.write_str("by hand") }
        }
    }
    Shared::Number(1) => "shared 1", 0;
    Shared::Text("t") => "shared t", 0;
    Shared::Own => "own", 0;
    Shared::Pair { a: 1, b: "b".into() } => "1+b", 0;
    ByFunction::Only => "padded", 0;
    AllTransparent::Io(io()) => "disk on fire", 0;
    AllTransparent::Own => "own", 0;
    ByHand { source: io() } => "by hand", 1;
}

alike! {
    sources {
        #[derive(Debug, Derive)]
        enum Caused {
            #[error("marked")] Marked(u8, #[source] std::io::Error),
            #[error("named: {source}")] Named { source: std::io::Error },
            #[error("from {source}")] Data { r#source: char },
            #[error("from {source}")] Both { source: char, #[source] cause: std::io::Error },
            #[error("optional")] Optional { source: Option<std::io::Error> },
            #[error("boxed")] Boxed(#[source] Box<dyn Error>),
            #[error("sendable")] Sendable(#[source] Option<Box<dyn Error + Send + Sync>>),
            #[error("counted")] Counted(#[source] std::sync::Arc<dyn Error + Send>),
            #[error("anyhow")] Anyhow(#[source] anyhow::Error),
            #[error("nested")] Nested(#[source] Box<Caused>),
        }
    }
    Caused::Marked(1, io()) => "marked", 1;
    Caused::Named { source: io() } => "named: disk on fire", 1;
    Caused::Data { source: 'a' } => "from a", 0;
    Caused::Both { source: 'a', cause: io() } => "from a", 1;
    Caused::Optional { source: None } => "optional", 0;
    Caused::Optional { source: Some(io()) } => "optional", 1;
    Caused::Boxed("text".into()) => "boxed", 1;
    Caused::Sendable(Some(io().into())) => "sendable", 1;
    Caused::Counted(std::sync::Arc::new(io())) => "counted", 1;
    Caused::Anyhow(anyhow::Error::new(io()).context("context")) => "anyhow", 2;
    Caused::Nested(Box::new(Caused::Marked(1, io()))) => "nested", 2;
}

alike! {
    conversions_and_transparency {
        #[derive(Debug, Derive)]
        #[error("inner")]
        struct Inner { #[from] cause: std::io::Error }
        #[derive(Debug, Derive)]
        enum Outer {
            #[error("both")] Both(#[from] #[source] std::io::Error),
            #[error("optional")] Optional(#[from] Option<std::fmt::Error>),
            #[error(transparent)] Inner(#[from] Inner),
            #[error(transparent)] Any { #[from] source: anyhow::Error },
            #[error(transparent)] Boxed(#[from] Box<dyn Error + Send + Sync>),
        }
        #[derive(Debug, Derive)]
        #[error(transparent)]
        struct Opaque(#[from] Outer);
        #[derive(Debug, Derive)]
        #[error("borrowed {0}")]
        struct Borrowed<'a>(&'a str);
        #[derive(Debug, Derive)]
        #[error(transparent)]
        struct StillBorrowed<'a>(Borrowed<'a>);
    }
    Outer::from(io()) => "both", 1;
    Outer::from(std::fmt::Error) => "optional", 1;
    Outer::from(Inner::from(io())) => "inner", 1;
    Outer::from(anyhow::Error::new(io()).context("context")) => "context", 1;
    Outer::from(Box::<dyn Error + Send + Sync>::from("text")) => "text", 0;
    Opaque::from(Outer::from(io())) => "both", 1;
    StillBorrowed(Borrowed(&String::from("text"))) => "borrowed text", 0;
}

alike! {
    generics_get_only_the_bounds_that_they_need {
        #[derive(Debug)]
        struct OnlyDebug;
        trait Driver { type Fault; }
        impl Driver for OnlyDebug { type Fault = std::io::Error; }
        #[derive(Debug, Derive)]
        enum Generic<A, B, C = ()> where C: Copy {
            #[error("{0} {0:x}")] Shown(A),
            #[error("{0:?}")] Debugged(Vec<B>),
            #[error("silent")] Silent(C),
        }
        #[derive(Debug, Derive)]
        enum Wraps<E, F> {
            #[error("caused")] Caused(#[from] Option<E>),
            #[error(transparent)] Through(F),
        }
        #[derive(Debug, Derive)]
        #[error("driver: {0}")]
        struct Associated<D: Driver>(#[source] D::Fault);
        #[derive(Debug, Derive)]
        #[error("{0:?} of {N}")]
        struct Sized<const N: usize>([u8; N]);
        #[derive(Debug, Derive)]
        enum Tree<T> {
            #[error("leaf {0}")] Leaf(T),
            #[error("in {}", .0)] Branch(Box<Tree<T>>),
            #[error("all of {0:?}")] Forest(Vec<Tree<T>>),
        }
    }
    Generic::<u8, OnlyDebug>::Shown(17) => "17 11", 0;
    Generic::<u8, _>::Debugged(vec![OnlyDebug]) => "[OnlyDebug]", 0;
    Generic::<u8, OnlyDebug>::Silent(()) => "silent", 0;
    Wraps::<_, std::fmt::Error>::from(io()) => "caused", 1;
    Wraps::<std::fmt::Error, _>::Through(io()) => "disk on fire", 0;
    Associated::<OnlyDebug>(io()) => "driver: disk on fire", 1;
    Sized([1, 2]) => "[1, 2] of 2", 0;
    Tree::Branch(Box::new(Tree::Leaf(1))) => "in leaf 1", 0;
    Tree::Forest(vec![Tree::Leaf(1)]) => "all of [Leaf(1)]", 0;
}

alike! {
    through_macro_rules {
        macro_rules! errors {
            ($name:ident: $($(#[$attr:meta])* $variant:ident($ty:ty)),*) => {
                #[derive(Debug, Derive)]
                enum $name { $($(#[$attr])* $variant(#[from] $ty)),* }
            };
        }
        macro_rules! with_text {
            ($name:ident, $text:literal, $field:ident, $extra:expr) => {
                #[derive(Debug, Derive)]
                #[error($text, $extra)]
                struct $name { $field: u8 }
            };
        }
        errors!(Made: #[error("io: {0}")] Io(std::io::Error), #[error("fmt")] Fmt(std::fmt::Error));
        with_text!(Texted, "{n} {}", n, 2 * 3);
    }
    Made::from(io()) => "io: disk on fire", 1;
    Made::from(std::fmt::Error) => "fmt", 1;
    Texted { n: 1 } => "1 6", 0;
}

alike! {
    empty_deprecated_and_documented {
        #[derive(Debug, Derive)]
        enum Never {}
        #[derive(Debug, Derive)]
        #[deny(deprecated)]
        enum Aging {
            /// A first line.
            ///
            /// More lines, with {braces} and "quotes".
            #[error("current")] Current(#[source] Option<Never>),
            #[deprecated]
            #[allow(dead_code)]
            #[error("old {0}")] Old(#[from] std::io::Error),
        }
        #[derive(Debug, Derive)]
        #[deprecated]
        #[error("gone")]
        struct Gone;
        #[allow(deprecated)]
        fn gone() -> impl Error { Gone }
    }
    Aging::Current(None) => "current", 0;
    Aging::from(io()) => "old disk on fire", 1;
    gone() => "gone", 0;
}

alike! {
    any_number_of_pointers {
        use std::{path::PathBuf, rc::Rc};
        type Deep<T> = Box<Rc<Box<Rc<Box<T>>>>>;
        fn deep<T: ?Sized>(inner: Box<T>) -> Deep<T> { Box::new(Rc::new(Box::new(Rc::new(inner)))) }
        #[derive(Debug, Derive)]
        enum Buried {
            #[error("{0}")] Path(Deep<PathBuf>),
            #[error("source")] Source(#[source] Deep<dyn Error>),
            #[error("optional")] Optional(#[source] Option<Deep<std::io::Error>>),
            #[error(transparent)] Transparent(Deep<std::io::Error>),
        }
    }
    Buried::Path(deep(Box::new("a".into()))) => "a", 0;
    Buried::Source(deep(io().into())) => "source", 1;
    Buried::Optional(Some(deep(Box::new(io())))) => "optional", 1;
    Buried::Transparent(deep(Box::new(io()))) => "disk on fire", 0;
}

alike! {
    a_source_behind_a_guard_that_borrows {
        use std::{cell::{Ref, RefCell}, sync::{Mutex, MutexGuard}};
        #[derive(Debug, Derive)]
        enum Guarded<'a> {
            #[error("cell")] Cell { source: Ref<'a, std::io::Error> },
            #[error("lock")] Lock { source: Option<MutexGuard<'a, Box<dyn Error>>> },
        }
    }
    Guarded::Cell { source: RefCell::new(io()).borrow() } => "cell", 1;
    Guarded::Lock { source: Mutex::new(io().into()).lock().ok() } => "lock", 1;
}

alike! {
    constants_in_lower_case {
        #[allow(non_upper_case_globals)]
        const max: usize = 4;
        #[derive(Debug, Derive)]
        enum Range {
            #[error("{0} is over {max}")] Over(u8),
            #[error("{value:max$}")] Padded { value: u8 },
        }
    }
    Range::Over(9) => "9 is over 4", 0;
    Range::Padded { value: 1 } => "   1", 0;
}

alike! {
    unusual_spellings {
        use std::fmt::{self, Formatter};
        fn sizes<A, B>(f: &mut Formatter<'_>) -> fmt::Result { write!(f, "{}", size_of::<(A, B)>()) }
        trait Show { fn show(f: &mut Formatter<'_>) -> fmt::Result { f.write_str("shown") } }
        impl<A, B> Show for Result<A, B> {}
        #[derive(Debug, Derive)]
        enum Spelt {
            #[error(fmt = sizes::<u8, u8>)] Turbofish,
            #[error(fmt = <Result<u8, u8> as Show>::show)] Qualified,
            #[error["square {0}"]] Square(u8),
            #[error{"curly"}] Curly,
            #[error("{_0}")] Binding(u8),
            #[error("{größe}")] Unicode { größe: u8 },
            #[error("{}", .0.0.1)] Deeper(((u8, u8), u8)),
            #[error("{}", stringify!(.0))] Quoted(u8),
            #[error("\x7b0\u{7d} \
                     on")] Escaped(u8),
        }
    }
    Spelt::Turbofish => "2", 0;
    Spelt::Qualified => "shown", 0;
    Spelt::Square(1) => "square 1", 0;
    Spelt::Curly => "curly", 0;
    Spelt::Binding(1) => "1", 0;
    Spelt::Unicode { größe: 1 } => "1", 0;
    Spelt::Deeper(((1, 2), 3)) => "2", 0;
    Spelt::Quoted(1) => "_0", 0;
    Spelt::Escaped(1) => "1 on", 0;
}

alike! {
    names_that_the_derive_uses_too {
        #[derive(Debug, Derive)]
        #[repr(i8)]
        enum Clashing {
            #[error("error")] Error = -1,
            #[doc = concat!("Made ", "by a macro.")]
            #[error("entry {entry} {help}")] Entry { entry: u8, help: u8 } = 2 + 2,
            #[error("{}", Self::ENTRIES)] Target(#[from] Box<Self>),
            #[error("static")] Static(#[from] &'static std::fmt::Error),
            #[error("{}", self.source())] Method,
        }
        impl Clashing {
            const ENTRIES: u8 = 3;
            fn source(&self) -> u8 { 1 }
            #[allow(dead_code)]
            fn entry(self, _: u8) {}
        }
    }
    Clashing::Error => "error", 0;
    Clashing::Entry { entry: 1, help: 2 } => "entry 1 2", 0;
    Clashing::from(Box::new(Clashing::Error)) => "3", 1;
    Clashing::from(&std::fmt::Error) => "static", 1;
    Clashing::Method => "1", 0;
}

/// What thiserror refuses, or offers only on nightly.
mod beyond {
    use super::*;
    use std::backtrace::Backtrace;
    use tracegate::ErrorCatalog;

    #[test]
    fn a_recursive_generic_may_print_and_chain_itself() {
        #[derive(Debug, ErrorCatalog)]
        enum Tree<T> {
            #[error("leaf {0}")]
            Leaf(T),
            #[error("in {0}")]
            #[catalog(forward)]
            Branch(#[source] Box<Self>),
        }
        let tree = Tree::Branch(Box::new(Tree::Leaf(1)));
        assert_eq!(tree.to_string(), "in leaf 1");
        assert_eq!(tree.source().unwrap().to_string(), "leaf 1");
        assert_eq!(tracegate::Catalog::entry(&tree).name(), "Leaf");
    }

    #[test]
    fn a_width_may_be_a_tuple_field_and_may_pad_a_path() {
        #[derive(Debug, ErrorCatalog)]
        #[error("{0:-<1$} {0:?}")]
        struct Padded(std::path::PathBuf, usize);
        assert_eq!(Padded("a".into(), 3).to_string(), "a-- \"a\"");
    }

    #[test]
    fn macro_rules_may_pass_in_any_attribute_and_an_optional_type() {
        macro_rules! error {
            ($name:ident, #[$attr:meta], $ty:ty) => {
                #[derive(Debug, ErrorCatalog)]
                #[$attr]
                struct $name(#[from] $ty);
            };
        }
        error!(Through, #[error(transparent)], std::io::Error);
        error!(Optional, #[error("{}", .0.is_some())], Option<std::io::Error>);
        assert_eq!(Through::from(io()).to_string(), "disk on fire");
        assert_eq!(Optional::from(io()).to_string(), "true");
    }

    #[test]
    fn a_conversion_captures_a_backtrace() {
        #[derive(Debug, ErrorCatalog)]
        #[error("traced")]
        struct Traced(#[from] std::io::Error, Option<Backtrace>);
        assert_eq!(Traced::from(io()).1.unwrap().status(), Backtrace::capture().status());
    }
}
