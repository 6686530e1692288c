//! The program that the tests of the spec and the text outputs run. Each argument is a step,
//! `verb` or `verb=value`. A step that is refused says so on stdout.

mod churn;
mod machine;
mod scenes;
mod sites;

use scenes::twins::{First, Second};
use sites::{Btl, Nic};
use tracegate::{Capture, Categories, Defaults, Mask, SpecError};

fn main() {
    let mut defaults = Defaults::new();
    std::env::args().skip(1).for_each(|text| take_step(&text, &mut defaults));
}

fn take_step(text: &str, defaults: &mut Defaults) {
    let (verb, value) = text.split_once('=').unwrap_or((text, ""));
    if let Err(error) = step(verb, value, defaults) {
        println!("refused: {error}");
    }
}

fn step(verb: &str, value: &str, defaults: &mut Defaults) -> Result<(), SpecError> {
    match verb {
        "configure" => tracegate::configure(value)?,
        "configure-from" => tracegate::configure(&std::fs::read_to_string(value).unwrap())?,
        "set-mask" => Nic::set_mask(value.parse::<Mask<Nic>>()?),
        "set-first-twin" => First::set_mask(value.parse::<Mask<First>>()?),
        "set-output" => tracegate::set_output(value)?,
        "set-line" => tracegate::set_line(value)?,
        "print-help" => print!("{}", tracegate::help()),
        "default-spec" => *defaults = defaults.clone().spec(value),
        "default-output" => *defaults = defaults.clone().output(value),
        "default-line" => *defaults = defaults.clone().line(value),
        "init" => defaults.clone().init()?,
        "rank" => tracegate::set_rank(value.parse().unwrap()),
        "job" => tracegate::set_job(value),
        "process" => tracegate::set_process_name(value),
        "add-sink" => tracegate::add_sink(&scenes::Printer),
        "flush" => tracegate::flush(),
        "dump" => tracegate::dump(),
        "sites" => sites::run(),
        "every-key" => scenes::every_key(),
        "echo" => scenes::echo(value),
        "one-line" => scenes::one_line(),
        "styled" => scenes::styled(),
        "console" => scenes::console(),
        "limited-console" => scenes::limited_console(),
        "steps" => machine::run(value.parse().unwrap()),
        "steps-on-threads" => machine::run_on_four_threads(value.parse().unwrap()),
        "interrupt" => machine::interrupt(),
        "capture-steps" => {
            let _capture = Capture::start(value)?;
            machine::run(20);
        }
        "churn" => churn::run(value.parse().unwrap()),
        "capture" => {
            let capture = Capture::start(value)?;
            sites::run();
            println!("{}", capture.messages().join(","));
        }
        "masks" => println!("{} {}", Nic::mask(), Btl::mask()),
        "twins" => println!("{} {}", First::mask(), Second::mask()),
        "lost" => println!("{}", tracegate::lost()),
        "pid" => println!("{}", std::process::id()),
        "threads" => println!("{}", std::fs::read_dir("/proc/self/task").unwrap().count()),
        "size" => println!("{}", std::fs::metadata(value).unwrap().len()),
        "chdir" => std::env::set_current_dir(value).unwrap(),
        "obey-stdin" => {
            std::io::stdin().lines().for_each(|line| take_step(&line.unwrap(), defaults));
        }
        _ => panic!("no such step: {verb}"),
    }
    Ok(())
}
