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


def reversed_palette():
    image = Image.fromarray(~FRAME).convert("P")
    image.putpalette([255 - index for index in range(256) for _ in "rgb"])
    return image


COPIES = {
    **{
        f"{mode}.{ending}": Image.fromarray(FRAME).convert(mode)
        for mode, endings in {
            "L": "png bmp tif pgm gif tga pcx jp2 PNG",
            "RGB": "png bmp tiff ppm webp qoi",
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
    "8-in-16.png": Image.fromarray(WIDE),
    "float.tif": Image.fromarray(FRAME.astype(np.float32) / 255),
    "float.pfm": Image.fromarray(FRAME.astype(np.float32) / 255),
    "float255.tif": Image.fromarray(FRAME.astype(np.float32)),
    "int32.tif": Image.fromarray(FRAME.astype(np.int32)),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_lossless_copy_reads_as_the_original(tmp_path, name):
    COPIES[name].save(tmp_path / name, **({"lossless": True} if "webp" in name else {}))
    assert np.array_equal(read_frame(tmp_path / name, SENSOR), FRAME)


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
