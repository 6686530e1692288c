//! The right side of a comparison.

use crate::spec::Fault;
use crate::text::names::same;
use crate::text::number::{NotANumber, Number};
use crate::value::Names;
use crate::value::format::all_names;
use core::net::{IpAddr, SocketAddr};
use core::time::Duration;
use std::string::{String, ToString};

/// What a constant means depends on the field that it meets, so every reading is kept.
#[derive(Clone)]
pub(super) struct Constant {
    pub text: String,
    pub integer: Option<Number>,
    pub float: Option<f64>,
    pub duration: Option<Duration>,
    /// An IP or socket address, as it prints.
    pub address: Option<String>,
}

impl Constant {
    pub(super) fn quoted(text: String) -> Self {
        let ip = text.parse::<IpAddr>().map(|ip| ip.to_string());
        let address = ip.or_else(|_| text.parse::<SocketAddr>().map(|it| it.to_string())).ok();
        Self { text, integer: None, float: None, duration: None, address }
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

    pub(super) fn is_ip(&self) -> bool {
        self.text.parse::<IpAddr>().is_ok()
    }

    pub(super) fn truth(&self) -> Option<bool> {
        match self.text.to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }

    /// The value of a number or name, or of several joined by `|`.
    pub(super) fn named_in(&self, names: Names) -> Option<Number> {
        let value_of = |typed: &str| {
            let exact = all_names(names).find(|(name, _)| *name == typed);
            let found = exact.or_else(|| all_names(names).find(|(name, _)| same(name, typed)));
            found.map(|(_, value)| Number::from(value)).or_else(|| Number::parse(typed).ok())
        };
        self.integer.or_else(|| {
            let mut values = self.text.split('|').map(|typed| value_of(typed.trim()));
            let first = values.next()??;
            values.try_fold(first, |all, next| Some(Number::Natural(all.bits() | next?.bits())))
        })
    }
}

pub(super) fn to_float(number: Number) -> f64 {
    match number {
        Number::Negative(value) => value as f64,
        Number::Natural(value) => value as f64,
    }
}

/// `250us`, `1.5s`.
fn duration(text: &str) -> Option<Duration> {
    let units = [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];
    let (count, scale) =
        units.into_iter().find_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)))?;
    let nanoseconds = count.parse::<f64>().ok().filter(|count| *count >= 0.0)? * scale;
    Some(Duration::from_nanos(nanoseconds.round() as u64))
}
