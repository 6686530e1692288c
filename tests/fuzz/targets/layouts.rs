//! Line layouts: parsed, then used for lines on stderr.
#![no_main]

libfuzzer_sys::fuzz_target!(init: tracegate::set_output("stderr").unwrap(), |layout: &str| {
    match tracegate::Defaults::new().spec("nic:info, nic:texts").line(layout).init() {
        Ok(()) => tracegate_fuzz::run_sites(),
        Err(error) => tracegate_fuzz::check_error(&error),
    }
});
