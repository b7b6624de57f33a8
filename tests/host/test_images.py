import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from ridgeid.errors import RidgeidError
from ridgeid.images import read_frame, read_image
from ridgeid.limits import MAX_IMAGE_SIDE
from ridgeid.sensors import Sensor

SENSOR = Sensor.named("fpc1011")
FRAME = np.random.default_rng(0).integers(0, 256, SENSOR.shape, np.uint8)
WIDE = FRAME.astype(np.uint16)
BLACK = np.zeros_like(FRAME)


def reversed_palette():
    image = Image.fromarray(~FRAME).convert("P")
    image.putpalette([255 - index for index in range(256) for _ in "rgb"])
    return image


COPIES = {
    **{
        f"{mode}.{ending}": Image.fromarray(FRAME).convert(mode)
        for mode, endings in {
            "L": "png bmp tif pgm gif tga pcx jp2 PNG",
            "RGB": "png bmp tiff ppm webp qoi jp2 j2k",
            "RGBA": "png tif",
            "LA": "png",
            "CMYK": "tif",
        }.items()
        for ending in endings.split()
    },
    "palette.png": reversed_palette(),
    "palette.bmp": reversed_palette(),
    **{f"stretched16.{end}": Image.fromarray(WIDE * 257) for end in ("png", "tif", "pgm")},
    "shifted16.png": Image.fromarray(WIDE << 8),
    "12-in-16.png": Image.fromarray(WIDE << 4),
    "14-in-16.png": Image.fromarray(WIDE << 6),
    "8-in-16.png": Image.fromarray(WIDE),
    "float.tif": Image.fromarray(FRAME.astype(np.float32) / 255),
    "float.pfm": Image.fromarray(FRAME.astype(np.float32) / 255),
    "float255.tif": Image.fromarray(FRAME.astype(np.float32)),
    "int32.tif": Image.fromarray(FRAME.astype(np.int32)),
    "black-ink.png": Image.fromarray(np.dstack([BLACK, BLACK, BLACK, ~FRAME])),
    "white-ink.png": Image.fromarray(np.dstack([np.where(FRAME, ~BLACK, BLACK), FRAME])),
    "unused-alpha.png": Image.fromarray(np.dstack([FRAME, BLACK])),
    "stray-alpha.png": Image.fromarray(np.dstack([FRAME, FRAME[::-1]])),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_lossless_copy_reads_as_the_original(tmp_path, name):
    COPIES[name].save(tmp_path / name, **({"lossless": True} if "webp" in name else {}))
    assert np.array_equal(read_frame(tmp_path / name, SENSOR), FRAME)


def colour(samples):
    return np.dstack([samples] * 3)


# OpenCV writes what Pillow cannot.
DEEP_COPIES = {
    **{f"colour16.{ending}": colour(WIDE * 257) for ending in ("png", "tif", "ppm")},
    "unsigned32.tif": FRAME.astype(np.uint32) * 0x01010101,
    "8-in-signed16.tif": FRAME.astype(np.int16),
}
UNCERTAIN = {
    **{
        f"{bits}-in-colour16.{ending}": (colour(WIDE << (bits - 8)), "only the low bits")
        for bits in (8, 12, 14)
        for ending in ("png", "tif", "ppm")
    },
    "8-in-alpha16.png": (np.dstack([colour(WIDE), ~(WIDE * 0)]), "only the low bits"),
    "colour16.jp2": (colour(WIDE * 257), "JPEG 2000 colour of over 8 bits"),
    "centred8.tif": ((FRAME - 128).view(np.int8), "signed"),
    "centred16.tif": ((WIDE * 257 - 32768).view(np.int16), "signed"),
    "positive16.tif": ((WIDE << 7).view(np.int16), "signed"),
    "centred-float.tif": (FRAME.astype(np.float32) / 127.5 - 1, "negative"),
    "nan.tif": (np.where(FRAME, FRAME, np.nan).astype(np.float32), "NaN"),
    "float64.tif": (FRAME / 255, "kind of sample"),
}


@pytest.mark.parametrize("name", DEEP_COPIES)
def test_a_deep_copy_reads_as_the_original(tmp_path, name):
    assert cv2.imwrite(tmp_path / name, DEEP_COPIES[name])
    assert np.array_equal(read_image(tmp_path / name), FRAME)


@pytest.mark.parametrize("name", UNCERTAIN)
def test_a_copy_that_would_be_misread_is_refused_with_the_cause(tmp_path, name):
    samples, cause = UNCERTAIN[name]
    assert cv2.imwrite(tmp_path / name, samples)
    with pytest.raises(RidgeidError, match=f"{name}: .*{cause}"):
        read_image(tmp_path / name)


@pytest.mark.parametrize("stored", [FRAME, ~(WIDE * 257), 1 - FRAME.astype(np.float32) / 255])
def test_white_is_zero_at_any_depth(tmp_path, stored):
    white_is_zero = {ExifTags.Base.PhotometricInterpretation: 0}  # Pillow inverts only bytes
    Image.fromarray(stored).save(tmp_path / "white.tif", tiffinfo=white_is_zero)
    assert np.array_equal(read_image(tmp_path / "white.tif"), FRAME)


@pytest.mark.parametrize("name", ["png", "tif", "ppm"])
def test_a_dark_frame_stays_dark_in_colour(tmp_path, name):
    Image.fromarray(colour(FRAME >> 4)).save(tmp_path / f"dark.{name}")
    assert np.array_equal(read_image(tmp_path / f"dark.{name}"), FRAME >> 4)


@pytest.mark.parametrize("factor", [256, 257])
def test_a_dark_frame_stays_dark_in_16_bits(tmp_path, factor):
    Image.fromarray((WIDE >> 4) * factor).save(tmp_path / "dark.png")
    assert np.array_equal(read_image(tmp_path / "dark.png"), FRAME >> 4)


@pytest.mark.parametrize("name", ["wrong ending.jpg", "no ending", "指紋 1.png"])
def test_the_name_does_not_matter(tmp_path, name):
    Image.fromarray(FRAME).save(tmp_path / name, "PNG")
    assert np.array_equal(read_image(tmp_path / name), FRAME)


def test_an_orientation_tag_is_obeyed(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(np.rot90(FRAME)).save(tmp_path / "turned.png", exif=exif)
    assert np.array_equal(read_image(tmp_path / "turned.png"), FRAME)


def test_a_raw_dump_takes_its_shape_from_its_size(tmp_path):
    FRAME.tofile(tmp_path / "dump.raw")
    assert np.array_equal(read_image(tmp_path / "dump.raw"), FRAME)
    with pytest.raises(RidgeidError, match=r"30400 bytes.*--sensor.*fpc1011 30400"):
        read_frame(tmp_path / "dump.raw", Sensor.named("fpc1020"))


def test_a_wrong_size_names_the_sensor_that_fits(tmp_path):
    Image.fromarray(FRAME).save(tmp_path / "frame.png")
    with pytest.raises(RidgeidError, match=r"152x200.*192x192.*--sensor fpc1011"):
        read_frame(tmp_path / "frame.png", Sensor.named("fpc1020"))


@pytest.mark.parametrize("ending", ["png", "bmp", "jpg", "tif", "pgm", "gif", "webp"])
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("share", [0, 0.001, 0.5])
def test_a_truncated_file_is_an_error_that_names_it(tmp_path, ending, share):
    path = tmp_path / f"cut.{ending}"
    Image.fromarray(FRAME).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(RidgeidError, match=r"cut\..*(damaged|not a readable image)"):
        read_image(path)


@pytest.mark.filterwarnings("ignore:Image size")
@pytest.mark.parametrize("side", [MAX_IMAGE_SIDE + 1, 12_000, 100_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    (tmp_path / "huge.pgm").write_bytes(f"P5 {side} {side} 255\n".encode())
    with pytest.raises(RidgeidError, match=f"too large.*{MAX_IMAGE_SIDE}"):
        read_image(tmp_path / "huge.pgm")
