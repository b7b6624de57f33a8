"""Large galleries: the main suite's fingers, and synthetic ones to make up the number."""

import shutil
from itertools import chain
from pathlib import Path

import numpy as np
from workspace import MAIN, Workspace

from ridgeid import core, synth
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Finger, Gallery
from ridgeid.images import Pixels
from ridgeid.model import Model
from ridgeid.progress import parallel_map

DEVICE_FINGERS, HOST_FINGERS = 2000, 20_000
TRIAL_DIVISOR = 20
SEED = 2000  # far from the seeds of tests and training
BATCH = 250  # skins that an interrupted run may lose


def padded_size(workspace: Workspace, fingers: int) -> int:
    return fingers // TRIAL_DIVISOR if workspace.trial else fingers


def padded_gallery(workspace: Workspace, fingers: int) -> Path:
    path = workspace.scratch / f"padded-{fingers}.gallery"
    if not path.exists():
        shutil.copy(workspace.gallery(MAIN), path)
        with Gallery(path) as gallery:
            missing = padded_size(workspace, fingers) - len(gallery)
            gallery.add(synthetic_fingers(workspace, missing))
    return path


def synthetic_fingers(workspace: Workspace, count: int) -> list[Finger]:
    """An enrolment outlives its model, so these are kept for as long as they still match."""
    path, model = workspace.cache / "padding.gallery", workspace.model
    if not _still_matches(path, model):
        path.unlink(missing_ok=True)
    with Gallery.create(path, MAIN.sensor, model) as kept:
        while len(kept) < count:
            skins = range(len(kept) // 2, len(kept) // 2 + BATCH)
            label = f"padding, at {len(kept):,} of {count:,}"
            kept.add(list(chain(*parallel_map(lambda n: _enrol(n, model), skins, label, "pair"))))
        return kept.fingers()[:count]


def _still_matches(path: Path, model: Model) -> bool:
    try:
        with Gallery(path) as kept:
            sample = kept.fingers()[:20:2]
        return all(
            core.compare(view, finger.template, model).matched
            for skin, finger in enumerate(sample)
            for view in _views([synth.Finger(skin, SEED).touch(MAIN.sensor, press=1)])
        )
    except RidgeidError:
        return False


def _enrol(skin: int, model: Model) -> list[Finger]:
    """A synthetic finger and its mirror image, which is another finger for half the work."""
    press, rng = synth.Finger(skin, SEED).press(), np.random.default_rng(skin)
    angles = rng.uniform(-synth.UPRIGHT_DEGREES, synth.UPRIGHT_DEGREES, MAIN.touches)
    frames = [press.touch(MAIN.sensor, rng, angle)[0] for angle in angles]
    pair = {f"synthetic-{skin}": frames, f"synthetic-{skin}-m": [f[:, ::-1] for f in frames]}
    return [Finger(name, core.merge(_views(touches), model)) for name, touches in pair.items()]


def _views(frames: list[Pixels]) -> list[bytes]:
    views = [core.extract(frame, MAIN.sensor) for frame in frames]
    return [view for view in views if isinstance(view, bytes)]
