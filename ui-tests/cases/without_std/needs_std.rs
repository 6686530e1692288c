use tracegate::{exit_code, trace};

fn main() -> std::process::ExitCode {
    trace!(per_second = 1, "tick"); //~ `per_second` needs tracegate's feature `std-types`
    exit_code!(Ok::<(), u8>(())) //~ `exit_code!` needs tracegate's feature `std-types`
}
