import json

import pytest
from click.testing import CliRunner

from ridgeid.cli.main import main
from ridgeid.cluster.dataset import Dataset
from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.synth import write_suite


@pytest.fixture(scope="session")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster") / "suite"
    write_suite(folder, 12, DEFAULT_SENSOR, touches=6, probes=4, strangers=0)
    return folder


@pytest.fixture(scope="session")
def data(suite):
    return Dataset(suite, DEFAULT_SENSOR)


@pytest.fixture
def command(suite):
    """Runs `ridgeid cluster` on a suite; `.records` holds the lines of JSON."""

    def run(*arguments, on=suite):
        words = ["cluster", str(on), "--json", *map(str, arguments)]
        environment = {"XDG_CACHE_HOME": str(suite.parent / "cache")}
        result = CliRunner().invoke(main, words, env=environment, catch_exceptions=False)
        result.records = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
