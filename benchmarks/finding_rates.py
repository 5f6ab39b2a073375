"""How often findings are raised without cause, and how often planted effects are found: finding_rates.py [SEEDS]

The tables are those of the tests, which run a smaller version of this. Exits with 1 if a rate misses its goal.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

from findings import relationships, test_quality_rates

TABLES, MOST_ROWS = 200, 50_000
MOST_FALSE, LEAST_FOUND = 0.05, 0.9


def main(seeds: int) -> int:
    alarms = relationships.false_alarms(TABLES, MOST_ROWS)
    print(f"{len(alarms)} of {TABLES} tables of independent columns got a relationship finding.")
    for findings in alarms:
        print(f"  {findings[0].kind}: {findings[0].message}")
    effects = [(kind, plant.__doc__, relationships, plant) for plant, kind in relationships.PLANTS.items()]
    effects += [(kind, name, test_quality_rates, name) for name, (kind, _) in test_quality_rates.PLANTS.items()]
    print(f"\n| Kind | Planted effect | Found in {seeds} tables |\n|---|---|---|")
    lowest = 1.0
    for kind, description, family, plant in effects:
        share = family.share_found(plant, seeds)
        lowest = min(lowest, share)
        print(f"| `{kind}` | {description} | {share:.0%} |", flush=True)
    return int(len(alarms) >= MOST_FALSE * TABLES or lowest < LEAST_FOUND)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 50))
