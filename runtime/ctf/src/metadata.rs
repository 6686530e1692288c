//! CTF 1.8 metadata: the description, in TSDL, of the bytes that `packet`, `entry` and the values'
//! encoders write.

use crate::class::{Class, shape};
use crate::life::Life;
use std::fmt::{self, Display, Write};
use std::ops::Range;
use tracegate_core::record::{Outcome, Record};
use tracegate_core::site::unit_cycle;
use tracegate_core::value::{Int, Names, Role, Type, Value};
use tracegate_os::Identity;

/// The version of the layout that `docs/format.md` defines.
pub const FORMAT_VERSION: u32 = 2;

/// All that comes before the first class. `last` and `by_cycle` are the options of the output.
pub fn preamble(
    uuid: [u8; 16],
    last: Option<usize>,
    by_cycle: bool,
    identity: &Identity,
    life: &Life,
) -> String {
    let hex = format!("{:032x}", u128::from_be_bytes(uuid));
    let uuid = [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-");
    let mut env = String::new();
    let mut add = |key: &str, value: &dyn Display| env += &format!("    {key} = {value};\n");
    for (key, text) in &[
        ("hostname", &identity.host),
        ("procname", &identity.process),
        ("job", &identity.job),
        ("tracegate_boot_id", &life.boot_id),
        ("tracegate_process", &life.process),
    ] {
        text.as_deref().inspect(|text| add(key, &Quoted(text)));
    }
    identity.rank.inspect(|rank| add("rank", rank));
    last.inspect(|last| add("tracegate_last", last));
    if by_cycle {
        add("tracegate_clock", &Quoted("cycle"));
    }
    add("tracegate_began", &life.began);
    add("tracegate_wall_offset", &(life.wall_offset as i64));
    let boot = if by_cycle { 0 } else { life.wall_offset as i64 };
    format!(
        include_str!("preamble.tsdl"),
        uuid = uuid,
        format_version = FORMAT_VERSION,
        pid = identity.pid,
        env = env,
        seconds = boot.div_euclid(1_000_000_000),
        nanoseconds = boot.rem_euclid(1_000_000_000),
    )
}

/// The declaration of one class.
pub fn event(class: &Class) -> String {
    let kind = class.kind();
    let record =
        Record { category: class.category, ..Record::new(class.site, kind, Value::ABSENT) };
    let own_name = record.name().or(record.category()).unwrap_or(kind.name());
    let end = if record.is_of_a_span() { format!(":{kind}") } else { String::new() };
    let name = format!("{}:{own_name}{end}", record.subsystem());
    let (name, id, level) = (Quoted(&name), class.id, [3, 4, 6, 13, 14][class.severity as usize]);
    let mut text = format!(
        "\nevent {{\n    name = {name};\n    id = {id};\n    stream_id = 0;\n    loglevel = {level};\n"
    );

    let mut fields = Members::default();
    match class.schema {
        Type::Group(_, format) => {
            let format = format
                .map_or_else(|| default_format(class.schema), |template| template.text.into());
            if !format.is_empty() {
                text += &format!("    model.emf.uri = {};\n", Quoted(&format));
            }
            fields = Members::of(class.schema);
        }
        other => fields.add("message", other, Role::Plain),
    }
    for (scope, members) in &[("context", context(class.shape)), ("fields", fields.text)] {
        if !members.is_empty() {
            text += &format!("    {scope} := struct {{ {members}}};\n");
        }
    }
    text + "};\n"
}

fn default_format(group: &Type) -> String {
    Vec::from_iter(group.fields().iter().map(|field| format!("{0}={{{0}}}", field.name))).join(" ")
}

/// Declares the optional parts of a head, in the order of `Head::write`.
fn context(bits: u64) -> String {
    let part = |bit: u64, text| if bits & bit == 0 { "" } else { text };
    let signed = |negative: u64, signed, unsigned| {
        if bits & negative == 0 { unsigned } else { signed }
    };
    let unit = signed(unit_cycle::shape::NEGATIVE_UNIT, "s64 unit; ", "u64 unit; ");
    let cycle = signed(unit_cycle::shape::NEGATIVE_CYCLE, "s64 cycle; ", "u64 cycle; ");
    let outcomes = Outcome::ALL.map(|(_, name)| name).join(", ");
    let elapsed = if bits & shape::BY_CYCLE == 0 { "u64 elapsed_ns; " } else { "" };
    let ending = &*format!("{elapsed}enum : u8 {{ {outcomes} }} outcome; ");
    let parts = [
        part(unit_cycle::shape::UNIT, unit),
        part(unit_cycle::shape::CYCLE, cycle),
        part(shape::SUPPRESSED, "u64 suppressed; "),
        part(shape::IN_SPAN, "u64 span; "),
        part(shape::ENTER | shape::EXIT, "u64 parent; "),
        part(shape::EXIT, ending),
        part(shape::CODE, "string code; "),
    ];
    parts.concat()
}

/// The members of a TSDL struct.
#[derive(Default)]
struct Members {
    text: String,
    taken: Vec<String>,
    /// Where in `taken` the fields are that are yet to be declared.
    undeclared: Range<usize>,
}

impl Members {
    fn of(group: &Type) -> Self {
        let mut members = Self::default();
        // The fields choose their names first, so that a length or a tag is renamed if they clash.
        for field in group.fields() {
            members.claim(field.name);
        }
        for (at, field) in group.fields().iter().enumerate() {
            members.undeclared = at..group.fields().len();
            members.declare(&members.taken[at].clone(), field.ty, field.role);
        }
        members
    }

    /// Returns a name that is ASCII, unused, and no keyword. Readers strip its first underscore.
    fn claim(&mut self, wanted: &str) -> String {
        let mut name = format!("_{}", ascii_name(wanted));
        while matches!(&*name, "_Bool" | "_Complex" | "_Imaginary") || self.clashes(&name) {
            name.push('_');
        }
        self.taken.push(name.clone());
        name
    }

    /// babeltrace2 compares a new name with the earlier ones after it has stripped those, so it
    /// takes `_len` for a repeat of `__len`.
    fn clashes(&self, name: &str) -> bool {
        self.taken.iter().any(|other| other == name || other[1..] == *name)
            || self.taken[self.undeclared.clone()].iter().any(|later| *later == name[1..])
    }

    fn add(&mut self, name: &str, ty: &Type, role: Role) {
        let name = self.claim(name);
        self.declare(&name, ty, role);
    }

    fn declare(&mut self, name: &str, ty: &Type, role: Role) {
        let declaration = match ty {
            Type::Absent | Type::Generic => String::new(),
            Type::Char => format!("utf8 {name}[4]; "),
            Type::Str | Type::Text => self.sequence(name, "utf8"),
            Type::List(item) => self.sequence(name, &specifier(item, role)),
            Type::Report(_) => self.sequence(name, &specifier(&Type::Text, role)),
            Type::Option(inner) => {
                let options = format!("struct {{ }} none; {} some;", specifier(inner, role));
                self.variant(name, "none, some", &options)
            }
            Type::Ip => self.variant(name, "v4 = 4, v6 = 6", "u8 v4[4]; x8 v6[16];"),
            other => format!("{} {name}; ", specifier(other, role)),
        };
        self.text += &declaration;
    }

    /// The declarations of a length, and of that many items.
    fn sequence(&mut self, name: &str, item: &str) -> String {
        let length = self.claim(&format!("{name}_len"));
        format!("u32 {length}; {item} {name}[{length}]; ")
    }

    /// The declarations of a tag with these `labels`, and of the one of the `options` that it selects.
    fn variant(&mut self, name: &str, labels: &str, options: &str) -> String {
        let tag = self.claim(&format!("{name}_tag"));
        format!("enum : u8 {{ {labels} }} {tag}; variant <{tag}> {{ {options} }} {name}; ")
    }

    fn into_struct(self) -> String {
        format!("struct {{ {}}}", self.text)
    }
}

/// Spells a name in the letters that TSDL allows.
pub fn ascii_name(name: &str) -> String {
    let spell = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() => letter.to_string(),
        _ if letter.is_ascii() => "_".into(),
        _ => format!("u{:04x}", u32::from(letter)),
    };
    name.chars().map(spell).collect()
}

/// The type as it can stand before a name. One that takes several members gets a struct of its own.
fn specifier(ty: &Type, role: Role) -> String {
    let mut members = Members::default();
    match *ty {
        Type::Bool => return "enum : u8 { \"false\", \"true\" }".into(),
        Type::F32 => return "f32".into(),
        Type::F64 => return "f64".into(),
        Type::Pointer => return "x64".into(),
        Type::Duration => return "struct { u64 secs; u32 nanos; }".into(),
        Type::Symbol(int, names) if int.bytes <= 8 => return enumeration(int, names),
        Type::Flags(int, names) if int.bytes <= 8 => return bit_fields(int, names),
        Type::Int(int) | Type::Symbol(int, _) | Type::Flags(int, _) => return integer(int, role),
        Type::Group(..) => members = Members::of(ty),
        Type::Socket => {
            members.add("ip", &Type::Ip, Role::Plain);
            members.text += "u16 port; u32 scope; ";
        }
        _ => members.add("value", ty, role),
    }
    members.into_struct()
}

fn integer(int: Int, role: Role) -> String {
    let letter = match (role, int.signed) {
        (Role::Hex, _) => 'x',
        (_, true) => 's',
        (_, false) => 'u',
    };
    match int.bytes {
        // Readers refuse wider integers.
        16 => format!("struct {{ x64 low; {}64 high; }}", if int.signed { 's' } else { 'x' }),
        bytes => format!("{letter}{}", 8 * bytes),
    }
}

fn enumeration(int: Int, names: Names) -> String {
    let fitting = names.iter().filter(|(_, value)| int.holds((*value).into()));
    // Trace Compass refuses a literal above `i64::MAX`, so such an enum is declared as signed, with
    // the same bits.
    let signed = int.signed || fitting.clone().any(|(_, value)| value > i64::MAX.into());
    let entries =
        Vec::from_iter(fitting.map(|(name, value)| format!("{} = {}", Quoted(name), value as i64)));
    let container = integer(Int { signed, ..int }, Role::Plain);
    if entries.is_empty() {
        container
    } else {
        format!("enum : {container} {{ {} }}", entries.join(", "))
    }
}

/// A member for each bit with a name, and one for each run of bits without.
fn bit_fields(int: Int, names: Names) -> String {
    let name_of = |bit: u8| names.iter().find(|(_, value)| *value as u128 & int.ones() == 1 << bit);
    let (mut members, mut bit) = (Members::default(), 0);
    while bit < 8 * int.bytes {
        let (name, size) = match name_of(bit) {
            Some((name, _)) => (members.claim(name), 1),
            None => {
                let unnamed = (bit..8 * int.bytes).take_while(|bit| name_of(*bit).is_none());
                (members.claim(&format!("from_bit_{bit}")), unnamed.count() as u8)
            }
        };
        members.text += &format!("integer {{ size = {size}; align = 1; }} {name}; ");
        bit += size;
    }
    members.into_struct() + " align(8)"
}

/// Displays a text as a string literal of TSDL. A NUL would end it, so that becomes `\001`.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        self.0.chars().try_for_each(|letter| match letter {
            '"' | '\\' => write!(f, "\\{letter}"),
            _ if letter.is_ascii_control() => write!(f, "\\{:03o}", u32::from(letter).max(1)),
            _ => f.write_char(letter),
        })?;
        f.write_char('"')
    }
}
