//! Histograms, against figures that are worked out here from the JSON Lines of the same run.

use crate::recorded;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashMap};
use std::fs;
use tracegate_tests::{Runner, json_lines};

/// Runs 3,000 requests. Returns the records, and a histogram for each list of options.
fn run<const N: usize>(options: [&str; N]) -> (Vec<Value>, [Value; N]) {
    let folder = tempfile::tempdir().unwrap();
    let outputs = options.iter().enumerate().map(|(at, it)| format!(", hist:{at}.json[{it}]"));
    let outputs = format!("all.jsonl[buffered]{}", String::from_iter(outputs));
    assert_eq!(recorded(&folder, &outputs, &["requests", "3000"]).succeeds().stderr, "");
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let parse = |at| serde_json::from_str(&read(&format!("{at}.json"))).unwrap();
    (json_lines(&read("all.jsonl")), std::array::from_fn(parse))
}

/// A record's field or key.
fn get<'a>(record: &'a Value, name: &str) -> &'a Value {
    let field = record["fields"].pointer(&format!("/{}", name.replace('.', "/")));
    field.unwrap_or(&record[name])
}

fn by(record: &Value, names: &str) -> String {
    Value::from_iter(names.split(',').map(|name| (name, get(record, name).clone()))).to_string()
}

fn requests(records: &[Value]) -> impl Iterator<Item = &Value> {
    records.iter().filter(|record| record["name"] == "req")
}

fn rows(hist: &Value) -> &[Value] {
    hist["rows"].as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[track_caller]
fn assert_figures(row: &Value, mut samples: Vec<f64>) {
    samples.sort_by(f64::total_cmp);
    let (count, sum) = (samples.len(), samples.iter().sum::<f64>());
    let exact = [count as f64, samples[0], samples[count - 1], sum, sum / count as f64];
    assert_eq!(["count", "min", "max", "sum", "mean"].map(|it| number(&row[it])), exact, "{row}");
    for (name, percent) in [("p50", 50), ("p99", 99)] {
        let (found, exact) = (number(&row[name]), samples[(count * percent).div_ceil(100) - 1]);
        assert!(samples.contains(&found) && (found - exact).abs() <= exact.abs() / 32.0, "{row}");
    }
    let mut samples = samples.into_iter();
    for range in row["distribution"].as_array().unwrap() {
        let (low, high) = (number(&range["low"]), number(&range["high"]));
        let held = Vec::from_iter(samples.by_ref().take(number(&range["count"]) as usize));
        assert!(!held.is_empty() && held.iter().all(|it| (low..=high).contains(it)), "{range}");
    }
    assert_eq!(samples.next(), None);
}

#[track_caller]
fn assert_rows(hist: &Value, samples: impl Iterator<Item = (String, f64)>) {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    samples.for_each(|(key, sample)| groups.entry(key).or_default().push(sample));
    for row in rows(hist) {
        assert_figures(row, groups.remove(&row["by"].to_string()).expect("a row with no records"));
    }
    assert!(groups.is_empty(), "{:?}", groups.keys());
}

#[test]
fn counts_agree_for_every_type_of_key() {
    let keys = ["op", "pc", "skew", "unit,op", "link.name,link.lane", "wide", "tag,load", "link"];
    let options = keys.map(|names| format!("by='{names}', top=all"));
    let (records, hists) = run(options.each_ref().map(String::as_str));
    for (names, hist) in keys.iter().zip(hists) {
        let mut expected = BTreeMap::new();
        requests(&records).for_each(|it| *expected.entry(by(it, names)).or_insert(0.0) += 1.0);
        let found = rows(&hist).iter().map(|row| (row["by"].to_string(), number(&row["count"])));
        assert_eq!(BTreeMap::from_iter(found), expected, "{names}");
        assert_eq!(rows(&hist).len(), expected.len());
        assert!(rows(&hist).is_sorted_by_key(|row| -number(&row["count"])));
    }
}

#[test]
fn an_output_counts_alone_what_it_counts_beside_another() {
    let hists = ["op", "pc", "skew", "id", "ok", "link.lane", "link.name", "wide", "unit"]
        .map(|name| format!("hist[by={name}, top=all]"));
    for output in hists.iter().map(String::as_str).chain(["summary"]) {
        for spec in ["all", "all[len > 9]", "all, resp[id == 7] -> off(resp)"] {
            let [alone, beside] = ["", ", /dev/null[buffered]"].map(|other| {
                let mut program = recorded(".", &format!("{output}{other}"), &["requests", "300"]);
                program.env("TRACEGATE", spec).succeeds().stderr
            });
            assert!(alone.contains("count") && alone == beside, "{spec}\n{alone}\n{beside}");
        }
    }
}

#[test]
fn threads_that_count_at_once_lose_nothing() {
    let run = recorded(".", "hist[by=worker, json]", &["ticks", "30000"]).succeeds();
    let row = |worker| json!({"by": {"worker": worker}, "count": 30_000});
    assert_eq!(rows(&serde_json::from_str(&run.stderr).unwrap()), [0, 1, 2].map(row));
}

#[test]
fn every_record_has_a_name_and_a_thread_and_some_have_no_unit() {
    let (_, [names, threads]) = run(["top=2", "by='thread,unit,ok', only=resp"]);
    let row = |name, count| json!({"by": {"subsystem": "dev", "name": name}, "count": count});
    assert_eq!(names, json!({"rows": [row("req", 3000), row("resp", 2941)], "unpaired": 0}));
    assert_eq!(rows(&threads)[0]["by"], json!({"thread": "server", "unit": null, "ok": true}));
}

#[test]
fn figures_agree_for_every_type_of_value() {
    let values = ["len", "skew", "load", "wait", "cycle"];
    let options = values.map(|name| format!("by=op, value={name}"));
    let (records, hists) = run(options.each_ref().map(String::as_str));
    for (name, hist) in values.iter().zip(hists) {
        assert_rows(&hist, requests(&records).map(|it| (by(it, "op"), number(get(it, name)))));
    }
}

#[test]
fn the_rows_below_the_top_are_added_up_in_one() {
    let (records, [default, three]) = run(["by=pc", "by=pc, value=len, top=3"]);
    assert_eq!(rows(&default).len(), 21);
    let (rest, top) = rows(&three).split_last().unwrap();
    assert_eq!((top.len(), &rest["rest"]), (3, &json!(true)));
    let below =
        requests(&records).filter(|it| top.iter().all(|row| row["by"]["pc"] != *get(it, "pc")));
    assert_figures(rest, below.map(|it| number(get(it, "len"))).collect());
}

#[test]
fn times_from_request_to_response_agree_across_threads() {
    let (records, [cycles, time, stores]) = run([
        "from=req, to=resp, key=id, by='op,ok', clock=cycle",
        "from=req, to=resp, key=id, by=unit",
        "from=req[op == Store], to=resp, key=id, clock=cycle",
    ]);
    let responses = records.iter().filter(|record| record["name"] == "resp");
    let responses: HashMap<_, _> = responses.map(|it| (get(it, "id"), it)).collect();
    let pairs = || requests(&records).filter_map(|it| Some((it, *responses.get(get(it, "id"))?)));
    let in_cycles = |from: &Value, to: &Value| number(&to["cycle"]) - number(&from["cycle"]);
    let nanoseconds = |record: &Value| {
        let (clock, fraction) = record["time"].as_str().unwrap()[11..29].split_once('.').unwrap();
        let seconds = clock.split(':').fold(0, |sum, it| 60 * sum + it.parse::<i64>().unwrap());
        seconds * 1_000_000_000 + fraction.parse::<i64>().unwrap()
    };
    let in_time = |from, to| (nanoseconds(to) - nanoseconds(from)).rem_euclid(86_400_000_000_000);

    let of_both = |from, to| json!({"op": get(from, "op"), "ok": get(to, "ok")}).to_string();
    assert_rows(&cycles, pairs().map(|(from, to)| (of_both(from, to), in_cycles(from, to))));
    assert_rows(&time, pairs().map(|(from, to)| (by(from, "unit"), in_time(from, to) as f64)));
    let of_stores = pairs().filter(|(from, _)| get(from, "op") == "Store");
    assert_rows(&stores, of_stores.map(|(it, to)| (by(it, "subsystem,name"), in_cycles(it, to))));
    // Sixty requests have no response, and one response has no request.
    assert_eq!([&cycles["unpaired"], &time["unpaired"]], [61, 61]);
}

#[test]
fn a_record_of_both_ends_gives_the_time_since_the_last() {
    let (_, [gaps]) = run(["from=req, to=req, clock=cycle"]);
    assert_figures(&rows(&gaps)[0], vec![10.0; 2999]);
}

fn table(outputs: &str) -> String {
    recorded(tempfile::tempdir().unwrap().path(), outputs, &["requests", "100"]).succeeds().stderr
}

#[test]
fn the_table_has_bars_and_keeps_text_on_its_line() {
    let expected = "\
pc         link.name                    count     %
0x1000     a \"long\" name\\nof two lines     20  20.0  ###############
0x1000     \"\"                              18  18.0  #############
0x1000     ib0                             16  16.0  ############
0x104c     \"\"                               4   4.0  ###
(33 more)                                  42  42.0  ##############################
";
    assert_eq!(table("hist[by='pc,link.name', top=4]"), expected);
}

#[test]
fn the_table_of_times_has_figures_a_distribution_and_the_unpaired() {
    let expected = "\
op     count     %  min    mean  p50  p99  max   sum
Load      42  42.9    1  163.88  112  597  597  6883
Fence     30  30.6    1  131.60   51  579  579  3948
Store     26  26.5    1  153.46   22  581  581  3990

     cycles  count     %
          1     37  37.8  ##############################
        ...      0
    8 to 15      2   2.0  ##
   16 to 31      2   2.0  ##
   32 to 63      6   6.1  #####
  64 to 127      6   6.1  #####
 128 to 255     19  19.4  ################
 256 to 511     20  20.4  #################
512 to 1023      6   6.1  #####

records left unpaired: 3
";
    assert_eq!(table("hist[from=req, to=resp, key=id, by=op, clock=cycle]"), expected);
    assert!(table("hist[by=ok, only=req]").starts_with("hist: no record"));
}

#[test]
fn mistakes_are_named() {
    for (options, message) in [
        ("by=opp", "no site has this field; the nearest is `op`"),
        ("by=link.nam", "the nearest is `link.name`"),
        ("by=unit,op", "a list needs quotes, as in `by=\"unit,op\"`"),
        ("by='unit op'", "expected the name of a field"),
        ("by='op,op'", "this name is given twice"),
        ("by=op, by=pc", "this option is given twice"),
        ("by", "write a value, as in `by=op`"),
        ("top=0", "from 1 up, or `all`"),
        ("value=op", "this is not a number; to count its values, write `by=op`"),
        ("value='len,pc'", "`value` takes one field"),
        ("from=req", "`from` needs `to`"),
        ("to=resp", "`to` needs `from`"),
        ("key=id", "to count values, write `by`"),
        ("from=req, to=resp, value=len", "the value is the time between them"),
        ("from=req, to=rsp", "in `to`: no subsystem, category, event or span has this name"),
        ("from=req, to=resp, key=pc", "no site of `to` has this field"),
        ("from=req, to=resp, by=seq", "no site of `from` or `to` has this field"),
        ("clock=cycles", "write `clock=cycle`"),
        ("json=yes", "this option takes no value"),
    ] {
        let printed = table(&format!("hist[{options}]"));
        assert!(printed.lines().next().unwrap().contains(message), "{options}: {printed}");
    }
}

/// Runs `count` records with keys of their own, and returns the histogram and the peak memory in KiB.
fn distinct(options: &str, count: u64) -> (Value, u64) {
    let (outputs, count) = (format!("hist[json, {options}]"), count.to_string());
    let folder = tempfile::tempdir().unwrap();
    let run = recorded(&folder, &outputs, &["distinct", &count]).succeeds();
    (serde_json::from_str(&run.stderr).unwrap(), run.stdout.trim().parse().unwrap_or(0))
}

#[test]
fn past_the_limit_of_keys_records_are_counted_and_memory_stops_growing() {
    let [(_, at_limit), (hist, past)] = [100_000, 600_000].map(|count| distinct("by=id", count));
    assert_eq!(hist["overflow"], 500_000);
    assert_eq!(rows(&hist).iter().map(|row| number(&row["count"])).sum::<f64>(), 600_000.0);
    assert!(past <= at_limit + 1024 && past < 32 << 10, "{at_limit} KiB, and then {past}");
}

#[test]
fn past_the_limit_of_requests_that_wait_the_dropped_ones_are_counted() {
    let (hist, peak) = distinct("from=distinct, to=resp, key=id, clock=cycle", 250_000);
    assert_eq!(hist, json!({"rows": [], "unpaired": 250_000, "evicted": 150_000}));
    assert!(peak < 64 << 10, "{peak} KiB");
}
