"""Samples of any depth and channels as bytes of grey: a copy's are its original's, or an error."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps
from PIL.ExifTags import Base as Tag

from ridgeid.errors import RidgeidError

SAMPLE_BITS = (8, 10, 12, 14, 16, 32)  # converters' depths, whatever the file's container
DIM = 64  # the brightest that 14 bits in 16 come to, rounded to a byte
WHITE_IS_ZERO, SIGNED = 0, 2  # values of TIFF's tags
CODESTREAM, DEPTH_OFFSET = b"\xff\x4f\xff\x51", 42  # JPEG 2000: the first channel's bits, less one
SAVE_AS_GREY = "save it as grey, with unsigned samples of 8 or 16 bits"


def brightness(image: ImageFile.ImageFile, path: Path) -> NDArray[np.uint8]:
    """Decodes an image that was just opened."""
    deep_grey = image.mode.startswith(("I", "F"))
    deep_colour = not deep_grey and _exceeds_a_byte(image, path)
    if deep_colour and image.format == "JPEG2000":  # Pillow turns its white into black
        raise RidgeidError(f"{path}: JPEG 2000 colour of over 8 bits is not read", SAVE_AS_GREY)

    ImageOps.exif_transpose(image, in_place=True)
    samples = np.asarray(image) if deep_grey else _flatten(image)
    if deep_colour and samples.max() <= DIM:  # Pillow keeps only the top byte
        raise RidgeidError(f"{path}: its 16-bit colour uses only the low bits", SAVE_AS_GREY)

    tags = getattr(image, "tag_v2", {})
    if tags and samples.dtype == np.int32:  # as Pillow holds the unsigned ones too
        samples = samples.view(np.uint32)
    signed = SIGNED in tags.get(Tag.SampleFormat, ())
    if signed and samples.max() >= 2 ** (tags[Tag.BitsPerSample][0] - 2):  # negative, or may be
        raise RidgeidError(f"{path}: its signed samples have no certain black", SAVE_AS_GREY)
    pixels = grey(samples, str(path))
    negative = deep_grey and tags.get(Tag.PhotometricInterpretation) == WHITE_IS_ZERO
    return ~pixels if negative else pixels  # up to 8 bits, Pillow has seen to it


def grey(samples: NDArray[np.generic], label: str) -> NDArray[np.uint8]:
    """Grey samples of any depth as bytes. A deeper copy of an 8-bit image gives that image back."""
    if samples.dtype == np.uint8:
        return samples.astype(np.uint8, copy=False)
    values = samples.astype(np.float64)
    brightest = values.max()
    if not 0 <= values.min() <= brightest <= 2**32 - 1:
        raise RidgeidError(f"{label}: some samples are negative, huge or NaN", "scale to 0..255")
    if samples.dtype.kind in "fb" and brightest <= 1:
        return np.asarray(np.rint(values * 255), np.uint8)
    levels = np.rint(values).astype(np.uint32)
    widened = not (levels % 257).any() or not (levels % 256).any()  # to 16 bits, however dark
    bits = next(bits for bits in SAMPLE_BITS if levels.max() < 2**bits)
    return np.asarray(levels >> (max(bits, 16 if widened else 8) - 8), np.uint8)


def _flatten(image: Image.Image) -> NDArray[np.uint8]:
    """Alpha counts only where it alone holds the print: one ink, on paper of the opposite shade."""
    pixels = np.asarray(image.convert("L"))
    if image.has_transparency_data:
        alpha = np.asarray(image.convert("LA").getchannel("A"))
        if np.ptp(alpha) and not np.ptp(ink := pixels[alpha > 0]):
            return alpha if ink[0] > 127 else ~alpha
    return pixels


def _exceeds_a_byte(image: ImageFile.ImageFile, path: Path) -> bool:
    """Whether the file's samples do, which Pillow's mode does not tell of colour."""
    if tags := getattr(image, "tag_v2", None):
        return Tag.ColorMap in tags or max(tags.get(Tag.BitsPerSample, [1])) > 8
    if image.format == "JPEG2000":
        content = path.read_bytes()
        start = content.index(CODESTREAM) + DEPTH_OFFSET
        return int.from_bytes(content[start : start + 1]) & 0x7F >= 8
    layouts = ("RGB;16B", "RGBA;16B", "LA;16B", ("RGB", 65535))  # of PNG and PPM
    return any(tile.args in layouts for tile in image.tile)
