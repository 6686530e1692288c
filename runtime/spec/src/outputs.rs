//! Lists of outputs: `stderr[only=nic:info],ctf:run[last=64M]`.

use crate::hist::{self, HistOptions};
use crate::index::SiteIndex;
use crate::load::option_spec;
use crate::rules::Rules;
use crate::split;
use crate::{Fault, SpecError};
use std::sync::Arc;
use tracegate_core::text::names::same;

/// A record's outputs are the bits of a `u64`, and the user's sinks take one.
pub const MOST_OUTPUTS: usize = 63;
const PLACEHOLDERS: [&str; 4] = ["rank", "job", "pid", "host"];

/// How one kind of output is written in a list.
#[derive(Clone, Copy)]
pub struct Grammar {
    pub name: &'static str,
    pub path: PathRule,
    /// The ending, without its dot, by which a bare path means this kind.
    pub ending: Option<&'static str>,
    /// Its options, beside `only` and `signals`.
    pub options: &'static [&'static str],
    /// Whether a list may have only one of this kind.
    pub is_unique: bool,
    /// The feature that this build lacks for it.
    pub lacks: Option<&'static str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PathRule {
    Never,
    Optional,
    Required,
    /// A path is required, and must not be a standard stream.
    RequiredFile,
}

impl Grammar {
    pub const fn new(name: &'static str, path: PathRule, options: &'static [&'static str]) -> Self {
        Self { name, path, ending: None, options, is_unique: false, lacks: None }
    }
}

/// One output, as it was asked for.
#[derive(Clone)]
pub struct Request {
    pub target: Target,
    pub only: Option<Arc<Rules>>,
    /// The option `signals`, if it was given: whether a signal finishes the outputs.
    pub signals: Option<bool>,
}

/// All that decides which output is opened. Two that are equal can share one.
#[derive(Clone, Default, PartialEq)]
pub struct Target {
    /// The name in its grammar.
    pub kind: &'static str,
    pub path: Option<String>,
    /// The folder that a relative path starts from, if not the current one.
    pub folder: Option<std::path::PathBuf>,
    pub last: Option<usize>,
    pub clock: Clock,
    // Each kind of output reads at most one of these.
    pub lines: LineFileOptions,
    pub ctf: CtfOptions,
    pub hist: HistOptions,
}

/// The option `clock`.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Clock {
    #[default]
    System,
    /// The process keeps the cycle counter with any number of threads.
    Fast,
    /// The output measures in simulated time.
    Cycle,
}

/// The options of the outputs that write a line for each record.
#[derive(Clone, Default, PartialEq)]
pub struct LineFileOptions {
    pub buffered: bool,
    pub append: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct CtfOptions {
    /// `deferred=off`: the output stores a message's text, not its arguments.
    pub formats_messages: bool,
    /// How many earlier runs to keep, if the rest are to be deleted.
    pub keep: Option<usize>,
}

impl Request {
    /// Asks for an output with no path and no options.
    pub fn plain(kind: &'static str) -> Self {
        Self { target: Target { kind, ..Target::default() }, only: None, signals: None }
    }
}

/// Returns each entry of the list, or what is wrong with it.
pub fn parse(list: &str, kinds: &[Grammar], index: &SiteIndex) -> Vec<Result<Request, SpecError>> {
    let mut entries: Vec<Result<Request, SpecError>> = Vec::new();
    for text in split::list(list, &[',', '\n']) {
        if entries.len() == MOST_OUTPUTS {
            let message = format!("there are at most {MOST_OUTPUTS} outputs");
            entries.push(Err(Fault::new(text, message).within(text)));
            break;
        }
        let entry = entry(text, kinds, index).and_then(|(request, grammar)| {
            let collides =
                |earlier: &Request| earlier.target.collides_with(&request.target, grammar);
            if entries.iter().flatten().any(collides) {
                return Err(Fault::new(text, "an earlier output writes there too").within(text));
            }
            Ok(request)
        });
        entries.push(entry);
    }
    entries
}

impl Target {
    pub fn is_by_cycle(&self) -> bool {
        self.clock == Clock::Cycle
    }

    /// Where `path` leads from this target's folder.
    pub fn locate(&self, path: &str) -> std::io::Result<std::path::PathBuf> {
        std::path::absolute(self.folder.as_deref().unwrap_or("".as_ref()).join(path))
    }

    fn collides_with(&self, other: &Self, grammar: &Grammar) -> bool {
        match self.path.as_deref() {
            Some(path) if path != "-" && !path.starts_with("/dev/") => self.path == other.path,
            _ => grammar.is_unique && self.kind == other.kind,
        }
    }
}

fn entry<'g>(
    text: &str,
    kinds: &'g [Grammar],
    index: &SiteIndex,
) -> Result<(Request, &'g Grammar), SpecError> {
    let quoted = |fault: Fault<'_>| fault.within(text);
    let (head, mut brackets) = split::before_bracket(text);
    let (grammar, path) = kind_and_path(head, kinds).map_err(quoted)?;
    let mut request = Request::plain(grammar.name);
    request.target.path = path.map(String::from);
    let ending = path.and_then(|path| path.rsplit_once('.')).map_or("", |(_, ending)| ending);
    request.target.hist.json = grammar.options.contains(&"json") && same(ending, "json");
    let mut hist = hist::Typed::default();
    while brackets.starts_with('[') {
        let options;
        (options, brackets) = split::bracket(brackets).map_err(quoted)?;
        for option in split::list(options, &[',']) {
            if let Some(spec) = apply(option, grammar, &mut request, &mut hist).map_err(quoted)? {
                request.only = Some(Arc::new(Rules::only(&option_spec("only", spec, index)?)));
            }
        }
    }
    if !brackets.is_empty() {
        return Err(quoted(Fault::new(brackets, "an output ends at its options; add a comma")));
    }
    check_rotation(text, &request.target).map_err(quoted)?;
    if grammar.options.contains(&"by") {
        let options = hist.check(text, index, request.only.as_deref())?;
        request.target.hist = HistOptions { json: request.target.hist.json, ..options };
    }
    Ok((request, grammar))
}

/// `last` renames a file of lines, so that must be a file of this process's own.
fn check_rotation<'t>(text: &'t str, target: &Target) -> Result<(), Fault<'t>> {
    let path = target.path.as_deref().unwrap_or_default();
    let is_stream = matches!(path, "-" | "/dev/stdout" | "/dev/stderr")
        || ["/dev/fd/", "/proc/"].iter().any(|folder| path.starts_with(folder));
    let message = match target.last {
        Some(_) if target.lines.append => {
            "`last` drops old lines and `append` keeps them; choose one"
        }
        Some(_) if is_stream => "`last` needs a file; `ring` keeps the newest records for stderr",
        _ => return Ok(()),
    };
    Err(Fault::new(text, message))
}

fn kind_and_path<'t, 'g>(
    head: &'t str,
    kinds: &'g [Grammar],
) -> Result<(&'g Grammar, Option<&'t str>), Fault<'t>> {
    let named = |word: &str| kinds.iter().find(|grammar| same(word, grammar.name));
    let is_quoted = head.starts_with(['"', '\'']);
    let (word, path) = if is_quoted { (head, None) } else { split::pair(head, ':') };
    let is_drive = word.len() == 1 && path.is_some_and(|path| path.starts_with(['\\', '/']));
    let is_path = is_drive || word.contains(['.', '/', '\\']);
    let path = if is_path { Some(head) } else { path }.map(split::inside_quotes).transpose()?;
    let grammar = match path.filter(|_| is_path) {
        Some(path) => {
            let ending = path.trim_end_matches('/').rsplit('.').next().unwrap_or_default();
            let has_ending = |kind: &&Grammar| kind.ending.is_some_and(|own| same(own, ending));
            kinds.iter().find(has_ending).or(named("text"))
        }
        None => named(word),
    };
    let Some(grammar) = grammar else {
        if same(word, "signals") {
            return Err(Fault::new(word, "this is an option, as in `summary[signals]`"));
        }
        let fault = Fault::new(word, "no such kind of output, and a path has a dot or a slash");
        return Err(fault.nearest_of(&Vec::from_iter(kinds.iter().map(|grammar| grammar.name))));
    };
    let name = grammar.name;
    if let Some(feature) = grammar.lacks {
        return Err(Fault::new(head, format!("`{name}` needs tracegate's feature `{feature}`")));
    }
    match (grammar.path, path) {
        (PathRule::Never, Some(path)) => Err(Fault::new(path, format!("`{name}` takes no path"))),
        (PathRule::Required | PathRule::RequiredFile, None) | (_, Some("")) => {
            Err(Fault::new(head, format!("`{name}` needs a path, as in `{name}:trace`")))
        }
        (PathRule::RequiredFile, Some("-" | "/dev/stdout" | "/dev/stderr")) => {
            Err(Fault::new(head, format!("`{name}` cannot go to a standard stream")))
        }
        (_, Some(path)) => check_placeholders(path).map(|()| (grammar, Some(path))),
        (_, None) => Ok((grammar, None)),
    }
}

pub fn check_placeholders(path: &str) -> Result<(), Fault<'_>> {
    for after_brace in path.split('{').skip(1) {
        let name = after_brace.split('}').next().unwrap_or_default();
        if !PLACEHOLDERS.contains(&name) || name == after_brace {
            return Err(Fault::new(name, "a path takes `{rank}`, `{job}`, `{pid}` and `{host}`"));
        }
    }
    Ok(())
}

/// Applies one option. For `only`, returns the spec.
fn apply<'t>(
    option: &'t str,
    grammar: &Grammar,
    Request { target, signals, .. }: &mut Request,
    hist: &mut hist::Typed<'t>,
) -> Result<Option<&'t str>, Fault<'t>> {
    let (key, value) = split::pair(option, '=');
    let options = [&["only"], grammar.options, &["signals"]].concat();
    match (options.iter().find(|known| same(key, known)).copied(), value) {
        (Some(_), _) if hist.take(key, value)? => {}
        (Some("signals"), _) => *signals = Some(parse_switch(value)?),
        (Some("queue"), None) => hist.queue = Some(key),
        (Some("json"), None) => target.hist.json = true,
        (Some("buffered"), None) => target.lines.buffered = true,
        (Some("append"), None) => target.lines.append = true,
        (Some("deferred"), _) => target.ctf.formats_messages = !parse_switch(value)?,
        (Some("keep"), _) => {
            let count = value.and_then(|count| count.parse().ok());
            let fault = Fault::new(value.unwrap_or(key), "write a number of runs, as in `keep=5`");
            target.ctf.keep = Some(count.ok_or(fault)?);
        }
        (Some("clock"), Some(clock)) if same(clock, "cycle") => target.clock = Clock::Cycle,
        (Some("clock"), Some(clock)) if same(clock, "fast") => target.clock = Clock::Fast,
        (Some("clock"), _) => {
            let advice =
                "write `clock=cycle` or `clock=fast`; without it, the clock is the system's";
            return Err(Fault::new(value.unwrap_or(key), advice));
        }
        (Some("last"), Some(size)) => target.last = Some(parse_size(size)?),
        (Some("only"), Some(spec)) if !spec.is_empty() => {
            return split::inside_quotes(spec).map(Some);
        }
        (Some("last"), None) => return Err(Fault::new(key, "write a size, as in `last=64M`")),
        (Some("only"), _) => return Err(Fault::new(key, "write a spec, as in `only=nic:info`")),
        (Some(_), _) => return Err(Fault::new(option, "this option takes no value")),
        (None, _) => {
            let (name, list) = (grammar.name, options.join("`, `"));
            let quoted = match grammar.options.contains(&"by") {
                true => "a list needs quotes, as in `by=\"unit,op\"`",
                false => "a spec with commas needs quotes",
            };
            let message = format!("`{name}` takes the options `{list}`, and {quoted}");
            return Err(Fault::new(key, message).nearest_of(&options));
        }
    }
    Ok(None)
}

/// Parses the value of an option that can be turned off. With no value, it is on.
fn parse_switch(value: Option<&str>) -> Result<bool, Fault<'_>> {
    match value {
        None => Ok(true),
        Some(word) if same(word, "on") || same(word, "off") => Ok(same(word, "on")),
        Some(word) => Err(Fault::new(word, "write `on` or `off`")),
    }
}

fn parse_size(text: &str) -> Result<usize, Fault<'_>> {
    let (digits, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let shift = match unit.trim().to_ascii_uppercase().as_str() {
        "" | "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let Some(shift) = shift.filter(|_| !digits.is_empty()) else {
        return Err(Fault::new(text, "a size is a whole number with `K`, `M` or `G`, as in `64M`"));
    };
    let size = digits.parse::<u64>().ok().and_then(|count| count.checked_mul(1 << shift));
    let size = size.filter(|size| (4 << 10..=64 << 30).contains(size));
    size.and_then(|size| size.try_into().ok())
        .ok_or_else(|| Fault::new(text, "a size is from 4K to 64G"))
}
