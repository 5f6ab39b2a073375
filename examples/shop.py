"""Write the invented shop of the walk-throughs to the folder `shop`. Its faults are planted."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

CUSTOMERS = 2_000
# For each category: its typical price, and the log odds that an order is returned.
CATEGORIES = pd.DataFrame(
    {"price": [15, 40, 70, 30], "log_odds": [-3.6, -1.5, -1.0, -3.0]}, index=["Books", "Clothes", "Shoes", "Toys"]
)

random = np.random.default_rng(0)


def orders_of(first_day: str, last_day: str, rows: int, first_id: int) -> pd.DataFrame:
    category = CATEGORIES.loc[random.choice(CATEGORIES.index, rows)]
    amount = (category["price"].to_numpy() * random.lognormal(0, 0.4, rows)).round(2)
    delivery_days = 1 + random.poisson(2.5, rows)
    log_odds = category["log_odds"].to_numpy() + 0.45 * (delivery_days - 3)
    returned = random.logistic(size=rows) < log_odds
    return pd.DataFrame(
        {
            "order_id": first_id + np.arange(rows),
            "order_date": np.sort(random.choice(pd.date_range(first_day, last_day).strftime("%Y-%m-%d"), rows)),
            "customer_id": random.integers(1, CUSTOMERS + 1, rows),
            "channel": random.choice(["Web", "App", "Phone"], rows, p=[0.55, 0.35, 0.1]),
            "category": category.index,
            "amount": amount,
            "delivery_days": delivery_days,
            "returned": np.where(returned, "yes", "no"),
            "refund": np.where(returned, amount, 0),  # known only after the return, so it leaks it
        }
    )


folder = Path("shop")
folder.mkdir(exist_ok=True)

orders = orders_of("2024-01-01", "2024-12-31", 6_000, first_id=100_001)
export = orders.copy()
export.loc[random.choice(export.index, 90, replace=False), "delivery_days"] = -999
export.loc[random.choice(export.index[export["channel"] == "Web"], 120, replace=False), "channel"] = "web"
export = pd.concat([export, export.sample(60, random_state=0)]).sort_values("order_id")
export.to_csv(folder / "orders.csv", index=False)

orders_of("2025-01-01", "2025-01-31", 520, first_id=106_001).to_csv(folder / "january.csv", index=False)
orders_of("2025-02-01", "2025-02-28", 480, first_id=106_521).to_csv(folder / "february.csv", index=False)
march = orders_of("2025-03-01", "2025-03-31", 530, first_id=107_001)
march["amount"] = (march["amount"] * 100).round().astype(int)
march["channel"] = march["channel"].replace("App", "Mobile")
march.to_csv(folder / "march.csv", index=False)

customers = pd.DataFrame(
    {
        "customer_id": np.arange(1, CUSTOMERS + 1),
        "email": [f"customer{number}@example.com" for number in range(1, CUSTOMERS + 1)],
        "region": random.choice(["North", "South", "East", "West"], CUSTOMERS),
    }
)
with closing(sqlite3.connect(folder / "shop.db")) as database:
    orders.to_sql("orders", database, index=False, if_exists="replace")
    # Some customers were deleted, and their orders stayed.
    customers.drop(random.choice(customers.index, 50, replace=False)).to_sql(
        "customers", database, index=False, if_exists="replace"
    )
