from contextlib import ExitStack, closing

import pytest
from boards.patience import be_patient
from click.testing import CliRunner

from ridgeid import enroll
from ridgeid.cli.main import main
from ridgeid.device.line import Line
from ridgeid.device.pairing import claim
from ridgeid.emulator import Emulator
from ridgeid.gallery import Gallery
from ridgeid.sensors import DEFAULT_SENSOR, Sensor
from ridgeid.synth import Finger


@pytest.fixture(autouse=True)
def own_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Starts an emulated device, paired but with no model."""
    with ExitStack() as stack:

        def start(sensor="fpc1020", board="mps2-an386"):
            if board == "rp2040":
                be_patient(monkeypatch)
            emulator = stack.enter_context(
                Emulator(tmp_path / "state", Sensor.named(sensor), board)
            )
            with closing(Line(emulator.port)) as line:
                claim(line)
            return emulator

        yield start


@pytest.fixture
def run():
    return lambda *arguments: CliRunner().invoke(
        main, list(map(str, arguments)), catch_exceptions=False
    )


@pytest.fixture
def gallery(tmp_path):
    """It holds Finger(1) as ann."""
    with Gallery.create(tmp_path / "gallery", DEFAULT_SENSOR) as gallery:
        enroll(gallery, {"ann": Finger(1).enrolment(DEFAULT_SENSOR)})
        yield gallery
