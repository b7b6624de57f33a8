import json
import shutil

import pytest
from click.testing import CliRunner

import ridgeid
from ridgeid.cli.main import main
from ridgeid.images import write_image
from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.synth import Finger, write_enrolments

NAMES = ["ann", "bob", "cyd"]


@pytest.fixture(scope="session")
def people():
    return {name: Finger(number) for number, name in enumerate(NAMES)}


@pytest.fixture(scope="session")
def folder(tmp_path_factory, people):
    return write_enrolments(tmp_path_factory.mktemp("fingers"), people, touches=4)


@pytest.fixture(scope="session")
def touches(tmp_path_factory, people):
    """A new touch of each person, and of a stranger."""
    folder = tmp_path_factory.mktemp("touches")
    for name, finger in (people | {"stranger": Finger(99)}).items():
        write_image(folder / f"{name}.png", finger.touch(DEFAULT_SENSOR, degrees=20))
    return {path.stem: path for path in folder.iterdir()}


@pytest.fixture(scope="session")
def enrolled(tmp_path_factory, folder):
    path = tmp_path_factory.mktemp("gallery") / "door.db"
    with ridgeid.Gallery.create(path) as gallery:
        ridgeid.enroll(gallery, folder)
    return path


@pytest.fixture
def path(enrolled, tmp_path):
    """A gallery file of the three people, for this test to change."""
    return shutil.copy(enrolled, tmp_path / "door.db")


@pytest.fixture
def gallery(path):
    with ridgeid.Gallery(path) as gallery:
        yield gallery


@pytest.fixture
def run(monkeypatch):
    for name in ("GALLERY", "PORT", "SENSOR", "MODEL", "DPI", "RIDGES"):
        monkeypatch.delenv(f"RIDGEID_{name}", raising=False)

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        if "--json" in arguments:
            result.records = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run
