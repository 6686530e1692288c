//! What follows the colon in a placeholder.

pub use core::fmt::Alignment as Align;
use core::fmt::Formatter;

/// How to print one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    pub fill: char,
    pub align: Option<Align>,
    /// `+` or `-`.
    pub sign: Option<char>,
    /// The flag `#`.
    pub alternate: bool,
    /// The flag `0`.
    pub zero: bool,
    pub width: Option<usize>,
    pub precision: Option<usize>,
    pub style: Style,
}

/// The letters at the end of a placeholder, which choose the formatting trait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Display,
    Debug,
    DebugLowerHex,
    DebugUpperHex,
    LowerHex,
    UpperHex,
    Octal,
    Binary,
    LowerExp,
    UpperExp,
    Pointer,
    /// `d`, which Rust lacks. It prints the number of a field that has names.
    Decimal,
}

impl Style {
    /// Each style with its letters and its trait in `core::fmt`, in the order of the enum.
    const ALL: [(Self, &str, &str); 12] = [
        (Self::Display, "", "Display"),
        (Self::Debug, "?", "Debug"),
        (Self::DebugLowerHex, "x?", "Debug"),
        (Self::DebugUpperHex, "X?", "Debug"),
        (Self::LowerHex, "x", "LowerHex"),
        (Self::UpperHex, "X", "UpperHex"),
        (Self::Octal, "o", "Octal"),
        (Self::Binary, "b", "Binary"),
        (Self::LowerExp, "e", "LowerExp"),
        (Self::UpperExp, "E", "UpperExp"),
        (Self::Pointer, "p", "Pointer"),
        (Self::Decimal, "d", "Display"),
    ];

    pub fn from_letters(letters: &str) -> Option<Self> {
        Self::ALL.iter().find(|row| row.1 == letters).map(|row| row.0)
    }

    pub fn letters(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn trait_name(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Self::Debug | Self::DebugLowerHex | Self::DebugUpperHex)
    }
}

impl Spec {
    /// The spec of `{}`.
    pub const DEFAULT: Self = Self {
        fill: ' ',
        align: None,
        sign: None,
        alternate: false,
        zero: false,
        width: None,
        precision: None,
        style: Style::Display,
    };

    /// The spec that `format!` was given, as seen from the trait that `style` stands for.
    pub fn of_formatter(f: &Formatter<'_>, style: Style) -> Self {
        #[expect(deprecated, reason = "nothing else tells `{:x?}` from `{:?}`")]
        let style = match (style, f.flags() >> 4 & 3) {
            (Style::Debug, 1) => Style::DebugLowerHex,
            (Style::Debug, 2) => Style::DebugUpperHex,
            _ => style,
        };
        Self {
            fill: f.fill(),
            align: f.align(),
            sign: f.sign_plus().then_some('+'),
            alternate: f.alternate(),
            zero: f.sign_aware_zero_pad(),
            width: f.width(),
            precision: f.precision(),
            style,
        }
    }
}
