//! Random schemas, formats and values.

use fastrand::Rng;
use tracegate_core::value::{Field, Int, Names, Role, Template, Type};

/// Names that clash with each other, with TSDL's keywords or with the members that a field needs.
const NAMES: [&str; 30] = [
    "data",
    "data_len",
    "_data",
    "_data_len",
    "__data_len",
    "data_len_",
    "data_",
    "data_tag",
    "_data_tag",
    "value",
    "_value_len",
    "len",
    "_len",
    "__len",
    "struct",
    "_struct",
    "event",
    "Bool",
    "Bool_",
    "_Bool",
    "é",
    "u00e9",
    "none",
    "some",
    "id",
    "timestamp",
    "unit",
    "u32",
    "0",
    "1",
];
/// Names that only the keys of other logging crates can have.
const KEYS: [&str; 6] = ["data.len", "data len", "a\"b\\", "*/", "{x}", ""];

const LABELS: [(&str, i128); 5] =
    [("Zero", 0), ("\"One\"", 1), ("Four*/", 4), ("Minus", -1), ("Top", 1 << 63)];
const FLAGS: [(&str, i128); 5] = [("_A", 1), ("A", 2), ("from_bit_2", 8), ("AB", 3), ("Bool", 128)];

/// Floats, and how babeltrace2 prints them.
const FLOATS: [(f64, &str); 6] = [
    (0.0, "0"),
    (-0.25, "-0.25"),
    (1536.5, "1536.5"),
    (1e20, "1e+20"),
    (f64::NEG_INFINITY, "-inf"),
    (f64::NAN, "nan"),
];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn int(rng: &mut Rng, sizes: &[u8]) -> Int {
    Int { bytes: pick(rng, sizes), signed: rng.bool() }
}

fn number(rng: &mut Rng) -> Type {
    match rng.u8(..6) {
        0 => Type::F32,
        1 => Type::F64,
        _ => Type::Int(int(rng, &[1, 2, 4, 8, 16])),
    }
}

fn any_type(rng: &mut Rng, depth: u32) -> &'static Type {
    use Type::{Absent, Bool, Char, Duration, Ip, Pointer, Socket, Str, Text};
    Box::leak(Box::new(match rng.u8(..if depth == 0 { 9 } else { 12 }) {
        0 | 1 => number(rng),
        2 | 3 => pick(rng, &[Bool, Char, Pointer, Duration, Ip, Socket]),
        4 => pick(rng, &[Str, Str, Text, Absent]),
        5 | 6 => Type::List(Box::leak(Box::new(number(rng)))),
        7 => Type::Symbol(int(rng, &[1, 2, 4, 8]), Names::Table(&LABELS)),
        8 => Type::Flags(int(rng, &[1, 8]), Names::Bitflags(|at| FLAGS.get(at).copied())),
        9 | 10 => match any_type(rng, depth - 1) {
            Absent => Absent,
            inner => Type::Option(inner),
        },
        _ => *group(rng, depth - 1),
    }))
}

/// A group whose fields nest up to `depth` deep. Every other one has a format.
pub fn group(rng: &mut Rng, depth: u32) -> &'static Type {
    let has_format = rng.bool();
    let mut names = [&NAMES[..], if has_format { &[] } else { &KEYS }].concat();
    // The first names clash the most.
    names.truncate(pick(rng, &[9, usize::MAX]));
    rng.shuffle(&mut names);
    names.truncate(rng.usize(1..7));
    let field = |name| {
        let ty = any_type(rng, depth);
        let is_unsigned = matches!(ty, Type::Int(Int { signed: false, .. }));
        let roles = [Role::Plain, Role::Hex, Role::Sum];
        Field { name, ty, role: if is_unsigned { pick(rng, &roles) } else { Role::Plain } }
    };
    let fields = Vec::from_iter(names.into_iter().map(field)).leak();
    let format = has_format.then(|| format(rng, fields).leak());
    let template = format.map(|text| Template::compile(text, fields, None).unwrap());
    Box::leak(Box::new(Type::Group(fields, template)))
}

fn format(rng: &mut Rng, fields: &[Field]) -> String {
    let mut text = String::new();
    for _ in 0..rng.u8(..8) {
        text += pick(rng, &["", " ", "é=", "{{", "}}", "\"\\", "*/", "\n", "/* tracegate: "]);
        let Field { name, ty, .. } = pick(rng, fields);
        let inner = ty.fields().iter().find(|it| NAMES.contains(&it.name) && rng.bool());
        text += &inner.map_or(format!("{{{name}:"), |it| format!("{{{name}.{}:", it.name));
        for parts in [
            &["", "", "<", "^", "é>"][..],
            &["", "", "+"],
            &["", "#"],
            &["", "", "0"],
            &["", "3", "18"],
            &["", "", ".2"],
            &["", "", "?", "x", "X?", "b", "e", "d"],
        ] {
            text += pick(rng, parts);
        }
        text += "}";
    }
    text
}

/// Draws values, and works out what babeltrace2 must print for them.
pub struct Values<'r> {
    pub rng: &'r mut Rng,
    pub bytes: Vec<u8>,
}

/// A name as the tests compare it. They leave out its underscores, to which a clash adds.
pub fn bare_name(name: &str) -> String {
    name.replace('é', "u00e9").replace(|letter: char| !letter.is_ascii_alphanumeric(), "")
}

fn braced(members: &[String]) -> String {
    if members.is_empty() { "{ }".into() } else { format!("{{ {} }}", members.join(", ")) }
}

fn array(items: impl Iterator<Item = String>) -> String {
    let items = Vec::from_iter(items.enumerate().map(|(at, item)| format!("[{at}] = {item}")));
    if items.is_empty() { "[ ]".into() } else { format!("[ {} ]", items.join(", ")) }
}

fn labelled(label: Option<&str>, value: i128) -> String {
    let label = label.map_or("<unknown>".into(), |it| format!("{it:?}"));
    format!("( {label} : container = {value} )")
}

impl Values<'_> {
    /// Appends a value that takes one member in TSDL, or else a struct around its members.
    pub fn value(&mut self, ty: &Type, role: Role) -> String {
        let unsigned = |bytes| Int { bytes, signed: false };
        match *ty {
            Type::Int(Int { bytes: 16, signed }) => {
                let (low, high) = (self.bits(unsigned(8)), self.bits(Int { bytes: 8, signed }));
                let high = if signed { high.to_string() } else { format!("{high:#X}") };
                format!("{{ low = {low:#X}, high = {high} }}")
            }
            Type::Int(int) if role == Role::Hex => format!("{:#X}", self.bits(int)),
            Type::Int(int) => self.bits(int).to_string(),
            Type::Pointer => format!("{:#X}", self.bits(unsigned(8))),
            Type::Bool => {
                let truth = self.rng.bool();
                self.bytes.push(truth.into());
                labelled(Some(&truth.to_string()), truth.into())
            }
            Type::F32 | Type::F64 => {
                let (float, text) = pick(self.rng, &FLOATS);
                match ty {
                    Type::F32 => self.bytes.extend((float as f32).to_le_bytes()),
                    _ => self.bytes.extend(float.to_le_bytes()),
                }
                text.into()
            }
            Type::Duration => {
                let (seconds, nanos) = (self.bits(unsigned(8)), self.rng.u32(..1_000_000_000));
                self.bytes.extend(nanos.to_le_bytes());
                format!("{{ secs = {seconds}, nanos = {nanos} }}")
            }
            Type::Socket => {
                let ip = self.members("ip", &Type::Ip, role).join(", ");
                let (port, scope) = (self.bits(unsigned(2)), self.bits(unsigned(4)));
                format!("{{ {ip}, port = {port}, scope = {scope} }}")
            }
            Type::Symbol(int, names) => {
                let value = self.bits(int);
                let label = names.iter().find(|(_, known)| *known == value).map(|it| it.0);
                // An enum with a value above `i64::MAX` is declared as signed.
                labelled(label, (value as i64).into())
            }
            Type::Flags(int, _) => {
                let bits = self.bits(int) as u128 & int.ones();
                let mut parts = vec![("A", 0, 1), ("A", 1, 1), ("frombit2", 2, 1)];
                parts.extend([("frombit2", 3, 1), ("frombit4", 4, 3), ("Bool", 7, 1)]);
                parts.extend((int.bytes == 8).then_some(("frombit8", 8, 56)));
                let part = |(name, at, size): (&str, u8, u8)| {
                    format!("{name} = {}", bits >> at & !(!0 << size))
                };
                braced(&Vec::from_iter(parts.into_iter().map(part)))
            }
            Type::Group(fields, _) => {
                let each = fields.iter().flat_map(|it| self.members(it.name, it.ty, it.role));
                braced(&Vec::from_iter(each))
            }
            _ => braced(&self.members("value", ty, role)),
        }
    }

    /// Appends a field's value, and returns its members.
    fn members(&mut self, name: &str, ty: &Type, role: Role) -> Vec<String> {
        let name = bare_name(name);
        let after = |suffix, first: String, value: String| {
            vec![format!("{name}{suffix} = {first}"), format!("{name} = {value}")]
        };
        match ty {
            Type::Absent => Vec::new(),
            Type::Char => {
                let (letter, mut bytes) = (pick(self.rng, &['a', 'é', '🦀']), [0; 4]);
                letter.encode_utf8(&mut bytes);
                self.bytes.extend(bytes);
                vec![format!("{name} = \"{letter}\"")]
            }
            Type::Str | Type::Text => {
                let text = pick(self.rng, &["", "a", "é\"\\", "line\nbreak", "{}*/"]);
                self.bytes.extend((text.len() as u32).to_le_bytes());
                self.bytes.extend(text.bytes());
                after("len", text.len().to_string(), format!("{text:?}"))
            }
            Type::List(item) => {
                let count = self.rng.u32(..4);
                self.bytes.extend(count.to_le_bytes());
                after("len", count.to_string(), array((0..count).map(|_| self.value(item, role))))
            }
            Type::Option(inner) => {
                let tag = self.rng.u8(..2);
                self.bytes.push(tag);
                let value = if tag == 1 { self.value(inner, role) } else { braced(&[]) };
                let label = ["none", "some"][usize::from(tag)];
                after("tag", labelled(Some(label), tag.into()), braced(&[value]))
            }
            Type::Ip => {
                let versions = [(4, 4, Role::Plain), (6, 16, Role::Hex)];
                let (version, count, role) = pick(self.rng, &versions);
                self.bytes.push(version);
                let octet = Type::Int(Int { bytes: 1, signed: false });
                let octets = array((0..count).map(|_| self.value(&octet, role)));
                let tag = labelled(Some(&format!("v{version}")), version.into());
                after("tag", tag, braced(&[octets]))
            }
            other => vec![format!("{name} = {}", self.value(other, role))],
        }
    }

    /// Appends an integer of up to eight bytes, often one that has a label, and returns it.
    fn bits(&mut self, int: Int) -> i128 {
        let choices = [pick(self.rng, &LABELS).1, self.rng.i128(..)];
        let bits = pick(self.rng, &choices);
        self.bytes.extend(&bits.to_le_bytes()[..int.bytes.into()]);
        let unused = 128 - 8 * int.bytes;
        if int.signed { bits << unused >> unused } else { bits & int.ones() as i128 }
    }
}
