"""Saves a query as a Spark user would, with DataFrames: as a Parquet folder, a Delta table and an Iceberg table."""

import sys

from pyspark.sql import SparkSession

address, query, folder, iceberg_table = sys.argv[1:]
spark = SparkSession.builder.remote(address).getOrCreate()
rows = spark.sql(query)
rows.write.parquet(f"{folder}/plain")
rows.write.format("delta").save(f"{folder}/delta")
rows.writeTo(iceberg_table).using("iceberg").create()
spark.stop()
