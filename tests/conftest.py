from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
NO_SHARED_DATA = "the shared test data is not beside this checkout"  # the one skip that no installation can mend


@pytest.fixture(scope="session")
def shared():
    """Other people's data and reference values, kept beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip(NO_SHARED_DATA)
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


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that skips for lack of a tool, as CI does.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _skip_as_failure((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _skip_as_failure((yield), collector.config)


def _skip_as_failure(report, config):
    if report.skipped and config.getoption("--no-skips") and NO_SHARED_DATA not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"Would skip: {report.longrepr}"
    return report
