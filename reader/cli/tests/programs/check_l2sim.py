"""Holds the export in tables/ against l2sim's input in true.trace, and its result in argv[1]."""

import collections
import re
import sys

import duckdb
import pandas

lines = [line.split() for line in sys.argv[1].splitlines()]
counters = [tuple(map(int, line)) for line in lines[1:-1]]
accesses, cycles = int(lines[-1][0]), int(lines[-1][3])
assert len(counters) == 4 and accesses > 100_000

NAMES = {"I": "Fetch", "L": "Load", "S": "Store", "M": "Modify"}
sizes, addresses = collections.Counter(), 0
with open("true.trace") as trace:
    for op, address, size in re.findall(r"(?m)^ ?([ILSM]) +(\w+),(\d+)$", trace.read()):
        sizes[NAMES[op]] += int(size)
        addresses += int(address, 16)

for view, table in [("access", "access"), ("evict", "evict"), ("fill", "fill.spans")]:
    duckdb.sql(f"create view {view} as from 'tables/l2.{table}/*.parquet'")
types = {row[0]: row[1] for row in duckdb.sql("describe access").fetchall()}
assert types.pop("time").startswith("TIMESTAMP")
assert types == {
    "cycle": "BIGINT", "unit": "BIGINT", "thread": "VARCHAR", "rank": "BIGINT",
    "time_ns": "BIGINT", "pid": "BIGINT", "tid": "BIGINT", "span": "UBIGINT",
    "op": "VARCHAR", "address": "UBIGINT", "size": "UINTEGER", "hit": "BOOLEAN",
}, types
assert counters == duckdb.sql("""
    select unit, count_if(hit), count_if(not hit), (select count(*) from evict where unit = a.unit)
    from access a group by unit order by unit""").fetchall()
assert sizes == dict(duckdb.sql("select op, sum(size) from access group by op").fetchall())
assert [(addresses,)] == duckdb.sql("select sum(address) from access").fetchall()
assert [(cycles,)] == duckdb.sql("select max(cycle + if(hit, 1, 20)) from access").fetchall()
misses = sum(row[2] for row in counters)
assert [(misses, 64 * misses)] == duckdb.sql("select count(elapsed_ns), sum(bytes) from fill").fetchall()

access = pandas.read_parquet("tables/l2.access")
types = [str(access[name].dtype) for name in ["time", "cycle", "address", "size", "hit"]]
assert types == ["datetime64[us, UTC]", "int64", "uint64", "uint32", "bool"], types
assert len(access) == accesses and access["time"].is_monotonic_increasing
assert list(access.groupby("unit")["hit"].sum()) == [row[1] for row in counters]
assert access.groupby("op")["size"].sum().to_dict() == sizes
