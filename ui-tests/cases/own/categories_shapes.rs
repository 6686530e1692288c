use tracegate::{Categories, enabled, output, trace};

#[derive(Categories)]
struct NotAnEnum; //~ is derived on an enum

#[derive(Categories)]
enum Generic<const N: usize> { //~ cannot be generic
    Only,
}

#[derive(Categories)]
enum Empty {} //~ needs a category

#[derive(Categories)]
enum WithData {
    Plain,
    Sized(u32), //~ has no fields
}

#[derive(Categories)]
enum Partly {
    First = 1,
    Second, //~ every variant a discriminant, or none
}

#[derive(Categories)]
enum Names {
    All, //~ is reserved
    UserSend,
    #[trace(alias = "user-send")] //~ already names a category
    Other,
}

#[derive(Categories)]
enum Help { //~ is reserved
    Topic,
}

#[derive(Categories)]
enum TooMany {
    A0, A1, A2, A3, A4, A5, A6, A7, B0, B1, B2, B3, B4, B5, B6, B7,
    C0, C1, C2, C3, C4, C5, C6, C7, D0, D1, D2, D3, D4, D5, D6, D7,
    E0, E1, E2, E3, E4, E5, E6, E7, F0, F1, F2, F3, F4, F5, F6, F7,
    G0, G1, G2, G3, G4, G5, G6, G7, H0, H1, H2, H3, H4, H5, H6, H7,
    Extra, //~ a mask has 64 bits
}

fn main() {
    output!(NotAnEnum, "still usable");
    trace!(Generic::<1>::Only, "still usable");
    trace!(Partly::Second, "still usable");
    trace!(TooMany::Extra, "still usable");
    let _ = (Empty::mask(), WithData::mask(), enabled!(WithData::Plain), enabled!(Names::All));
}
