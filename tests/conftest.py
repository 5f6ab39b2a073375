from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """Other people's data and reference values, kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the shared test data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def penguins():
    return ROOT / "examples" / "penguins.csv"


@pytest.fixture(autouse=True)
def no_part_of_a_report_fails(caplog):
    """A report survives a fault in one column or rule. Our tests must not."""
    yield
    failed = [record for record in caplog.get_records("call") if record.name == "reportgen"]
    assert not failed, failed[0].exc_text
