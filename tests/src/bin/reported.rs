//! `reported SCENE [TEXT]` reports errors.

use std::error::Error;
use std::panic::Location;
use tracegate::{ErrorCatalog, error, report};

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "APP", url = "https://example.com/errors/{code}")]
enum App {
    /// The program could not be set up.
    #[error("cannot start")]
    #[catalog(code = 1, exit_code = 78)]
    Start(#[source] Box<dyn Error>),
    #[error("cannot reload")]
    #[catalog(code = 2, help = "restart", url = "https://example.com/reload")]
    Reload(#[source] Config),
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "CFG", code = 1, help = "mend {0}")]
#[error("{0} is wrong")]
struct Config(String, #[source] Box<dyn Error>);

#[derive(Debug, ErrorCatalog)]
#[error("it failed")]
struct Located(#[source] Box<dyn Error>, &'static Location<'static>);

fn config(text: &str) -> Config {
    Config(text.into(), format!("{text}?").into())
}

fn parser_error(parser: &str, text: &str) -> Box<dyn Error> {
    match parser {
        "regex" => regex_syntax::parse(text).unwrap_err().into(),
        _ => toml::de::DeTable::parse(text).unwrap_err().into(),
    }
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["eprintln", parser, text] => eprintln!("{}", parser_error(parser, text)),
        ["report", parser, text] => report!(parser_error(parser, text)),
        ["cause", parser, text] => report!(App::Start(parser_error(parser, text))),
        ["all", text] => {
            report!(App::Start(config(text).into()));
            report!(App::Reload(config(text)));
            report!(text);
            error!("{text}");
        }
        ["origins"] => {
            let inner = Located("x".into(), Location::caller());
            report!(Located(inner.into(), Location::caller()));
        }
        ["many"] => (0..1100).for_each(|n| report!(App::Start(config(&n.to_string()).into()))),
        ["index"] => {
            use tracegate::catalog::{explain, json, markdown};
            print!("{}\0{}\0{}", explain("APP1").unwrap(), markdown(), json());
        }
        _ => panic!("unknown scene {arguments:?}"),
    }
}
