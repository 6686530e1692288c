use tracegate::{Categories, trace};

#[derive(Categories)]
enum Bits {
    One = 1,
    Two = 3, //~ a category is a single bit
    Zero = 0, //~ a category is a single bit
}

#[derive(Categories)]
#[trace(verbosity)]
enum Ladder {
    Quiet = 0, //~ a verbosity threshold is 1 or more
}

#[derive(Categories)]
#[trace(line = "{mesage}")] //~ evaluation panicked
enum Layout {
    #[trace(line = "{message")] //~ evaluation panicked
    Open,
}

#[derive(Categories)]
#[trace(keep = 1)] //~ expected `bool`
enum Kept {
    #[trace(keep = "no")] //~ expected `bool`
    Only,
}

fn main() {
    trace!(Bits::Two, "still usable");
    trace!(Layout::Open, "still usable");
    trace!(Kept::Only, "still usable");
}
