use tracegate::{Categories, trace};

const THREE: isize = 3;

#[derive(Categories)]
enum Bits {
    One = 1,
    Two = THREE, //~ a category is a single bit
    Zero = THREE - 3, //~ a category is a single bit
}

#[derive(Categories)]
#[trace(verbosity)]
enum Ladder {
    Quiet = THREE - 3, //~ a verbosity threshold is 1 or more
}

#[derive(Categories)]
#[trace(keep = 1)] //~ expected `bool`
enum Kept {
    #[trace(keep = "no")] //~ expected `bool`
    Only,
}

fn main() {
    trace!(Bits::Two, "still usable");
    trace!(Kept::Only, "still usable");
}
