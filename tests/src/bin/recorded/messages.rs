//! Messages with random arguments. For each, stdout has what `format!` makes of it, as JSON.

use crate::Dev;
use crate::values::Random;
use std::borrow::Cow;
use std::fmt::{Binary, Debug, Display, LowerExp, LowerHex, Octal, UpperExp, UpperHex};

macro_rules! both {
    ($($format_and_arguments:tt)*) => {{
        tracegate::trace!(Dev::Data, $($format_and_arguments)*);
        expect(format!($($format_and_arguments)*));
    }};
}

/// Prints a JSON string. This program is also built with no crate but tracegate.
fn expect(text: String) {
    let escapes = text.encode_utf16().map(|unit| format!("\\u{unit:04x}"));
    println!("\"{}\"", String::from_iter(escapes));
}

/// A width and a precision.
type Counts = (usize, usize);

fn any<T: Display + Debug>(it: T, (w, p): Counts) {
    both!("{it} {it:?} {it:#?} {it:w$} {it:<w$?} {it:é^w$.p$} {it:>+w$}");
    both!("{0:0w$} {0:+0w$.p$?} {0:x?} {0:#0w$X?} {0:-<9.3} {{{0:#}}}", it);
}

fn number<T: Display + Debug + LowerExp + UpperExp>(it: T, (w, p): Counts) {
    both!("{it:e} {it:E} {it:+w$.p$e} {it:0w$E} {:*<12.*e}", p, it);
    any(it, (w, p));
}

fn integer<T: Display + LowerHex + UpperHex + Octal + Binary>(it: T, w: usize) {
    both!("{it:+} {it:#0w$x} {it:X} {it:^#9o} {it:#010b}");
}

pub fn at_random(seed: u64) {
    let mut random = Random(seed);
    for _ in 0..40 {
        let text = random.text();
        let mut n = || random.next();
        let counts @ (w, p) = (n() as usize % 29, n() as usize % 13);
        macro_rules! integers {
            ($($ty:ty)*) => {$(integer(n() as $ty, w);)*};
        }
        integers!(u8 u16 u32 u64 usize u128 i8 i16 i32 i64 isize i128);
        number(n(), counts);
        number(n() as i16, counts);
        number(f32::from_bits(n() as u32), counts);
        number(f64::from_bits(n()), counts);
        number(n() as i32 as f64 / 64.0, counts);
        any(n() % 2 == 0, counts);
        any(text.chars().next().unwrap_or(char::MAX), counts);
        any(text.as_str(), counts);
        both!("{:w$.p$} {:?} {}", &text, Cow::from(&text), Box::<str>::from(&*text));
        // These are formatted at the site.
        any(std::net::Ipv4Addr::from(n() as u32), counts);
        let (a, b, list) = (n(), n() as i8, [Some(n() as u8), None]);
        both!("{list:w$?} {a:#x} {list:#x?} {:p} {text:.p$} {b:+}", &text);
        both!("{1} {0} {} {name:>2$} {name:?}", a, b, w, name = text);
        both!("{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}");
        both!("{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{a}{b}{text}");
        both!("{{no arguments}} */ \"\\");
    }
}
