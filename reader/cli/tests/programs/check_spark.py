"""Reads every table in tables/ with a local Spark, DuckDB, Polars and pandas, and compares their shapes."""

import glob
import os

import duckdb
import pandas
import polars
from pyspark.sql import SparkSession

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()

tables = glob.glob("tables/*")
assert "tables/job.attempt.spans" in tables
for table in tables:
    in_spark = spark.read.parquet(table)
    in_duckdb = duckdb.sql(f"select * from '{table}/*.parquet'")
    shape = (in_spark.columns, len(in_spark.collect()))
    assert shape == (in_duckdb.columns, len(in_duckdb.fetchall())), table
    for frame in polars.read_parquet(f"{table}/*.parquet"), pandas.read_parquet(table):
        assert shape == (list(frame.columns), len(frame)), table

# Only one rank failed, and each rank was exported by itself.
errors = spark.read.parquet("tables/job.attempt.spans").where("err is not null")
assert [row.rank for row in errors.collect()] == [1]
