"""`locate`: the distinct features of a print."""

from collections.abc import Callable
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError
from ridgeid.sensors import DEFAULT_SENSOR, SENSORS, Sensor

if TYPE_CHECKING:
    from ridgeid.locate.csm import Samples
    from ridgeid.locate.tcm import Outliers


def _choice(name: str, choices: str, text: str) -> Callable[[options.Command], options.Command]:
    """An option of one method, None unless it is given. Its first choice is the default."""
    names = choices.split()
    return click.option(name, type=click.Choice(names), help=f"{text}  [default: {names[0]}]")


def _radius(_context: click.Context, _option: click.Parameter, text: str | None) -> Any:
    try:
        return text if text in (None, "period") else float(str(text))
    except ValueError:
        raise click.BadParameter("give a number of pixels, or 'period'") from None


@click.command()
@click.argument("image", type=options.FILE)
@_choice("--method", "csm tcm", "Circular sampling, or template correlation.")
@options.port(envvar=None, help="csm: run on this device.")
@options.as_json()
@click.option("-o", "--output", type=options.OUTPUT, help="Draw the points over the print.")
@click.option("--report", type=options.OUTPUT, help="Write an HTML report with plots.")
@options.sensor(default=None, show_default=f"the one of the image's size, or {DEFAULT_SENSOR.name}")
@options.dpi(help="The image's resolution, instead of the sensor's.")
@options.ridges()
@options.model()
@click.option(
    "--cluster/--no-cluster", default=None, help="One point for each cluster.  [default: on]"
)
@click.option("--min-cluster", type=int, help="Drop clusters that weigh fewer pixels than this.")
@_choice("--places", "everywhere skeleton blocks both brightest curved", "csm: where to sample.")
@_choice("--blocks", "grid shifted sliding", "csm: how the blocks lie.")
@click.option("--by-kind", is_flag=True, default=None, help="csm: a basis for each kind of point.")
@click.option(
    "--radius",
    metavar="PIXELS|period",
    callback=_radius,
    help="csm: of the circle, at 363 dpi.  [default: period]",
)
@click.option("--radii", type=int, help="csm: circles to average, a pixel apart.  [default: 1]")
@_choice("--interpolation", "bilinear bicubic", "csm: of the samples.")
@_choice("--signature", "short long", "csm: test C3 > C2, or classify C2 to C8 by the basis.")
@click.option("--threshold", type=float, help="csm: a share of the largest C3.  [default: 0.9]")
@_choice("--scale", "log linear", "csm: on which to take that share.")
@click.option(
    "--autocorrelation/--no-autocorrelation",
    default=None,
    help="csm: drop points whose surroundings repeat.  [default: with --places both]",
)
@_choice("--templates", "sine gabor", "tcm: the bank.")
@_choice("--accumulate", "orientation frequency", "tcm: what to sum over.")
@click.option(
    "--local-frequency", is_flag=True, default=None, help="tcm: use only the ridges' own frequency."
)
@click.option("--outlier", type=float, help="tcm: standard deviations.  [default: 2.5]")
@click.option(
    "--band-from",
    type=options.PATH,
    multiple=True,
    help="tcm: take the ridge band from these images or folders, instead of IMAGE.",
)
def locate(
    image: Path,
    method: str | None,
    port: str | None,
    as_json: bool,
    output: Path | None,
    report: Path | None,
    sensor: Sensor | None,
    dpi: int | None,
    ridges: str | None,
    model: Path | None,
    band_from: tuple[Path, ...],
    **given: Any,
) -> None:
    """Find the distinct features of a print of any size."""
    from ridgeid.folders import find_images
    from ridgeid.images import read_image, write_image
    from ridgeid.locate import csm
    from ridgeid.locate.image import normalise
    from ridgeid.model import Model

    method = method or "csm"
    if any(path and path.exists() and path.samefile(image) for path in (output, report)):
        raise RidgeidError(f"writing to {image} would destroy the print", "choose another name")
    pixels = read_image(image, sensor)
    source = _source(pixels.shape, sensor, dpi, ridges)
    basis = (Model.load(model) if model else Model.bundled()).locate_basis

    found: Samples | Outliers
    if method == "csm":
        sampling = _options(csm.Options, method, given | {"band_from": band_from or None})
        settings = sampling.settings()
        if port:
            from ridgeid.device import Device
            from ridgeid.locate import remote

            with Device.open(port) as device:
                found = remote.locate(device, pixels, source, sampling, basis)
        else:
            found = csm.locate(normalise(pixels, source), sampling, basis)
    else:
        from ridgeid.locate import spectrum, tcm
        from ridgeid.progress import track

        if port:
            raise RidgeidError("--method tcm runs only on the host", "leave out --port")
        correlation = _options(tcm.Options, method, given)
        settings, band = correlation.settings(), None
        if band_from:
            paths = track(find_images(band_from), "spectrum")
            band = spectrum.find_band(normalise(read_image(path, sensor), source) for path in paths)
        found = tcm.locate(normalise(pixels, source), correlation, band)

    if output or report:
        from ridgeid.locate.picture import draw

        picture = draw(pixels, found.points, settings["cluster"])
        if output:
            write_image(output, picture)
        if report:
            from ridgeid.locate.report import write_report

            write_report(report, str(image), picture, found, settings, basis)

    points = found.records()
    record = {"image": str(image), "method": method, "dpi": source.dpi, "options": settings}
    record |= {"sampled": found.sampled, **found.extras(), "points": points}
    emit(record, f"{image}: {len(points)} points, from {found.sampled} places", as_json)
    if not as_json and points:
        rows = ("{x:8.1f} {y:8.1f} {strength:9.2f}".format(**point) for point in points)
        click.echo("\n".join([f"{'x':>8} {'y':>8} {'strength':>9}", *rows]))


def _source(
    shape: tuple[int, ...], sensor: Sensor | None, dpi: int | None, ridges: str | None
) -> Sensor:
    """What took the image, as far as its resolution and polarity go."""
    fitting = (each for each in SENSORS.values() if each.shape == shape)
    sensor = sensor or next(fitting, DEFAULT_SENSOR)
    bright = ridges == "bright" if ridges else sensor.bright_ridges
    return replace(sensor, dpi=sensor.dpi if dpi is None else dpi, bright_ridges=bright)


def _options(kind: Any, method: str, given: dict[str, Any]) -> Any:
    """The method's options. One of the other method is refused, and not ignored."""
    chosen = {name: value for name, value in given.items() if value is not None}
    if foreign := sorted(chosen.keys() - {field.name for field in fields(kind)}):
        raise RidgeidError(f"--{foreign[0].replace('_', '-')} does not apply to --method {method}")
    return kind(**{name: value for name, value in chosen.items() if value != "period"})
