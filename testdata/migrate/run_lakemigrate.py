"""Runs the real lakemigrate on a Spark Connect server: run_lakemigrate.py ADDRESS FOLDER TABLE.

An empty TABLE leaves the history's name to lakemigrate.
"""

import sys

from lakemigrate import migrate
from pyspark.sql import SparkSession

address, folder, table = sys.argv[1:]
session = SparkSession.builder.remote(address).getOrCreate()
if table:
    migrate(folder, history_table=table)
else:
    migrate(folder)
session.stop()
