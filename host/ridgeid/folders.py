"""Finding images, and the fingers that they belong to, in folders as people keep them."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ridgeid.errors import RidgeidError
from ridgeid.sensors import SENSORS

# Pillow's name of each format that we let it decode, commonest first, and its endings.
IMAGE_FORMATS = {
    "PNG": ".png",
    "BMP": ".bmp .dib",
    "JPEG": ".jpg .jpeg .jpe .jfif",
    "PPM": ".pgm .ppm .pnm .pbm .pfm",
    "GIF": ".gif",
    "TIFF": ".tif .tiff",
    "WEBP": ".webp",
    "JPEG2000": ".jp2 .j2k",
    "AVIF": ".avif",
    "QOI": ".qoi",
    "SUN": ".ras",
    "PCX": ".pcx",
    "TGA": ".tga",
}
RAW_SUFFIXES = {".raw", ".gray", ".bin"}
IMAGE_SUFFIXES = {*" ".join(IMAGE_FORMATS.values()).split(), *RAW_SUFFIXES}
FRAME_BYTES = {sensor.width * sensor.height for sensor in SENSORS.values()}

log = logging.getLogger(__name__)


def find_images(paths: Iterable[Path | str]) -> list[Path]:
    """Each file as given, and the images under each folder in order of name."""
    images: list[Path] = []
    for path in map(Path, paths):
        path.stat()  # a mistyped name fails before any work
        found = list(_walk(path)) if path.is_dir() else [path]
        if not found:
            raise RidgeidError(f"{path}: no images in this folder")
        images += found
    return images


def find_fingers(folder: Path | str) -> dict[str, list[Path]]:
    """Each finger's images, from `<finger>/<images>` or else from flat `<finger>_<impression>`."""
    folder = Path(folder)
    entries = _visible(folder)
    loose = [Path(entry) for entry in entries if _is_image(entry)]
    fingers = {entry.name: list(_walk(Path(entry))) for entry in entries if entry.is_dir()}
    empty = [name for name, images in fingers.items() if not images]
    fingers = {name: images for name, images in fingers.items() if images}
    if fingers:
        _doubt_layout(folder, fingers, empty)
    else:
        flat, loose = loose, []
        for image in flat:
            name = _flat_name(image)
            (fingers.setdefault(name, []) if name else loose).append(image)
    if not fingers:
        raise RidgeidError(
            f"{folder}: no fingers in this folder",
            "expected <finger>/<images> or <finger>_<impression>.png",
        )
    if loose:
        log.warning("skipped %d image(s) of no finger, such as %r", len(loose), str(loose[0]))
    return fingers


def _doubt_layout(folder: Path, fingers: dict[str, list[Path]], empty: list[str]) -> None:
    """Speaks up where several people may become one finger, or someone may be missed."""
    nested = [name for name, images in fingers.items() if len({i.parent for i in images}) > 1]
    if {"enroll", "probe"} <= fingers.keys() and "enroll" in nested:
        raise RidgeidError(f"{folder} is a whole suite", f"its fingers are in {folder / 'enroll'}")
    if nested:
        log.warning(
            "%d folder(s), such as %r, have images in several subfolders, which all count as ONE "
            "finger (give each finger a folder directly under %r)",
            len(nested),
            nested[0],
            str(folder),
        )
    if sets := [name for name, images in fingers.items() if _look_flat(images)]:
        log.warning(
            "%d folder(s), such as %r, hold images named as for several fingers, which all count "
            "as ONE (if it is a data set, enrol %r itself)",
            len(sets),
            sets[0],
            str(folder / sets[0]),
        )
    if empty:
        log.warning("skipped %d folder(s) with no images, such as %r", len(empty), empty[0])


def _flat_name(image: Path) -> str:
    return image.stem.rpartition("_")[0]


def _look_flat(images: list[Path]) -> bool:
    """Whether several names each have several impressions."""
    counts = Counter(map(_flat_name, images))
    return sum(count > 1 for name, count in counts.items() if name) > 1


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    real = folder.resolve()
    if real in above:  # a link back to a parent
        return
    for entry in _visible(folder):
        if entry.is_dir():
            yield from _walk(folder / entry.name, above | {real})
        elif _is_image(entry):
            yield folder / entry.name


def _visible(folder: Path) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    return sorted(visible, key=lambda entry: entry.name)


def _is_image(entry: os.DirEntry[str]) -> bool:
    suffix = entry.name[entry.name.rfind(".") :].lower()
    if suffix not in IMAGE_SUFFIXES or not entry.is_file():
        return False
    return suffix != ".bin" or entry.stat().st_size in FRAME_BYTES  # .bin names many things
