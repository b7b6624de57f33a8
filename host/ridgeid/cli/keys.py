"""`pair` and `keys`: who may use a device."""

import sys
from contextlib import closing
from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit, warn
from ridgeid.errors import RidgeidError

KEEP_IT = "Write the code down. It is shown only now, and replaces a lost key."


@click.command()
@options.port()
@options.as_json()
def pair(port: str | None, as_json: bool) -> None:
    """Become the owner of a new device.

    The keys cross the cable in the clear this once, so pair over one that you trust.
    """
    from ridgeid.device import Device, pairing
    from ridgeid.device.line import Line

    with closing(Line(port)) as line:
        code = pairing.claim(line)
        device = Device(line)
        name = device.key.device.hex()
        text = f"paired {name}; recovery code {code}" if code else f"{name} is paired already"
        emit({"device": name, "recovery_code": code}, text, as_json)
        if not as_json:
            warn(KEEP_IT if code else "if you have no recovery code, run `ridgeid keys new-code`")
        device.ensure_model()


@click.group()
def keys() -> None:
    """Manage the keys of the owner and of controllers."""


@keys.command("list")
@options.port()
@options.as_json()
def list_keys(port: str | None, as_json: bool) -> None:
    """Show the owner's key file, and controllers' numbers."""
    from ridgeid.device import Device
    from ridgeid.device.keys import key_path

    with Device.open(port) as device:
        path = key_path(device.key.device)
        emit({"number": 0, "role": "owner", "file": str(path)}, f"0 owner {path}", as_json)
        for number in device.info.controllers:
            emit({"number": number, "role": "controller"}, f"{number} controller", as_json)


@keys.command()
@options.port()
@options.as_json()
def rotate(port: str | None, as_json: bool) -> None:
    """Replace the owner's key. Copies of the old one stop working."""
    from ridgeid.device import Device

    with Device.open(port) as device:
        device.rotate_key()
    emit({"result": "rotated"}, "the owner's key is replaced", as_json)
    warn("if it was stolen, also run `keys new-code` and `keys list`")


@keys.command()
@options.port()
@options.as_json()
@click.argument("code", nargs=-1)
def recover(port: str | None, as_json: bool, code: tuple[str, ...]) -> None:
    """Replace a lost owner's key, with the recovery code. The fingers stay.

    Without CODE it reads standard input, which keeps the code out of the shell's history.
    """
    from ridgeid.device import pairing

    if not code and sys.stdin.isatty():
        click.echo("Recovery code: ", nl=False, err=True)
    pairing.recover(port, "".join(code) or sys.stdin.readline().strip())
    emit({"result": "recovered"}, "this computer now owns the device", as_json)


@keys.command("new-code")
@options.port()
@options.as_json()
def new_code(port: str | None, as_json: bool) -> None:
    """Replace the recovery code."""
    from ridgeid.device import Device

    with Device.open(port) as device:
        code = device.new_recovery_code()
    emit({"recovery_code": code}, f"recovery code {code}", as_json)
    if not as_json:
        warn(KEEP_IT)


@keys.command("add-controller")
@options.port()
@options.as_json()
@click.argument("file", type=options.FILE)
def add_controller(port: str | None, as_json: bool, file: Path) -> None:
    """Write a key that can only ask about live touches."""
    from ridgeid.device import Device

    if file.exists():
        raise RidgeidError(f"{file} exists already", "choose another name")
    with Device.open(port) as device:
        key = device.add_controller()
        try:
            key.save(file)
        except OSError as error:
            device.revoke_controller(key.number)
            raise RidgeidError(f"{file}: {error.strerror}") from None
    emit({"number": key.number, "file": str(file)}, f"key {key.number} is in {file}", as_json)


@keys.command()
@options.port()
@options.as_json()
@click.argument("number", type=int)
def revoke(port: str | None, as_json: bool, number: int) -> None:
    """Revoke a controller's key."""
    from ridgeid.device import Device

    with Device.open(port) as device:
        device.revoke_controller(number)
    emit({"number": number, "result": "revoked"}, f"key {number} is revoked", as_json)
