//! Lists of outputs: `stderr[only=nic:info],ctf:run[last=64M]`.

use super::known::Known;
use super::{Fault, Loader, Rules, Source, SpecError, split};
use crate::text::names::{nearest, same};
use std::format;
use std::string::String;
use std::sync::Arc;
use std::vec::Vec;

/// A record's outputs are the bits of a `u64`, and one may be needed to stand in for a bad one.
const MOST_OUTPUTS: usize = 63;
const PLACEHOLDERS: [&str; 4] = ["rank", "job", "pid", "host"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Stderr,
    Stdout,
    Text,
    Jsonl,
    Ctf,
    Ring,
    Chrome,
    Summary,
    Log,
    Tracing,
    Test,
}

#[derive(Clone, Copy, PartialEq)]
enum Path {
    Never,
    Optional,
    Required,
}

struct Grammar {
    name: &'static str,
    kind: Kind,
    path: Path,
    options: &'static [&'static str],
    /// The feature that this build lacks for it.
    lacks: Option<&'static str>,
}

const GRAMMAR: [Grammar; 11] = {
    const fn row(
        name: &'static str,
        kind: Kind,
        path: Path,
        options: &'static [&'static str],
        lacks: Option<&'static str>,
    ) -> Grammar {
        Grammar { name, kind, path, options, lacks }
    }
    let recorders = if cfg!(feature = "recorders") { None } else { Some("recorders") };
    let log = if cfg!(feature = "log") { None } else { Some("log") };
    let tracing = if cfg!(feature = "tracing") { None } else { Some("tracing") };
    [
        row("stderr", Kind::Stderr, Path::Never, &["only", "buffered"], None),
        row("stdout", Kind::Stdout, Path::Never, &["only", "buffered"], None),
        row("text", Kind::Text, Path::Required, &["only", "buffered", "append"], None),
        row("jsonl", Kind::Jsonl, Path::Required, &["only", "buffered", "append"], None),
        row("ctf", Kind::Ctf, Path::Required, &["only", "last"], recorders),
        row("ring", Kind::Ring, Path::Never, &["only", "last"], recorders),
        row("chrome", Kind::Chrome, Path::Required, &["only"], recorders),
        row("summary", Kind::Summary, Path::Optional, &["only"], recorders),
        row("log", Kind::Log, Path::Never, &["only"], log),
        row("tracing", Kind::Tracing, Path::Never, &["only"], tracing),
        row("test", Kind::Test, Path::Never, &["only"], None),
    ]
};

/// One output, as it was asked for.
#[derive(Clone)]
pub(crate) struct Request {
    pub target: Target,
    pub only: Option<Arc<Rules>>,
}

/// All that decides which output is opened. Two that are equal can share one.
#[derive(Clone, PartialEq)]
pub(crate) struct Target {
    pub kind: Kind,
    pub path: Option<String>,
    pub buffered: bool,
    pub append: bool,
    pub last: Option<usize>,
}

impl Request {
    pub(crate) const fn plain(kind: Kind) -> Self {
        let target = Target { kind, path: None, buffered: false, append: false, last: None };
        Self { target, only: None }
    }
}

/// Each entry of the list, or what is wrong with it.
pub(crate) fn parse(list: &str, known: &Known) -> Vec<Result<Request, SpecError>> {
    let mut entries: Vec<Result<Request, SpecError>> = Vec::new();
    for text in split::list(list, ",\n") {
        if entries.len() == MOST_OUTPUTS {
            let message = format!("there are at most {MOST_OUTPUTS} outputs");
            entries.push(Err(Fault::new(text, message).within(text)));
            break;
        }
        let entry = entry(text, known).and_then(|request| {
            let collides = |earlier: &Request| earlier.target.collides_with(&request.target);
            if entries.iter().any(|earlier| earlier.as_ref().is_ok_and(collides)) {
                return Err(Fault::new(text, "an earlier output writes there too").within(text));
            }
            Ok(request)
        });
        entries.push(entry);
    }
    entries
}

impl Target {
    fn collides_with(&self, other: &Self) -> bool {
        match self.path.as_deref() {
            Some(path) if path != "-" && !path.starts_with("/dev/") => self.path == other.path,
            _ => self.kind == Kind::Ring && other.kind == Kind::Ring,
        }
    }
}

fn entry(text: &str, known: &Known) -> Result<Request, SpecError> {
    let quoted = |fault: Fault<'_>| fault.within(text);
    let (head, mut brackets) = split::before_bracket(text);
    let (grammar, path) = kind_and_path(head).map_err(quoted)?;
    let mut request = Request::plain(grammar.kind);
    request.target.path = path.map(String::from);
    while brackets.starts_with('[') {
        let options;
        (options, brackets) = split::bracket(brackets).map_err(quoted)?;
        for option in split::list(options, ",") {
            if let Some(spec) = apply(option, grammar, &mut request.target).map_err(quoted)? {
                let mut loader = Loader::new(known);
                request.only = Some(Arc::new(Rules::only(&loader.load(spec))));
                loader.strictly(Source::Program).map_err(|error| error.inside(&"in `only`"))?;
            }
        }
    }
    if !brackets.is_empty() {
        return Err(quoted(Fault::new(brackets, "an output ends at its options; add a comma")));
    }
    Ok(request)
}

fn kind_and_path(head: &str) -> Result<(&'static Grammar, Option<&str>), Fault<'_>> {
    let named = |word: &str| GRAMMAR.iter().find(|grammar| same(word, grammar.name));
    let halves = head.split_once(':').filter(|_| !head.starts_with(['"', '\'']));
    let (word, path) = halves.map_or((head, None), |(w, p)| (w.trim(), Some(p.trim())));
    let is_drive = word.len() == 1 && path.is_some_and(|path| path.starts_with(['\\', '/']));
    let is_path = is_drive || word.contains(['.', '/', '\\']);
    let path = if is_path { Some(head) } else { path }.map(split::inside_quotes).transpose()?;
    let name =
        match path.filter(|_| is_path).map(|path| path.trim_end_matches('/').rsplit('.').next()) {
            Some(Some(ending)) if same(ending, "jsonl") || same(ending, "ctf") => ending,
            Some(Some(ending)) if same(ending, "json") => "chrome",
            Some(_) => "text",
            None => word,
        };
    let Some(grammar) = named(name) else {
        let mut kinds = Vec::new();
        for grammar in &GRAMMAR {
            kinds.push(grammar.name);
        }
        let near = nearest(word, &kinds);
        return Err(Fault::new(word, "no such kind of output, and a path has a dot or a slash")
            .nearest(near));
    };
    let name = grammar.name;
    if let Some(feature) = grammar.lacks {
        return Err(Fault::new(head, format!("`{name}` needs tracegate's feature `{feature}`")));
    }
    match (grammar.path, path) {
        (Path::Never, Some(path)) => Err(Fault::new(path, format!("`{name}` takes no path"))),
        (Path::Required, None) | (_, Some("")) => {
            Err(Fault::new(head, format!("`{name}` needs a path, as in `{name}:trace`")))
        }
        (_, Some("-" | "/dev/stdout" | "/dev/stderr"))
            if matches!(grammar.kind, Kind::Ctf | Kind::Chrome) =>
        {
            Err(Fault::new(head, format!("`{name}` cannot go to a standard stream")))
        }
        (_, Some(path)) => check_placeholders(path).map(|()| (grammar, Some(path))),
        (_, None) => Ok((grammar, None)),
    }
}

fn check_placeholders(path: &str) -> Result<(), Fault<'_>> {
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
    target: &mut Target,
) -> Result<Option<&'t str>, Fault<'t>> {
    let (key, value) =
        option.split_once('=').map_or((option, None), |(k, v)| (k.trim(), Some(v.trim())));
    match (grammar.options.iter().find(|known| same(key, known)).copied(), value) {
        (Some("buffered"), None) => target.buffered = true,
        (Some("append"), None) => target.append = true,
        (Some("last"), Some(size)) => target.last = Some(parse_size(size)?),
        (Some("only"), Some(spec)) if !spec.is_empty() => {
            return split::inside_quotes(spec).map(Some);
        }
        (Some("last"), None) => return Err(Fault::new(key, "write a size, as in `last=64M`")),
        (Some("only"), _) => return Err(Fault::new(key, "write a spec, as in `only=nic:info`")),
        (Some(_), _) => return Err(Fault::new(option, "this option takes no value")),
        (None, _) => {
            let (name, options) = (grammar.name, grammar.options.join("`, `"));
            let message = format!(
                "`{name}` takes the options `{options}`, and a spec with commas needs quotes"
            );
            return Err(Fault::new(key, message));
        }
    }
    Ok(None)
}

fn parse_size(text: &str) -> Result<usize, Fault<'_>> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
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
