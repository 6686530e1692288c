//! Lists of outputs. They open when a site first runs, so this target must never run one.
#![no_main]

libfuzzer_sys::fuzz_target!(|list: &str| {
    // `only=@path` would read a file.
    if !list.contains('@')
        && let Err(error) = tracegate::Defaults::new().output(list).init()
    {
        tracegate_fuzz::check_error(&error);
    }
});
