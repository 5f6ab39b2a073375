"""Print the median seconds of a warm call, from frame to HTML: warm.py TOOL LIBRARY DATA.csv"""

import statistics
import sys
import time

import polars as pl

tool, library, source = sys.argv[1:]
frame = pl.read_csv(source, infer_schema_length=10_000)
frame = frame.to_pandas() if library == "pandas" else frame


def report():
    if tool == "reportgen":
        import reportgen

        return reportgen.profile(frame).to_html()
    import skrub

    return skrub.TableReport(frame, verbose=0, plot_distributions=True, compute_associations=True).html()


seconds = []
for _ in range(4):
    started = time.perf_counter()
    report()
    seconds.append(time.perf_counter() - started)
print(statistics.median(seconds[1:]))
