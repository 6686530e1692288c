//! Reading environment variables.

use crate::is_privileged;

/// Returns a variable that is set and not empty. A process with raised privileges sees none,
/// because they name files to write.
pub fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())?;
    Some(value.to_string_lossy().into_owned())
}
