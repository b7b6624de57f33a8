import numpy as np
import pytest
from click.testing import CliRunner

from ridgeid import core
from ridgeid.cli.train import train as command
from ridgeid.errors import RidgeidError
from ridgeid.model import Model
from ridgeid.sensors import DEFAULT_SENSOR
from ridgeid.synth import Finger, write_prints
from ridgeid.training import train
from ridgeid.training.prints import read_prints, split_by_person

EFFORT = 0.04


@pytest.fixture(scope="module")
def prints(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training") / "prints"
    write_prints(folder, fingers=16, impressions=2, seed=5)
    return folder


def test_a_model_follows_from_its_seed_and_identifies_unseen_fingers(prints, tmp_path):
    arguments = [str(prints), "-o", str(tmp_path / "model"), "--effort", str(EFFORT)]
    assert CliRunner().invoke(command, arguments).exit_code == 0
    model = Model.load(tmp_path / "model")
    assert train([prints], effort=EFFORT).data == model.data

    fingers = [Finger(number) for number in range(6)]
    views = [[core.extract(f, DEFAULT_SENSOR) for f in finger.enrolment()] for finger in fingers]
    templates = [core.merge(some, Model.bundled()) for some in views]  # enrolled before the change
    index = core.Index(model, templates, [core.postings(t, model) for t in templates])
    probes = [core.extract(finger.touch(degrees=70), DEFAULT_SENSOR) for finger in fingers]
    assert [index.search(view).slot for view in probes] == list(range(6))


def test_nobody_is_both_fitted_and_calibrated_on(prints):
    fingers = read_prints([prints], None)
    fitted, held_out = split_by_person(fingers, np.random.default_rng(0))
    assert len({finger.person for finger in fingers}) < len(fingers) == len(fitted + held_out)
    assert held_out
    assert not {finger.person for finger in fitted} & {finger.person for finger in held_out}


def test_an_unknown_resolution_and_too_few_fingers_are_refused(tmp_path):
    write_prints(tmp_path / "prints", fingers=2, impressions=2)
    scans = next((tmp_path / "prints").iterdir()).rename(tmp_path / "scans")
    with pytest.raises(RidgeidError, match="--dpi"):
        train([scans])
    with pytest.raises(RidgeidError, match="found 2"):
        train([scans], dpi=508)
