//! `linked PLUGIN` uses the tracegate in `holder`, after it has loaded and unloaded the plugin.

use std::error::Error;
use tracegate::{Categories, ErrorCatalog, catalog, report, span};

#[derive(Categories)]
enum App {
    Step,
}

#[derive(Debug, ErrorCatalog)]
#[catalog(prefix = "APP")]
enum Failure {
    #[error("it failed")]
    #[catalog(code = 1)]
    Failed,
}

fn main() {
    // SAFETY: the test's plugin runs no code of its own when it loads.
    drop(unsafe { libloading::Library::new(std::env::args().nth(1).unwrap()) }.unwrap());

    tracegate::configure("holder:work, app:step, main.rs, first_step").unwrap();
    assert!(tracegate::configure("ap").is_err());
    assert_eq!(catalog::entries().len(), 1);
    let _span = span!(App::Step, name = "first_step");
    holder::work();
    report!(Box::<dyn Error>::from(Failure::Failed));
}
