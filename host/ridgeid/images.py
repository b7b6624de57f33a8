"""Image files as arrays of one byte a pixel."""

import logging
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError

from ridgeid.errors import RidgeidError
from ridgeid.folders import IMAGE_FORMATS, RAW_SUFFIXES
from ridgeid.limits import MAX_IMAGE_SIDE
from ridgeid.samples import brightness
from ridgeid.sensors import SENSORS, Sensor

Pixels = NDArray[np.uint8]

# Pillow warns of huge and damaged files, for which we have errors of our own.
warnings.filterwarnings("ignore", module=r"PIL\.")
logging.getLogger("PIL").addHandler(logging.NullHandler())


def read_image(path: Path | str, sensor: Sensor | None = None) -> Pixels:
    """An image of any size. A raw dump must have the size of `sensor`, or else of some profile."""
    path = Path(path)
    with path.open("rb") as file:
        if path.suffix.lower() in RAW_SUFFIXES:
            shape = _raw_shape(path, sensor)
            return np.fromfile(file, np.uint8).reshape(shape)
        try:
            image = Image.open(file, formats=list(IMAGE_FORMATS))
            if max(image.size) > MAX_IMAGE_SIDE:
                raise Image.DecompressionBombError
            return brightness(image, path)
        except Image.DecompressionBombError:
            hint = f"the limit is {MAX_IMAGE_SIDE} pixels a side"
            raise RidgeidError(f"{path}: the image is too large", hint) from None
        except UnidentifiedImageError:
            hint = "use grey PNG, BMP, TIFF or PGM of 8 or 16 bits; name a raw dump *.raw"
            cause = "not a readable image: its format or its kind of sample is unknown"
            raise RidgeidError(f"{path}: {cause}", hint) from None
        except (OSError, SyntaxError, ValueError) as error:
            raise RidgeidError(f"{path}: the image is damaged: {error}") from None


def read_frame(path: Path | str, sensor: Sensor) -> Pixels:
    """An image that must be one frame of this sensor."""
    pixels = read_image(path, sensor)
    check_frame(pixels, sensor, str(path))
    return pixels


def write_image(path: Path | str, pixels: Pixels) -> None:
    """Saves grey or RGB pixels, in the format that the name's ending asks for."""
    try:
        Image.fromarray(pixels).save(path)
    except (KeyError, ValueError):
        raise RidgeidError(f"{path}: unknown image format", "end the name in .png") from None


def check_frame(pixels: Pixels, sensor: Sensor, label: str, remedy: str | None = None) -> None:
    """Refuses pixels of another size, and names the sensor that they would fit."""
    if pixels.shape == sensor.shape:
        return
    height, width = pixels.shape
    fitting = [other.name for other in SENSORS.values() if other.shape == pixels.shape]
    hints = [f"that is the size of --sensor {name}" for name in fitting]
    raise RidgeidError(
        f"{label}: wrong size: {width}x{height} pixels, "
        f"but a frame of {sensor.name} is {sensor.width}x{sensor.height}",
        "; ".join([*hints, remedy] if remedy else hints),
    )


def _raw_shape(path: Path, sensor: Sensor | None) -> tuple[int, int]:
    size = path.stat().st_size
    for candidate in [sensor] if sensor else SENSORS.values():
        if candidate.width * candidate.height == size:
            return candidate.shape
    sizes = ", ".join(f"{each.name} {each.width * each.height}" for each in SENSORS.values())
    raise RidgeidError(
        f"{path}: wrong size: a raw dump of {size} bytes is no frame of "
        f"{sensor.name if sensor else 'any sensor'}",
        f"bytes for each --sensor: {sizes}",
    )
