"""Why two touches did or did not match, as a picture."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageDraw, ImageFont, ImageOps

from ridgeid import core
from ridgeid._native import lib
from ridgeid.core import Outcome
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Gallery
from ridgeid.identification import rank, threshold
from ridgeid.images import Pixels, write_image
from ridgeid.maps import RidgeMap
from ridgeid.model import Model
from ridgeid.reading import Reader, Ridges, Touch
from ridgeid.sensors import DEFAULT_SENSOR, Sensor

Pose = NDArray[np.float64]  # 3x3, on columns of x, y, 1

PANEL, MARGIN, LINE = 400, 12, 30  # pixels
POINT_RADIUS = 4
TOUCH_INK, OTHER_INK = (255, 130, 20), (20, 130, 255)  # one over the other is nearly black


@dataclass(frozen=True)
class Explanation:
    """The matcher's verdict on a pair, and what it saw."""

    score: float | None  # None if the two could not be aligned at all
    threshold: float
    overlap: float  # the share of the touch that lies on the other
    degrees: float  # by which the touch is turned, clockwise, to lie on the other
    picture: Pixels = field(repr=False)  # RGB

    @property
    def matched(self) -> bool:
        return self.score is not None and self.score >= self.threshold

    def save(self, path: Path | str) -> None:
        write_image(path, self.picture)

    def __str__(self) -> str:
        if self.score is None:
            return "no-match: no alignment was found"
        return (
            f"{Outcome.MATCH if self.matched else Outcome.NO_MATCH}: score {self.score:.1f} "
            f"(a match needs {self.threshold:.1f}), {self.overlap:.0%} overlap, "
            f"turned {self.degrees:.0f} degrees"
        )


def explain(
    touch: Touch,
    other: Touch,
    *,
    sensor: Sensor | str = DEFAULT_SENSOR,
    model: Model | None = None,
    dpi: int | None = None,
    ridges: Ridges | None = None,
) -> Explanation:
    """Compares two frames of a sensor or, given their `dpi`, two scans."""
    reader = Reader(Sensor.named(sensor) if isinstance(sensor, str) else sensor, dpi, ridges)
    model = model or Model.bundled()
    views, template = _views(touch, reader), core.merge(_views(other, reader), model)
    return _explain(views, [template], model, fingers=1, title="the other touch")


def explain_enrolled(
    touch: Touch,
    gallery: Gallery,
    name: str,
    *,
    dpi: int | None = None,
    ridges: Ridges | None = None,
) -> Explanation:
    """Compares a touch with an enrolled finger, at the threshold of a search of its gallery."""
    ids = gallery.ids_of(name)
    templates = [finger.template for finger in gallery.fingers() if finger.id in ids]
    views = _views(touch, Reader(gallery.sensor, dpi, ridges))
    return _explain(views, templates, gallery.model, len(gallery), title="the enrolled finger")


def _views(touch: Touch, reader: Reader) -> list[bytes]:
    views = reader.views(touch)
    if isinstance(views, Outcome):
        label = "array" if isinstance(touch, np.ndarray) else touch
        raise RidgeidError(f"{label}: {views}, so there is nothing to compare")
    return views


def _explain(
    views: list[bytes], templates: list[bytes], model: Model, fingers: int, title: str
) -> Explanation:
    pairs = [(core.compare(view, each, model), view, each) for view in views for each in templates]
    found, view, template = max(pairs, key=lambda pair: rank(pair[0].score))
    pose = np.vstack([found.pose, [0, 0, 1]])
    touch, other = RidgeMap(view), RidgeMap(template, found.part)

    panels = _panels(touch, other, None if found.score is None else pose)
    size = 3 * (PANEL + MARGIN) + MARGIN, PANEL + 2 * (LINE + MARGIN)
    sheet = Image.new("RGB", size, "white")
    verdict = Explanation(
        score=found.score,
        threshold=threshold(fingers, len(views)),
        overlap=found.overlap,
        degrees=float(np.degrees(np.arctan2(pose[1, 0] - pose[0, 1], pose[0, 0] + pose[1, 1]))),
        picture=np.asarray(sheet),
    )
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    captions = ["the touch, and its points", title, "aligned: dark where ridges agree"]
    for column, (panel, caption) in enumerate(zip(panels, captions, strict=False)):
        left = MARGIN + column * (PANEL + MARGIN)
        sheet.paste(panel, (left, LINE + MARGIN))
        draw.text((left + PANEL / 2, MARGIN), caption, "black", font, anchor="ma")
    draw.text((size[0] / 2, size[1] - LINE), str(verdict), "black", font, anchor="ma")
    return replace(verdict, picture=np.asarray(sheet))


def _panels(touch: RidgeMap, other: RidgeMap, pose: Pose | None) -> list[Image.Image]:
    """Each side as it is, then one on the other. All three have the same scale."""
    outlines = [_outline(touch), _outline(other)]
    if pose is not None:
        outlines.append(np.hstack([pose @ outlines[0], outlines[1]]))
    scale = PANEL / max(np.ptp(outline, axis=1).max() for outline in outlines)
    places = [_centred(outline, scale) for outline in outlines]

    panels = []
    for ridges, ink, place in (touch, TOUCH_INK, places[0]), (other, OTHER_INK, places[1]):
        panels.append(_inked(ridges, ink, place))
        draw = ImageDraw.Draw(panels[-1])
        for x, y in ridges.points[:, :2] @ place[:2, :2].T + place[:2, 2]:
            draw.circle((x, y), POINT_RADIUS, outline="black", width=2)
    if pose is not None:
        layers = _inked(touch, TOUCH_INK, places[2] @ pose), _inked(other, OTHER_INK, places[2])
        panels.append(ImageChops.multiply(*layers))
    return panels


def _outline(ridges: RidgeMap) -> NDArray[np.float64]:
    """Columns of x, y, 1 at the corners of the blocks that have contact."""
    rows, columns = np.nonzero(ridges.quality)
    corners = [[columns + right, rows + down] for right in (0, 1) for down in (0, 1)]
    places = np.hstack(corners) * float(lib.RID_BLOCK)
    return np.vstack([places, np.ones(places.shape[1])])


def _centred(outline: NDArray[np.float64], scale: float) -> Pose:
    x, y, _ = PANEL / 2 - scale * (outline.min(axis=1) + outline.max(axis=1)) / 2
    return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


def _inked(ridges: RidgeMap, ink: tuple[int, int, int], place: Pose) -> Image.Image:
    source = np.linalg.inv(place)[:2].ravel().tolist()
    grey = Image.fromarray(ridges.picture()).transform(
        (PANEL, PANEL), Image.Transform.AFFINE, source, Image.Resampling.BICUBIC, fillcolor=255
    )
    return ImageOps.colorize(grey, ink, "white", blackpoint=64, whitepoint=192)
