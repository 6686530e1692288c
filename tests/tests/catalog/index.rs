//! The functions that cover the whole program.

use crate::fixtures::refused;
use tracegate::{Catalog, catalog};

#[test]
fn entries_with_codes_come_first_and_in_order() {
    let entries = catalog::entries();
    let codes: Vec<_> = entries.iter().map_while(|entry| entry.code()).collect();
    assert_eq!(codes, ["GEN12345", "L20010", "MSG0001", "OFF0010", "OFF0038"]);
    assert!(entries.iter().any(|entry| entry.name() == "CpuTime"));
}

#[test]
fn a_number_or_name_must_be_unique() {
    for key in ["off38", "38", "ProcessCreate"] {
        assert_eq!(catalog::lookup(key), Ok(refused().entry()));
    }
    assert!(catalog::lookup("CpuTime").is_err(), "it has no code");
    let expected = "`10` could be `L20010` (catalog::fixtures::BufferError) or `OFF0010` \
                    (catalog::fixtures::Offload::BadVariable)";
    assert_eq!(catalog::lookup("10").unwrap_err().to_string(), expected);
}

#[test]
fn explain_gives_the_message_the_comment_and_the_help() {
    let explanation = refused().entry().explanation().unwrap();
    let expected = format!(
        "error[OFF0038]: cannot start a process on device {{device}}\n\n{explanation}\n\n\
         help: check that device {{device}} is online"
    );
    assert_eq!(catalog::explain("OFF0038"), Ok(expected));
    assert_eq!(catalog::explain("off10").unwrap(), "warning[OFF0010]: ignoring the value of {0}");
}

#[test]
fn explain_names_the_nearest_code_or_says_retired() {
    assert_eq!(catalog::explain("OFF0037").unwrap_err().nearest(), Some(refused().entry()));
    assert_eq!(catalog::explain("FOF0038").unwrap_err().nearest(), Some(refused().entry()));
    assert!(catalog::explain("OFF0006").unwrap_err().to_string().contains("is retired"));
}

#[test]
fn markdown_has_a_section_for_each_code() {
    let page = catalog::markdown();
    assert!(page.starts_with("# Error index\n\n## GEN12345: Rejected\n"), "{page}");
    assert!(page.contains("\n````text\ninfo[MSG0001]: copied {bytes} bytes, ``` é 🦀\n````\n"));
    let end = r#"## OFF0038: ProcessCreate

```text
error[OFF0038]: cannot start a process on device {device}
  help: check that device {device} is online
```

The device refused a new process.

### Causes

```text
# a "quoted" line
    indented
```

Exit status: 69.

## Retired codes

OFF0006
"#;
    assert!(page.ends_with(end), "{page}");
}
