//! Crates that are written and built on the spot, to measure the compiler's time and output.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

pub const TRACEGATE: &str =
    concat!("tracegate = { path = '", env!("CARGO_MANIFEST_DIR"), "/../../runtime' }");
pub const TRACING: &str =
    "tracing = '0.1'\ntracing-subscriber = { version = '0.3', features = ['env-filter'] }";

pub struct Crate(tempfile::TempDir);

impl Crate {
    /// It gets the versions that the benchmark itself is locked to.
    pub fn new(dependencies: &str) -> Self {
        let made = Self(tempfile::tempdir().unwrap());
        fs::create_dir(made.path("src")).unwrap();
        made.write("fn main() {}");
        made.depend_on(dependencies);
        made
    }

    /// Replaces its dependencies. What is built already is kept.
    pub fn depend_on(&self, dependencies: &str) {
        let manifest = format!(
            "[package]\nname = 'subject'\nedition = '2024'\n[dependencies]\n{dependencies}\n"
        );
        fs::write(self.path("Cargo.toml"), manifest).unwrap();
        let lock = Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock");
        fs::copy(lock, self.path("Cargo.lock")).unwrap();
        self.cargo(&["fetch"]);
    }

    fn path(&self, inside: &str) -> PathBuf {
        self.0.path().join(inside)
    }

    fn write(&self, source: &str) {
        fs::write(self.path("src/main.rs"), source).unwrap();
    }

    /// Seconds.
    fn cargo(&self, arguments: &[&str]) -> f64 {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(arguments)
            .current_dir(self.0.path())
            .env_remove("CARGO_TARGET_DIR")
            .env("CARGO_INCREMENTAL", "0");
        let start = Instant::now();
        succeed(&mut cargo);
        start.elapsed().as_secs_f64()
    }

    /// Seconds on the clock, and of all processors together.
    pub fn clean_build(&self) -> [f64; 2] {
        self.cargo(&["clean"]);
        let before = children_processor_time();
        [self.cargo(&["build", "--offline"]), children_processor_time() - before]
    }

    /// Seconds for a debug build of `source`, with the dependencies built already.
    pub fn build(&self, source: &str) -> f64 {
        self.write(source);
        self.cargo(&["build", "--offline"])
    }

    /// What the last debug build prints.
    pub fn run(&self) -> String {
        succeed(Command::new(self.path("target/debug/subject")).current_dir(self.0.path()))
    }

    /// Bytes of `.text` in a release build of `source`.
    pub fn text_size(&self, source: &str) -> f64 {
        self.write(source);
        self.cargo(&["build", "--offline", "--release"]);
        let sections =
            succeed(Command::new("size").arg("-A").arg(self.path("target/release/subject")));
        let size = sections
            .lines()
            .find_map(|line| line.strip_prefix(".text ")?.split_whitespace().next());
        size.unwrap().parse().unwrap()
    }
}

/// Seconds that the children which have ended spent in user and kernel mode.
fn children_processor_time() -> f64 {
    let status = fs::read_to_string("/proc/self/stat").unwrap();
    let after_name = status.rsplit(") ").next().unwrap();
    let ticks = after_name.split(' ').skip(13).take(2).map(|it| it.parse::<f64>().unwrap());
    ticks.sum::<f64>() / 100.0
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|cause| panic!("cannot run {command:?}: {cause}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// A way to write a program with many sites. `#` stands for a site's number, and `FIELDS` for its
/// [`distinct_fields`].
pub struct Sites {
    pub name: &'static str,
    pub dependencies: &'static str,
    pub prelude: &'static str,
    pub set_up: &'static str,
    /// What each site needs outside its function.
    pub item: &'static str,
    pub statement: &'static str,
}

impl Sites {
    /// Ten sites to a function, all with the same four values. `main` prints its milliseconds.
    pub fn program(&self, count: usize) -> String {
        let numbered = |template: &str, site: usize| {
            let template = template.replace("FIELDS", &distinct_fields(site));
            template.replace("#[", "\0").replace('#', &site.to_string()).replace('\0', "#[")
        };
        let mut source =
            format!("#![allow(unused)]\nuse std::hint::black_box;\n{}\n", self.prelude);
        let mut calls = String::new();
        for first in (0..count).step_by(10) {
            let sites = first..count.min(first + 10);
            source.extend(sites.clone().map(|site| numbered(self.item, site) + "\n"));
            let body: String = sites.map(|site| numbered(self.statement, site) + "\n").collect();
            source += &format!(
                "#[inline(never)] fn f{first}(seq: u64, addr: u64, size: u32, dev: &str) {{\n{body}}}\n"
            );
            calls += &format!("f{first}, ");
        }
        source
            + &format!(
                "static ALL: &[fn(u64, u64, u32, &str)] = &[{calls}];
             fn main() {{
                 let start = std::time::Instant::now();
                 {}
                 black_box(ALL).iter().for_each(|function| function(1, 2, 3, \"hfi1_0\"));
                 println!(\"{{}}\", start.elapsed().as_secs_f64() * 1e3);
             }}",
                self.set_up
            )
    }
}

/// Three integers and a string. The first 256 sites differ in the integers' widths or in the string's
/// position, so that no two of them can share an encoder.
fn distinct_fields(site: usize) -> String {
    // An odd factor visits every layout once, and spreads a few sites over all of them.
    let layout = site * 157 % 256;
    let integer = |(digit, name)| format!("{name}: u{}", 8 << (layout >> (2 * digit) & 3));
    let mut fields = Vec::from_iter(["seq", "addr", "size"].into_iter().enumerate().map(integer));
    fields.insert(layout >> 6, "dev: &'a str".to_owned());
    fields.join(", ")
}

const CATEGORIES: &str = "use tracegate::*; #[derive(Categories)] enum Sim { Mem }";
const SUBSCRIBE: &str = "tracing_subscriber::fmt::init();";

pub const BY_HAND: Sites = Sites {
    name: "by hand",
    dependencies: "",
    prelude: "use std::sync::atomic::{AtomicU8, Ordering::Relaxed}; static GATE: AtomicU8 = AtomicU8::new(0);
              #[cold] #[inline(never)] fn print(text: std::fmt::Arguments) { eprintln!(\"{text}\") }",
    set_up: "black_box(&GATE);",
    item: "",
    statement: r#"if GATE.load(Relaxed) != 0 { print(format_args!("site # {seq} {addr} {size} {dev}")) }"#,
};

pub const TRACE: Sites = Sites {
    name: "trace!",
    dependencies: TRACEGATE,
    prelude: CATEGORIES,
    set_up: r#"configure("sim").unwrap(); set_output("ctf:trace").unwrap();"#,
    item: "",
    statement: r#"trace!(Sim::Mem, "site # {seq} {addr} {size} {dev}");"#,
};

pub const EVENT: Sites = Sites {
    name: "an event type and its emit!",
    item: r#"#[trace_event(Sim::Mem, "site # {seq} {addr} {size} {dev}")] struct E#<'a> { FIELDS }"#,
    statement: "emit!(E# { seq: seq as _, addr: addr as _, size: size as _, dev });",
    ..TRACE
};

pub const FUNCTION: Sites = Sites {
    name: "a function",
    item: "#[inline(never)] fn g#(seq: u64, dev: &str) { black_box((seq + #, dev)); }",
    statement: "g#(seq, dev);",
    ..BY_HAND
};

pub const TRACED_FUNCTION: Sites = Sites {
    name: "a function with #[trace_event]",
    item: "#[inline(never)] #[trace_event(Sim::Mem)] fn g#(seq: u64, dev: &str) { black_box((seq + #, dev)); }",
    statement: FUNCTION.statement,
    ..TRACE
};

pub const LOG: Sites = Sites {
    name: "log",
    dependencies: "log = '0.4'",
    prelude: "",
    set_up: "log::set_max_level(black_box(log::LevelFilter::Off));",
    item: "",
    statement: r#"log::debug!("site # {seq} {addr} {size} {dev}");"#,
};

pub const TRACING_EVENT: Sites = Sites {
    name: "tracing, with four fields",
    statement: r#"tracing::debug!(seq, addr, size, dev, "site #");"#,
    ..TRACING_MESSAGE
};

pub const TRACING_MESSAGE: Sites = Sites {
    name: "tracing, with only a format",
    dependencies: TRACING,
    set_up: SUBSCRIBE,
    statement: r#"tracing::debug!("site # {seq} {addr} {size} {dev}");"#,
    ..LOG
};

pub const INSTRUMENTED_FUNCTION: Sites = Sites {
    name: "a function with #[instrument]",
    item: "#[inline(never)] #[tracing::instrument(skip_all)] fn g#(seq: u64, dev: &str) { black_box((seq + #, dev)); }",
    statement: FUNCTION.statement,
    ..TRACING_EVENT
};

/// A program with one catalog of `count` entries, which prints the milliseconds that its index takes.
pub fn catalog(count: usize) -> String {
    let variant = |code| {
        format!(
            "#[error(\"failure {code} on {{0}}\")] #[catalog(code = {code}, help = \"try again\")] V{code}(u32),\n"
        )
    };
    format!(
        "#![allow(unused)]
         use tracegate::catalog;
         #[derive(Debug, tracegate::ErrorCatalog)] #[catalog(prefix = \"ERR\")] enum Failure {{ {} }}
         fn main() {{
             let start = std::time::Instant::now();
             catalog::check(&catalog::json()).unwrap();
             assert!(catalog::lookup(\"ERR{count}\").is_ok() && !catalog::markdown().is_empty());
             println!(\"{{}}\", start.elapsed().as_secs_f64() * 1e3);
         }}",
        (1..=count).map(variant).collect::<String>()
    )
}
