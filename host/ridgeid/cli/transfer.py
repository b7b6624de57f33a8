"""`flash`, `backup` and `sync`: fingers between a gallery and devices."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.errors import RidgeidError

if TYPE_CHECKING:
    from ridgeid.device import Changes

NAMES_SHOWN = 5

baud_option = click.option(
    "--baud",
    type=click.IntRange(9600, 12_000_000),
    envvar="RIDGEID_BAUD",
    show_envvar=True,
    help="The rate for the transfer. If it fails, both ends fall back.  [default: 921600]",
)


@click.command()
@options.gallery(required=True)
@options.port()
@baud_option
@click.option("--tree", type=options.FILE, help="Search through this tree from `ridgeid cluster`.")
@click.option("--prune", is_flag=True, help="Delete, for good, the fingers that the gallery lacks.")
@options.as_json()
def flash(
    gallery: Path, port: str | None, baud: int | None, tree: Path | None, prune: bool, as_json: bool
) -> None:
    """Carry a gallery's fingers and deletions to a device.

    Only what differs is sent, so a flash that broke off resumes.
    """
    from ridgeid.device import Device, transfer
    from ridgeid.gallery import Gallery

    with Gallery(gallery) as source, Device.open(port, baud) as device:
        changes = transfer.flash(device, source, prune, transfer.read_tree(tree, source))
    report(changes, str(gallery), device.line.name, as_json)
    fail_if_damaged(changes.damaged)


@click.command()
@options.port()
@options.gallery(required=True)
@baud_option
@options.as_json()
def backup(port: str | None, gallery: Path, baud: int | None, as_json: bool) -> None:
    """Copy a device's fingers and deletions to a gallery."""
    from ridgeid.device import Device, transfer

    with Device.open(port, baud) as device:
        changes = transfer.backup(device, gallery)
    report(changes, device.line.name, str(gallery), as_json)
    fail_if_damaged(changes.damaged)


@click.command()
@options.gallery(required=True)
@options.port(cls=click.Option, multiple=True, help="A device. Give it once for each door.")
@baud_option
@options.as_json()
def sync(gallery: Path, port: tuple[str, ...], baud: int | None, as_json: bool) -> None:
    """Make devices and a gallery alike. A deletion anywhere wins.

    A door that is out of reach does not hold up the others.
    """
    from ridgeid.device import Device, transfer

    devices, errors = [], []
    with ExitStack() as stack:
        for name in dict.fromkeys(port) or [None]:
            try:
                devices.append(stack.enter_context(Device.open(name, baud)))
            except RidgeidError as error:
                errors.append(error)
        results = transfer.sync(devices, gallery) if devices else []
    damaged = []
    for device, result in zip(devices, results, strict=True):
        if isinstance(result, RidgeidError):
            errors.append(result)
        else:
            given, taken = result
            report(given, device.line.name, str(gallery), as_json)
            report(taken, str(gallery), device.line.name, as_json)
            damaged += taken.damaged
    for earlier in errors[:-1]:
        warn(f"error: {earlier}")
    if errors:
        raise errors[-1]
    fail_if_damaged(damaged)


def report(changes: Changes, source: str, destination: str, as_json: bool) -> None:
    text = f"{source} -> {destination}: {len(changes.added)} added, {len(changes.deleted)} deleted"
    record = {"from": source, "to": destination} | asdict(changes)
    emit(record, text + (", new model" if changes.new_model else ""), as_json)
    if changes.kept:
        warn(f"kept on the device, but not in the gallery: {some(changes.kept)} (see `backup`)")
    if changes.barred:
        warn(f"not sent, since the device has deleted them: {some(changes.barred)}")
    if changes.moved:
        warn(f"in another 0xEF01 slot, since theirs was in use: {some(changes.moved)}")
    if changes.namesakes:
        warn(f"several fingers now share each of these names: {some(changes.namesakes)}")


def fail_if_damaged(names: list[str]) -> None:
    if names:
        raise RidgeidError(
            f"damaged on the device, with no good copy: {some(names)}",
            "the rest is done; delete these, and enrol them again",
        )


def some(names: list[str]) -> str:
    more = len(names) - NAMES_SHOWN
    return ", ".join(names[:NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
