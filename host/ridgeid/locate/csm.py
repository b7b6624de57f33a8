"""The circular sampling method, which the core implements."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ridgeid import core
from ridgeid._native import ffi, lib
from ridgeid.errors import RidgeidError
from ridgeid.locate.image import RidgeImage
from ridgeid.locate.result import Located, check_cluster

# In the order of rid_places and rid_blocks.
Places = Literal["everywhere", "skeleton", "blocks", "both", "brightest", "curved"]
Blocks = Literal["grid", "shifted", "sliding"]

# rid_locate_point
POINT = np.dtype(
    [
        ("place", "<u2", 2),
        ("radius", "<u2"),
        ("signature", "<u2", lib.RID_LOCATE_HARMONICS),
    ]
)
DENSE_CLUSTER = 9  # chosen on synthetic prints
SHORT_SIGNATURE = 4  # C2 to C5
CIRCLE_BYTES = 1 << 18  # more than the widest circle takes


@dataclass(frozen=True)
class Options:
    """docs/locate.md explains each."""

    places: Places = "everywhere"
    blocks: Blocks = "grid"
    by_kind: bool = False
    radius: float | None = None  # pixels at 363 dpi; None follows the ridge period
    radii: int = 1
    interpolation: Literal["bilinear", "bicubic"] = "bilinear"
    signature: Literal["short", "long"] = "short"
    threshold: float = 0.9
    scale: Literal["log", "linear"] = "log"
    cluster: bool = True
    min_cluster: int | None = None  # by default, as suits the places
    autocorrelation: bool | None = None  # by default, only with both kinds of place

    def __post_init__(self) -> None:
        if self.places in ("everywhere", "skeleton") and (self.blocks != "grid" or self.by_kind):
            raise RidgeidError(
                f"--places {self.places} uses no blocks, so --blocks and --by-kind do not apply",
                "use --places blocks or --places both",
            )
        if self.places in ("brightest", "curved") and self.blocks == "sliding":
            raise RidgeidError(
                f"--places {self.places} picks among a block's pixels, "
                "but a sliding block chooses only its centre",
                "use --blocks grid or --blocks shifted",
            )
        if not 1 <= self.radii <= lib.RID_LOCATE_MAX_RADII:
            raise RidgeidError(f"--radii must be from 1 to {lib.RID_LOCATE_MAX_RADII}")
        smallest = (self.radii + 1) / 2
        if self.radius is not None and not smallest <= self.radius <= lib.RID_LOCATE_MAX_RADIUS:
            raise RidgeidError(
                f"--radius must be from {smallest:g} to {lib.RID_LOCATE_MAX_RADIUS} pixels"
                + f" with {self.radii} radii" * (self.radii > 1)
            )
        check_cluster(self.cluster, self.min_cluster)
        if not 0 <= self.threshold <= 0.99:
            raise RidgeidError("--threshold must be from 0 to 0.99")

    def settings(self) -> dict[str, Any]:
        """Every option, with the defaults worked out."""
        return asdict(self) | {
            "radius": self.radius or "period",
            "min_cluster": self.least_weight,
            "autocorrelation": self.autocorrelates,
        }

    @property
    def least_weight(self) -> int:
        """Of a cluster, or 0 without them. Sparse places and linear thresholds give light ones."""
        dense = self.places in ("everywhere", "blocks") and self.scale == "log"
        return self.cluster * (self.min_cluster or (DENSE_CLUSTER if dense else 1))

    @property
    def autocorrelates(self) -> bool:
        return self.places == "both" if self.autocorrelation is None else self.autocorrelation

    def native(self, **window: int) -> Any:
        """A rid_locate_options, for a whole image unless the fields of a window are given."""
        fields = {
            "right": 0xFFFF,
            "bottom": 0xFFFF,
            "radius": round((self.radius or 0) * lib.RID_LOCATE_PIXEL),
            "radii": self.radii,
            "bicubic": self.interpolation == "bicubic",
            "places": get_args(Places).index(self.places),
            "blocks": get_args(Blocks).index(self.blocks),
            "by_kind": self.by_kind,
            "by_signature": self.signature == "long",
            "percent": round(self.threshold * 100),
            "logarithmic": self.scale == "log",
            "cluster": self.least_weight,
            "autocorrelation": self.autocorrelates,
        }
        return ffi.new("rid_locate_options *", fields | window)


@dataclass(frozen=True)
class Samples(Located):
    """The points, and the circles that found them."""

    options: Options
    measured: NDArray[np.void]  # a POINT for each
    instructions: int | None = None  # on an emulator that counts them
    cycles: int | None = None  # on any other device

    def extras(self) -> dict[str, object]:
        work = {"instructions": self.instructions, "cycles": self.cycles}
        return {unit: count for unit, count in work.items() if count is not None}

    def details(self) -> list[dict[str, object]]:
        length = None if self.options.signature == "long" else SHORT_SIGNATURE
        signatures = amplitudes(self.measured)[:, :length].round(2).tolist()
        radii = (self.measured["radius"] / lib.RID_LOCATE_PIXEL).tolist()
        return [
            {"strength": signature[1], "radius": radius, "signature": signature}
            for signature, radius in zip(signatures, radii, strict=True)
        ]


def locate(image: RidgeImage, options: Options, basis: bytes) -> Samples:
    """`basis` is a model's, or what `basis.fit` gives."""
    located, summary = ffi.new("uint8_t **"), ffi.new("rid_locate_summary *")
    inputs = image.native, options.native(), native_basis(basis)
    work = ffi.new("rid_work *", core.work(image.pixels.size + CIRCLE_BYTES))
    core.checked(lib.rid_locate(located, summary, *inputs, work, ffi.NULL))
    points, cursor = np.zeros(summary.located, POINT), ffi.new("uint32_t *")
    lib.rid_locate_list(_pointer(points), len(points), cursor, located[0], image.native)
    places = points["place"].astype(np.intp)
    return Samples(image, places, summary.sampled, options, measure(image, places, options))


def measure(image: RidgeImage, places: NDArray[np.intp], options: Options) -> NDArray[np.void]:
    """A POINT for each x and y in the image. Its signature is 0 if a circle leaves the finger."""
    if not ((places >= 0) & (places < (image.width, image.height))).all():
        raise ValueError("a place lies outside the image")
    points = np.zeros(len(places), POINT)
    points["place"] = places
    inputs = image.native, options.native(), core.work(CIRCLE_BYTES)
    core.checked(lib.rid_locate_measure(_pointer(points), len(points), *inputs))
    return points


def amplitudes(points: NDArray[np.void]) -> NDArray[np.float64]:
    """C2 to C8 of each POINT, in grey levels of the normalised image."""
    return np.asarray(points["signature"] / lib.RID_LOCATE_LEVEL)


def chosen_places(image: RidgeImage, options: Options, basis: bytes) -> NDArray[np.bool_]:
    """Where the options say to sample, whether or not a circle fits there."""
    places = np.zeros(image.pixels.shape, np.uint8)
    lib.rid_locate_places(
        ffi.from_buffer(places), image.native, options.native(), native_basis(basis)
    )
    return places > 0


def histograms(image: RidgeImage, places: NDArray[np.intp]) -> NDArray[np.uint16]:
    """The orientation histogram of the block round each place, fullest bin first."""
    counts = np.zeros((len(places), lib.RID_LOCATE_BINS), np.uint16)
    for row, (x, y) in zip(counts, places.tolist(), strict=True):
        lib.rid_locate_histogram(ffi.from_buffer("uint16_t[]", row), image.native, x, y)
    return counts


def native_basis(basis: bytes) -> Any:
    """A pointer to a rid_locate_basis."""
    native = ffi.new("rid_locate_basis *")
    ffi.buffer(native)[:] = basis
    return native


def _pointer(points: NDArray[np.void]) -> Any:
    return ffi.from_buffer("rid_locate_point[]", points)
