"""Options that several commands share, with their defaults from the environment."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
from click.core import ParameterSource

from ridgeid.errors import RidgeidError
from ridgeid.limits import MAX_DPI, MIN_DPI
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS, Sensor

if TYPE_CHECKING:
    from ridgeid.device import Device

Command = TypeVar("Command", bound=Callable[..., Any])


class Number(click.FloatRange):
    """Without NaN, which passes click's own comparisons."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a number", param, ctx)
        return number


class OutputFile(click.Path):
    """A file to write. A missing folder is better named before the work than after it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if not path.parent.is_dir():
            self.fail(f"there is no folder {path.parent}", param, ctx)
        return path


OUTPUT = OutputFile(dir_okay=False, readable=False, writable=True)
FILE = click.Path(dir_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)


def _option(name: str, defaults: dict[str, Any], **settings: Any) -> Callable[[Command], Command]:
    environment: dict[str, Any] = {"envvar": f"RIDGEID_{name.upper()}", "show_envvar": True}
    return click.option(f"--{name}", **environment | defaults | settings)


class _Single(click.Option):
    """Refuses to be repeated. click would keep the last, and skip a door or a name in silence."""

    def __init__(self, names: list[str], **settings: Any) -> None:
        super().__init__(names, multiple=True, **settings)

    def value_from_envvar(self, ctx: click.Context) -> Any:
        value = self.resolve_envvar_value(ctx)
        return value and [value]

    def process_value(self, ctx: click.Context, value: Any) -> Any:
        first, *others = super().process_value(ctx, value) or [None]
        if others:
            raise click.BadParameter("give it once, and run the command for each", ctx, self)
        return first


def gallery(**settings: Any) -> Callable[[Command], Command]:
    """`gallery: Path | None`. Settings go to `click.option`, here and below."""
    return _option("gallery", {"cls": _Single, "type": FILE, "help": "A gallery file."}, **settings)


def port(**settings: Any) -> Callable[[Command], Command]:
    """`port: str | None`."""
    text = "A device: a serial port, or any pyserial URL."
    defaults = {"cls": _Single, "metavar": "PORT", "help": text}
    return _option("port", defaults, **settings)


def finger(**settings: Any) -> Callable[[Command], Command]:
    """`finger: str | None`."""
    return click.option("--finger", cls=_Single, metavar="NAME", **settings)


def model(**settings: Any) -> Callable[[Command], Command]:
    """`model: Path | None`."""
    defaults = {"type": FILE, "help": "A model from `ridgeid train`, instead of the bundled one."}
    return _option("model", defaults, **settings)


def sensor(**settings: Any) -> Callable[[Command], Command]:
    """`sensor: Sensor`, or None if the default is set to None."""
    defaults = {
        "default": DEFAULT_SENSOR.name,
        "show_default": True,
        "metavar": "SENSOR",
        "help": f"One of {', '.join(SENSORS)}.",
        "callback": lambda _context, _option, name: Sensor.named(name) if name else None,
        "shell_complete": lambda _context, _option, start: [
            name for name in SENSORS if name.startswith(start)
        ],
    }
    return _option("sensor", defaults, **settings)


def as_json() -> Callable[[Command], Command]:
    """`as_json: bool`."""
    return click.option("--json", "as_json", is_flag=True, help="Print a line of JSON a result.")


def dpi(**settings: Any) -> Callable[[Command], Command]:
    """`dpi: int | None`."""
    defaults = {
        "type": click.IntRange(MIN_DPI, MAX_DPI),
        "help": "The images are scans of any size, at this resolution.",
    }
    return _option("dpi", defaults, **settings)


def ridges() -> Callable[[Command], Command]:
    """`ridges: "dark" | "bright" | None`."""
    choice = click.Choice(["dark", "bright"])
    return _option("ridges", {"type": choice, "help": "The images' polarity.  [default: dark]"})


def chosen_gallery(gallery: Path | None, port: str | None) -> Path | None:
    """Of --gallery and --port: the gallery, or None for a device. A flag beats the environment."""
    if gallery is None or port is None:
        return gallery
    source = click.get_current_context().get_parameter_source
    if source("gallery") == source("port"):
        raise RidgeidError("both a gallery and a port are set", "give either --gallery or --port")
    return gallery if source("gallery") == ParameterSource.COMMANDLINE else None


def chosen_device(port: str | None) -> "Device":
    """The device of a command that could have meant a gallery."""
    from ridgeid.device import Device, NoDevice

    try:
        return Device.open(port)
    except NoDevice as error:
        if port is None:
            error.hint = f"{error.hint}; to work on this computer, give --gallery"
        raise
