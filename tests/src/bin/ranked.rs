//! Traces one line. Arguments such as `rank=3` first tell tracegate who this process is.

use tracegate::{Categories, Defaults, trace};

#[derive(Categories)]
enum Node {
    #[trace(default)]
    Hello,
}

fn main() {
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap() {
            ("rank", rank) => tracegate::set_rank(rank.parse().unwrap()),
            ("default-rank", rank) => Defaults::new().rank(rank.parse().unwrap()).init().unwrap(),
            ("job", job) => tracegate::set_job(job),
            ("process", name) => tracegate::set_process_name(name),
            _ => panic!("unknown argument {argument}"),
        }
    }
    trace!(Node::Hello, "hello");
    println!("{}", std::process::id());
}
