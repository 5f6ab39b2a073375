"""Print the seconds from a cached Spark frame to an HTML file: on_spark.py TOOL DATA.parquet OUT.html"""

import os
import sys
import time

from pyspark.sql import SparkSession

tool, source, output = sys.argv[1:]
os.environ |= {"YDATA_PROFILING_NO_ANALYTICS": "true", "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
builder = SparkSession.builder.master("local-cluster[2,1,2048]").config("spark.ui.enabled", False)
spark = builder.config("spark.sql.ansi.enabled", False).getOrCreate()
frame = spark.read.parquet(source).repartition(2).cache()
frame.count()

started = time.perf_counter()
if tool == "reportgen":
    import reportgen

    reportgen.profile(frame).save(output)
else:
    from data_profiling import ProfileReport

    ProfileReport(frame, progress_bar=False).to_file(output)
print(time.perf_counter() - started)
