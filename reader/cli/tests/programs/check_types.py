"""Holds the export in tables/ against the JSON Lines of the same run, in live.jsonl."""

import glob
import json

import duckdb
import pandas

with open("live.jsonl") as lines:
    records = [json.loads(line) for line in lines]


def flattened(fields, prefix=""):
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def query(table, columns="*"):
    return duckdb.sql(f"select {columns} from 'tables/{table}/*.parquet'")


# The columns whose values JSON Lines writes in another form.
CONVERTED = {"e": str, "j": str, "bytes": bytes}
events = [record for record in records if record["kind"] == "event"]
assert len(events) == 12
for event in events:
    table = f"dev.{event['name']}"
    expected = {"cycle": event.get("cycle"), "unit": event.get("unit"), "thread": "main", "rank": None}
    for name, value in flattened(event["fields"]):
        expected["time_" if name == "time" else name] = CONVERTED.get(name, lambda it: it)(value)
    rows = query(table, "* exclude (time, time_ns, pid, tid, span)")
    assert [dict(zip(rows.columns, row)) for row in rows.fetchall()] == [expected] * 2, (rows, expected)
    assert pandas.Timestamp(event["time"]).value in set(pandas.read_parquet(f"tables/{table}")["time_ns"])

types = [str(it) for it in query("dev.integers", "a, b, c, d, e, f, g, h, i").types]
assert types == "UTINYINT USMALLINT UINTEGER UBIGINT VARCHAR TINYINT SMALLINT INTEGER BIGINT".split()
types = [str(it) for it in query("dev.compounds", 'bytes, "array", vector, "dev.port"').types]
assert types == ["BLOB", "SMALLINT[]", "FLOAT[]", "UTINYINT"], types

others = [(it["kind"], it["message"], it["line"]) for it in records if it["kind"] in ("message", "error")]
assert len(others) == 3 and query("messages", "kind, message, line").fetchall() == others
spans = query("dev.recorded.values.send.spans", "len, ret, outcome, code").fetchall()
assert spans == [(4, 5, "returned", None)] * 2 + [(0, None, "failed", "DEV0007")], spans
assert query("cpu.awkward", "gaps").fetchall() == [([0, -1],), ([],)]
assert all(len(pandas.read_parquet(table)) > 0 for table in glob.glob("tables/*"))
