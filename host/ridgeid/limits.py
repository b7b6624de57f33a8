"""What ridgeid accepts. Each limit lies above real use, and is checked before the work starts."""

from ridgeid.errors import RidgeidError

MAX_IMAGE_SIDE = 4096  # pixels
MIN_DPI, MAX_DPI = 250, 2400
MAX_NAME_BYTES = 128  # of UTF-8
MAX_FINGERS = 65_000  # in a gallery: the core numbers them with 16 bits
MAX_TOUCHES = 256  # images of one finger


def check_name(name: str) -> None:
    """Refuses a name that a gallery or a device could not hold."""
    try:
        size = len(name.encode())
    except UnicodeEncodeError:
        raise RidgeidError(f"the name {name!r} is not valid UTF-8", "rename it") from None
    if not name.strip() or "\0" in name:
        raise RidgeidError(f"{name!r} cannot be a finger's name")
    if size > MAX_NAME_BYTES:
        raise RidgeidError(
            f"the name {name[:40]!r}... is too long: {size} bytes", f"the limit is {MAX_NAME_BYTES}"
        )


def check_dpi(dpi: int) -> None:
    if not MIN_DPI <= dpi <= MAX_DPI:
        raise RidgeidError(f"--dpi {dpi} is out of range", f"use {MIN_DPI} to {MAX_DPI}")


def check_count(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise RidgeidError(f"too many {what}: {count:,}", f"the limit is {limit:,}")
