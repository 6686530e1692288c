use tracegate::{Categories, trace};

#[derive(Categories)]
enum Bits {
    One = 1,
    Two = 3, //~ a category is a single bit
    Zero = 0, //~ a category is a single bit
    Joined = (1 << 4) | 0x20, //~ a category is a single bit
}

#[derive(Categories)]
#[trace(verbosity)]
enum Levels {
    Below = -1, //~ a verbosity threshold is 1 or more
    Quiet = 0, //~ a verbosity threshold is 1 or more
}

#[derive(Categories)]
#[trace(line = "{mesage}")] //~ no such placeholder: `mesage`
enum Layout {
    #[trace(line = "{message")] //~ not closed
    Open,
    #[trace(line = "{cycle:>x} {message}")] //~ write fill, alignment and a width
    Padded,
    #[trace(line = "ftrac")] //~ a layout is `default`
    Preset,
}

fn main() {
    trace!(Bits::Two, "still usable");
    trace!(Layout::Open, "still usable");
}
