"""Segment 900 invented customers, and write the report and each customer's segment."""

import numpy as np
import pandas as pd

import reportgen

random = np.random.default_rng(0)
habits = [  # customers, then typical age, orders a year and basket value
    (450, 29, 24, 30),
    (300, 46, 9, 110),
    (150, 67, 5, 40),
]
customers = pd.concat(
    pd.DataFrame(
        {
            "age": random.normal(age, 4, size).round(),
            "orders": random.poisson(orders, size),
            "basket": random.normal(basket, basket / 8, size).round(2),
            "channel": random.choice(["app", "store"], size, p=[0.8, 0.2] if age < 40 else [0.25, 0.75]),
        }
    )
    for size, age, orders, basket in habits
).sample(frac=1, random_state=0, ignore_index=True)

report = reportgen.profile(customers, clusters="auto", flags="segments.csv", title="Customer segments")
report.save("segments.html")

print(report.clusters.summary)
for number, (size, description) in enumerate(zip(report.clusters.sizes, report.clusters.descriptions, strict=True), 1):
    print(f"{number}. {size} customers. {description}")
