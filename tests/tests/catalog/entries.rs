//! What a type and its values say about themselves.

use crate::fixtures::{BufferError, Notice, Offload, Rejected, refused};
use tracegate::{Catalog, ErrorCatalog, MessageCatalog, Severity};

#[test]
fn an_entry_holds_what_was_written() {
    let entry = refused().entry();
    assert_eq!((entry.code(), entry.number()), (Some("OFF0038"), Some(38)));
    assert_eq!(entry.name(), "ProcessCreate");
    assert_eq!(entry.template(), "cannot start a process on device {device}");
    assert_eq!(entry.help(), Some("check that device {device} is online"));
    assert_eq!((entry.severity(), entry.exit_code()), (Severity::Error, 69));
    let explanation = "The device refused a new process.\n\n# Causes\n\n```text\n\
                       # a \"quoted\" line\n    indented\n```";
    assert_eq!(entry.explanation(), Some(explanation));
    assert_eq!(refused().help().unwrap(), "check that device 1 is online");
}

#[test]
fn an_error_needs_no_catalog_attribute() {
    #[derive(Debug, ErrorCatalog)]
    #[error("plain")]
    struct Plain;
    let entry = Plain.entry();
    assert_eq!((entry.code(), entry.number(), entry.explanation()), (None, None, None));
    assert_eq!((entry.name(), entry.exit_code(), Plain.help()), ("Plain", 1, None));
}

#[test]
fn an_explanation_may_come_from_a_macro() {
    /// Before.
    #[doc = concat!("From ", "a file.")]
    #[derive(Debug, ErrorCatalog)]
    #[error("documented")]
    struct Documented;
    assert_eq!(Documented.entry().explanation(), Some("Before.\n\nFrom a file."));
}

#[test]
fn a_forward_variant_has_the_entry_inside() {
    let error = Offload::Retry { attempt: 2, source: Box::new(BufferError(255).into()) };
    assert_eq!(error.entry().code(), Some("L20010"));
    assert_eq!(error.help().unwrap(), "ask for less than 0xff");
    let names: Vec<_> = Offload::entries().iter().map(|entry| entry.name()).collect();
    assert_eq!(names, ["ProcessCreate", "BadVariable"]);
}

#[test]
fn generic_types_have_entries() {
    #[derive(Debug, ErrorCatalog)]
    #[error("outer")]
    #[catalog(forward)]
    struct Outer<E>(#[source] E);
    let error = Outer(Rejected('x'));
    assert_eq!(error.entry().code(), Some("GEN12345"));
    assert_eq!(error.help().unwrap(), "try another than x");
}

#[test]
fn lookup_takes_a_code_a_number_or_a_name() {
    for key in ["OFF0038", "off38", "38", "0038", " Off038\n", "ProcessCreate", "process_create"] {
        assert_eq!(Offload::lookup(key), Ok(refused().entry()), "{key}");
    }
    assert_eq!(BufferError::lookup("l210"), Ok(BufferError(0).entry()));
}

#[test]
fn a_failed_lookup_names_the_nearest() {
    for (key, nearest) in [("OFF0039", 38), ("11", 10), ("OF0010", 10), ("BadVarible", 10)] {
        let error = Offload::lookup(key).unwrap_err();
        assert_eq!(error.nearest().unwrap().number(), Some(nearest), "{key}");
    }
    let message = |key| Offload::lookup(key).unwrap_err().to_string();
    assert_eq!(message("off39"), "unknown code `off39`; the nearest is `OFF0038` (ProcessCreate)");
    assert_eq!(message("6"), "`OFF0006` is retired: this version never reports it");
}

#[test]
fn no_key_makes_lookup_panic_or_cut_its_message() {
    #[derive(Debug, ErrorCatalog)]
    enum Empty {}
    let long = "x".repeat(100_000);
    for key in ["", "OFF", "OFé", "éé", "-38", "OFF99999999999999999999", &long] {
        assert!(Offload::lookup(key).unwrap_err().to_string().contains(&format!("`{key}`")));
        assert_eq!(Empty::lookup(key).unwrap_err().nearest(), None);
    }
}

#[test]
fn messages_print_and_are_numbered_in_order() {
    #[derive(MessageCatalog)]
    #[repr(u8)]
    enum Label {
        #[message("CPU Time")]
        CpuTime,
        #[message("Tag {0}")]
        Tag(u32) = 7,
        #[message("from {source}")]
        Origin { source: &'static str },
    }
    let labels = [Label::CpuTime, Label::Tag(3), Label::Origin { source: "here" }];
    assert_eq!(labels.each_ref().map(Label::to_string), ["CPU Time", "Tag 3", "from here"]);
    assert_eq!(labels.each_ref().map(|label| label.entry().number()), [0, 7, 8].map(Some));
    assert_eq!(Label::lookup("7").unwrap().template(), "Tag {0}");
    assert_eq!(Label::lookup("cpu_time").unwrap().severity(), Severity::Info);
}

#[test]
fn messages_may_have_numbers_or_codes() {
    #[derive(MessageCatalog)]
    #[message("ready")]
    #[catalog(code = 40)]
    struct Ready;
    assert_eq!((Ready::lookup("40"), Ready.entry().code()), (Ok(Ready.entry()), None));
    assert_eq!(Notice::Copied { bytes: 1 }.entry().code(), Some("MSG0001"));
}
