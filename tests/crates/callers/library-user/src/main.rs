//! A program that uses `library`. It never names tracegate, although its manifest may.

fn main() -> std::process::ExitCode {
    if std::env::args().any(|argument| argument == "--debug") {
        library::print_records();
    }
    library::work()
}
