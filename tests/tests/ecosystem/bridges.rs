//! The `log` and `tracing` outputs, into real env_logger and tracing-subscriber.

use serde_json::{Value, json};
use std::process::Command;
use tracegate_tests::{Runner, command, json_lines};

/// Each output, with a receiver that prints JSON.
const BRIDGES: [(&str, &str); 2] = [("log", "env_logger-json"), ("tracing", "subscriber")];

fn bridged((output, receiver): (&str, &str), scene: &str) -> Command {
    let mut program = command(env!("CARGO_BIN_EXE_bridged"));
    program.args([receiver, scene]).env("TRACEGATE", "all").env("TRACEGATE_OUT", output);
    program.env("RUST_LOG", "trace");
    program
}

fn received(program: &mut Command) -> Vec<Value> {
    json_lines(&program.succeeds().stderr)
}

fn column<'a>(records: &'a [Value], pointer: &str) -> Vec<&'a str> {
    records.iter().map(|record| record.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

/// The names of the spans around a record, outermost first.
fn nesting(record: &Value) -> Vec<&str> {
    record["spans"].as_array().map(|spans| column(spans, "/name")).unwrap_or_default()
}

fn with_message<'a>(records: &'a [Value], message: &str) -> Vec<&'a Value> {
    records.iter().filter(|record| record["fields"]["message"] == message).collect()
}

#[test]
fn a_record_arrives_with_its_target_level_file_and_line() {
    for bridge in BRIDGES {
        let records = received(&mut bridged(bridge, "levels"));
        let targets = ["nic::fault", "nic::retry", "nic::link", "nic::pkt", "nic::byte", "bridged"];
        assert_eq!(column(&records, "/target"), targets);
        assert_eq!(
            column(&records, "/level"),
            ["ERROR", "WARN", "INFO", "DEBUG", "TRACE", "DEBUG"]
        );
        for record in &records {
            assert!(record["filename"].as_str().unwrap().ends_with("bridged.rs"), "{record}");
            let message = format!("line {}", record["line_number"]);
            assert_eq!(record["fields"], json!({ "message": message }));
        }
    }
}

#[test]
fn both_the_spec_and_the_receivers_filter_choose() {
    for bridge in BRIDGES {
        let mut program = bridged(bridge, "levels");
        program.env("TRACEGATE", "nic -nic:retry").env("RUST_LOG", "info,nic::byte=trace");
        assert_eq!(
            column(&received(&mut program), "/target"),
            ["nic::fault", "nic::link", "nic::byte"]
        );
    }
}

#[test]
fn fields_keep_their_types() {
    for bridge in BRIDGES {
        let records = received(&mut bridged(bridge, "event"));
        let mut fields = json!({
            "message": "64 bytes from eth0", "dev.name": "eth0", "len": 64, "offset": -2,
            "load": 0.5, "intact": true, "opcode": "Send", "unit": 3, "cycle": 500,
        });
        assert_eq!((records.len(), &records[0]["fields"]), (2, &fields));
        fields["vlan"] = 5.into();
        assert_eq!(records[1]["fields"], fields);
    }
}

#[test]
fn env_logger_prints_a_record_in_its_own_layout() {
    let stderr = bridged(("log", "env_logger"), "event").succeeds().stderr;
    let expected = "[DEBUG nic::pkt] 64 bytes from eth0 dev.name=eth0 len=64 offset=-2 load=0.5 \
                    intact=true opcode=Send unit=3 cycle=500";
    assert_eq!(stderr.lines().next(), Some(expected));
}

#[test]
fn a_logger_gets_both_ends_of_a_span() {
    let mut program = bridged(BRIDGES[0], "spans");
    let records = received(program.env("TRACEGATE", "nic:open"));
    let messages = [
        "enter open port=1",
        "exit open returned ret=10",
        "enter open port=2",
        "exit open failed [NIC0007] err=port 2 is down",
    ];
    assert_eq!(column(&records, "/fields/message"), messages);
    assert_eq!(records[3]["fields"]["code"], "NIC0007");
    assert!(records[3]["fields"]["elapsed_ns"].is_u64());
}

#[test]
fn spans_nest_under_and_around_those_of_tracing() {
    let records = received(&mut bridged(BRIDGES[1], "spans"));
    let probes = with_message(&records, "probing");
    assert_eq!(probes.len(), 2);
    for (probe, port) in probes.into_iter().zip(1..) {
        assert_eq!(nesting(probe), ["request", "open", "probe", "theirs"]);
        assert_eq!(probe["spans"][1], json!({ "name": "open", "port": port }));
    }
    assert_eq!(nesting(with_message(&records, "after")[0]), ["request"]);

    let closed = with_message(&records, "close");
    let opens: Vec<_> = closed.iter().filter(|it| it["span"]["name"] == "open").collect();
    assert_eq!((closed.len(), opens.len()), (7, 2));
    assert_eq!((&opens[0]["target"], &opens[0]["level"]), (&json!("nic::link"), &json!("INFO")));
    let (returned, failed) = (&opens[0]["span"], &opens[1]["span"]);
    assert_eq!((&returned["outcome"], &returned["ret"]), (&json!("returned"), &json!(10)));
    assert_eq!(
        [&failed["outcome"], &failed["err"], &failed["code"]],
        ["failed", "port 2 is down", "NIC0007"]
    );
}

#[test]
fn a_result_that_is_a_group_reaches_the_subscribers_span() {
    let records = received(&mut bridged(BRIDGES[1], "group"));
    assert_eq!(records[0]["span"]["ret"], "name=eth0");
}

#[test]
fn a_span_that_the_subscriber_refuses_leaves_the_others_nested() {
    let records = received(bridged(BRIDGES[1], "spans").env("RUST_LOG", "info"));
    assert_eq!(nesting(with_message(&records, "probing")[0]), ["request", "open", "theirs"]);
}

#[test]
fn the_spans_of_a_task_follow_it_from_poll_to_poll() {
    let records = received(&mut bridged(BRIDGES[1], "tasks"));
    for message in ["ours", "theirs"] {
        let inside = with_message(&records, message);
        assert_eq!(inside.len(), 8 * 5);
        for record in inside {
            assert_eq!(nesting(record), ["task", "serve", "step"]);
            let spans = record["spans"].as_array().unwrap();
            assert!(spans.iter().all(|span| span["id"] == record["fields"]["unit"]), "{record}");
        }
    }
    assert_eq!(with_message(&records, "close").len(), 8 * (2 + 5));
}

#[test]
fn a_span_ends_in_the_subscriber_even_if_the_output_was_replaced_meanwhile() {
    let records = received(&mut bridged(BRIDGES[1], "replaced"));
    assert_eq!(column(&records, "/fields/message"), ["close", "after"]);
    assert_eq!(nesting(&records[1]), [""; 0]);
}

#[test]
fn a_receiver_prints_errors_in_place_of_the_plain_line() {
    for (output, receiver) in BRIDGES {
        for list in [output.to_owned(), format!("stderr,{output}")] {
            let run = bridged((&list, receiver), "always").succeeds();
            assert_eq!(run.stdout, "two ports\n");
            let records = json_lines(&run.stderr);
            let messages = [
                "two ports",
                "no carrier",
                "error[NIC0007]: port 1 is down\n  help: plug it in",
                "warning[NIC0008]: the cable is long",
            ];
            assert_eq!(column(&records, "/fields/message"), messages);
            assert_eq!(column(&records, "/level"), ["INFO", "ERROR", "ERROR", "WARN"]);
            assert_eq!(records[2]["fields"]["code"], "NIC0007");
        }
    }
}

#[test]
fn errors_that_no_receiver_shows_are_printed_plainly_once() {
    let plain = "no carrier\nerror[NIC0007]: port 1 is down\n  help: plug it in\n\
                 warning[NIC0008]: the cable is long\n";
    for (output, receiver) in BRIDGES {
        for receiver in ["nobody", receiver] {
            let run = bridged((output, receiver), "always").env("RUST_LOG", "off").succeeds();
            assert_eq!((&*run.stdout, &*run.stderr), ("two ports\n", plain), "{receiver}");
        }
        let stderr =
            bridged((output, receiver), "always").env("RUST_LOG", "error").succeeds().stderr;
        for text in ["no carrier", "port 1 is down", "the cable is long"] {
            assert_eq!(stderr.matches(text).count(), 1, "{stderr}");
        }
    }
}
