import os

import pytest
from hypothesis import HealthCheck, settings

import wordkin
from tests.helpers import CommandResult, generate_topic_texts
from wordkin.cli import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Make deprecation warnings fail in subprocesses too. PYTHONWARNINGS can name only built-in categories."""
    filters = [rule for rule in config.getini("filterwarnings") if "wordkin" not in rule]
    os.environ["PYTHONWARNINGS"] = ",".join(filters)


def _fail_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Only tests marked `gpu` may skip in CI: {report.longrepr}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not item.get_closest_marker("gpu"):
        _fail_skip_in_ci(report)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    report = yield
    _fail_skip_in_ci(report)
    return report


@pytest.fixture
def cli(capsys):
    """A function that runs the command in this process. A warning fails the test unless `allow_warnings` is set."""

    def run_command(*arguments, allow_warnings=False):
        capsys.readouterr()
        exit_status = run([str(argument) for argument in arguments])
        result = CommandResult(exit_status, *capsys.readouterr())
        if not allow_warnings:
            assert [line for line in result.stderr.splitlines() if line.startswith("warning: ")] == []
        return result

    return run_command


@pytest.fixture(scope="session")
def texts():
    return generate_topic_texts()


@pytest.fixture(scope="session")
def corpus_file(texts, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "planted.txt"
    path.write_text("\n".join(texts))
    return path


@pytest.fixture(scope="session")
def model(texts):
    return wordkin.train(texts, dim=16, threads=2)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "planted.wordkin"
    model.save(path)
    return path
