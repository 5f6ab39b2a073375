"""How often findings are raised without cause, and how often planted effects are found: finding_rates.py [SEEDS]

The tables are those of the tests, which run a smaller version of this. Exits with 1 if a rate misses its goal.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from findings import relationships, test_quality_rates, test_working_rates

TABLES, MOST_ROWS = 200, 50_000
SIZES = (100, 500, 5_000)  # the goal holds from 500 rows
MOST_FALSE, LEAST_FOUND = 0.05, 0.9


def main(seeds: int) -> int:
    most_alarms = 0
    for name, noise in relationships.NOISE.items():
        alarms = relationships.false_alarms(TABLES, MOST_ROWS, noise)
        most_alarms = max(most_alarms, len(alarms))
        print(f"{len(alarms)} of {TABLES} tables of {name} got a finding about a relationship or about time.")
        for findings in alarms:
            print(f"  {findings[0].kind}: {findings[0].message}")
    print(
        f"{test_quality_rates.share_of_false_alarms(TABLES):.1%} of {TABLES} clean tables got a finding about a column."
    )
    effects = [(kind, plant.__doc__, relationships, plant) for plant, kind in relationships.PLANTS.items()]
    effects += [(kind, name, test_quality_rates, name) for name, (kind, _) in test_quality_rates.PLANTS.items()]
    effects += [(finds, plant.__doc__, test_working_rates, plant) for plant, finds in test_working_rates.PLANTS.items()]
    print(f"\n| Kind | Planted effect | {' | '.join(f'{rows:,} rows' for rows in SIZES)} |")
    print("|---" * (2 + len(SIZES)) + "|")
    lowest = 1.0
    for kind, description, family, plant in effects:
        shares = {rows: family.share_found(plant, seeds, rows) for rows in SIZES}
        lowest = min(lowest, *(share for rows, share in shares.items() if rows >= relationships.ROWS))
        print(f"| `{kind}` | {description} | {' | '.join(f'{share:.0%}' for share in shares.values())} |", flush=True)
    return int(most_alarms >= MOST_FALSE * TABLES or lowest < LEAST_FOUND)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 30))
