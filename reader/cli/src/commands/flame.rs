//! `tracegate flame`: self time by stack of spans, as a flame graph or as folded lines.

use crate::common::destination;
use crate::common::input::{ClockChoice, Input};
use crate::common::replacement::Replacement;
use crate::common::status::Status;
use crate::common::text::escaped;
use crate::common::window::{Incomplete, Window};
use anyhow::{Context, Result, bail};
use clap::{Args, ValueHint};
use inferno::flamegraph;
use std::io::Write;
use std::path::{Path, PathBuf};
use tracegate_outputs::kinds::Tree;

const EXAMPLES: &str = "\
Examples:
  tracegate flame run -o flame.svg      a picture, for a browser
  tracegate flame run -o flame.folded   lines of `outer;inner NANOSECONDS`, for other tools";

/// Folded lines have no escapes. So a semicolon in a name becomes a full-width one, and a space that would
/// begin a count becomes a no-break space.
const IN_FOLDED_LINES: [char; 2] = ['\u{ff1b}', '\u{a0}'];

/// These stand for the two while a graph is drawn. They are noncharacters, which no name has.
const WHILE_DRAWING: [char; 2] = ['\u{fdd0}', '\u{fdd1}'];

/// Draw the self time of spans as a flame graph
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flame {
    #[command(flatten)]
    input: Input,
    /// A file that ends in .svg or .folded, or - for folded lines on stdout
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: PathBuf,
    #[command(flatten)]
    clock: ClockChoice,
}

impl Flame {
    pub fn run(&self, status: &Status) -> Result<()> {
        let is_stdout = self.out == Path::new("-");
        let is_svg = match self.out.extension().map(|ending| ending.to_ascii_lowercase()) {
            Some(ending) if ending == "svg" => true,
            ending if is_stdout || ending.as_deref() == Some("folded".as_ref()) => false,
            _ => bail!("--out takes a file that ends in .svg or .folded, or - for stdout"),
        };
        destination::check(&self.out)?;
        let trace = self.input.open(status)?;
        let by_cycle = self.clock.is_by_cycle(&trace);
        let window =
            Window::new(&self.input.selection, &trace, by_cycle, Incomplete::Skip, status)?;
        status.expect_bytes(trace.size());
        let lines =
            folded(&window.summary()?.spans, if is_svg { WHILE_DRAWING } else { IN_FOLDED_LINES });
        if lines.is_empty() {
            bail!("no selected span has taken any time, so there is nothing to draw");
        }
        let text = if is_svg { draw(&lines, by_cycle)? } else { lines };
        if is_stdout {
            return status.print(text.as_bytes());
        }
        let (replacement, mut file) = Replacement::create(&self.out)?;
        file.write_all(text.as_bytes())
            .with_context(|| format!("cannot write {}", self.out.display()))?;
        replacement.commit()
    }
}

fn folded(tree: &Tree, [semicolon, space]: [char; 2]) -> String {
    let mut stack = Vec::new();
    let mut lines = String::new();
    for row in tree.rows() {
        let mut name = escaped(&row.name).replace(';', &semicolon.to_string());
        let is_count = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if let Some((start, last)) = name.rsplit_once(' ').filter(|(_, last)| is_count(last)) {
            name = format!("{start}{space}{last}");
        }
        stack.truncate(row.depth);
        stack.push(name);
        if row.node.own > 0 {
            lines += &format!("{} {}\n", stack.join(";"), row.node.own);
        }
    }
    lines
}

fn draw(lines: &str, by_cycle: bool) -> Result<String> {
    let mut options = flamegraph::Options::default();
    options.title = "Self time of spans".into();
    options.count_name = if by_cycle { "cycles" } else { "ns" }.into();
    options.name_type = "Span:".into();
    // Each name keeps its colour from one graph to the next, and no span is too short to zoom in on.
    options.deterministic = true;
    options.min_width = 0.0;
    options.text_truncate_direction = flamegraph::TextTruncateDirection::Right;
    let mut svg = Vec::new();
    flamegraph::from_lines(&mut options, lines.lines(), &mut svg)
        .context("cannot draw the graph")?;
    Ok(String::from_utf8(svg)?.replace(WHILE_DRAWING[0], ";").replace(WHILE_DRAWING[1], " "))
}
