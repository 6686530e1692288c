//! Prints what the program knows of its catalogs, two of which clash with the driver's.
#![deny(warnings)]

use facade::gate::{ErrorCatalog, catalog};

#[derive(Debug, ErrorCatalog)]
#[error("cannot start")]
#[catalog(crate = facade::gate, prefix = "APP", code = 1)]
pub struct Start;

#[derive(Debug, ErrorCatalog)]
#[error("has a code of the driver's")]
#[catalog(crate = facade::gate, prefix = "DRV", code = 2)]
pub struct Borrowed;

#[derive(Debug, ErrorCatalog)]
#[error("has a code that the driver retired")]
#[catalog(crate = facade::gate, prefix = "DRV", code = 3)]
pub struct Revived;

fn main() {
    let codes: Vec<_> = catalog::entries().iter().filter_map(|entry| entry.code()).collect();
    println!("entries: {}", codes.join(" "));
    let erased: Box<dyn std::error::Error> = Box::new(driver::Fault::Timeout(1));
    println!("found: {}", catalog::find(&*erased).unwrap().code().unwrap());
    println!("{}", catalog::check(&catalog::json()).unwrap_err());
}
