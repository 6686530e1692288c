//! `host STEP…` has no tracegate of its own. A step is a plugin to load, run and unload, or `wait`,
//! which prints `waiting` and reads a line.

use std::{env, io, thread};

fn main() {
    for (number, step) in (0..).zip(env::args().skip(1)) {
        if step == "wait" {
            println!("waiting");
            io::stdin().read_line(&mut String::new()).unwrap();
            continue;
        }
        // SAFETY: the test's plugins do nothing when they load, and `run` has this type.
        unsafe {
            let plugin = libloading::Library::new(step).unwrap();
            let run = *plugin.get::<extern "C" fn(u32)>(b"run").unwrap();
            // glibc would not unload a library while a thread that has traced in it lives.
            thread::spawn(move || run(number)).join().unwrap();
        }
    }
}
