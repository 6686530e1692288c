//! The right side of a comparison.

use crate::Fault;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use tracegate_core::severity::Severity;
use tracegate_core::text::names::same;
use tracegate_core::text::number::{NotANumber, Number};
use tracegate_core::value::Names;

/// What a constant means depends on the field that it meets, so every way to read it is kept.
#[derive(Clone)]
pub(super) struct Constant {
    pub text: String,
    pub integer: Option<Number>,
    pub float: Option<f64>,
    pub duration: Option<Duration>,
    /// An IP or socket address, as it prints.
    pub address: Option<String>,
    /// Whether the address has no port.
    pub is_ip: bool,
}

impl Constant {
    pub(super) fn quoted(text: String) -> Self {
        let ip = text.parse().ok().map(|ip: IpAddr| ip.to_string());
        let socket = text.parse().ok().map(|socket: SocketAddr| socket.to_string());
        let is_ip = ip.is_some();
        Self { text, integer: None, float: None, duration: None, address: ip.or(socket), is_ip }
    }

    pub(super) fn bare(text: &str) -> Result<Self, Fault<'_>> {
        let integer = match Number::parse(text) {
            Err(NotANumber::TooLarge) => {
                return Err(Fault::new(text, "a number has at most 128 bits"));
            }
            other => other.ok(),
        };
        let digits = text.replace('_', "");
        let float = integer.map(to_float).or_else(|| digits.parse().ok());
        Ok(Self { integer, float, duration: duration(&digits), ..Self::quoted(text.into()) })
    }

    pub(super) fn truth(&self) -> Option<bool> {
        let words = [("true", true), ("1", true), ("false", false), ("0", false)];
        Some(words.iter().find(|(word, _)| self.text.eq_ignore_ascii_case(word))?.1)
    }

    pub(super) fn severity(&self) -> Option<Severity> {
        Severity::ALL.into_iter().find(|severity| same(&self.text, severity.name()))
    }

    /// The value of a number or name, or of several joined by `|`.
    pub(super) fn named_in(&self, names: Names) -> Option<Number> {
        if self.integer.is_some() {
            return self.integer;
        }
        let mut all: Option<Number> = None;
        for typed in self.text.split('|') {
            let value = value_of(typed.trim(), names)?;
            all = Some(all.map_or(value, |all| Number::Natural(all.bits() | value.bits())));
        }
        all
    }
}

/// Looks a name up, or reads a number. An exact match beats one that ignores case and `_`.
fn value_of(typed: &str, names: Names) -> Option<Number> {
    let exact = names.iter().find(|(name, _)| *name == typed);
    let named = exact.or_else(|| names.iter().find(|(name, _)| same(name, typed)));
    named.map(|(_, value)| value.into()).or(Number::parse(typed).ok())
}

pub(super) fn to_float(number: Number) -> f64 {
    match number {
        Number::Negative(value) => value as f64,
        Number::Natural(value) => value as f64,
    }
}

/// Reads a time such as `250us` or `1.5s`.
fn duration(text: &str) -> Option<Duration> {
    let units = [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];
    let (count, scale) =
        units.iter().find_map(|&(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
    let nanoseconds = count.parse::<f64>().ok().filter(|count| *count >= 0.0)? * scale;
    Some(Duration::from_nanos(nanoseconds.round() as u64))
}
