"""`list`, `delete` and `reindex`: looking after the fingers that are enrolled."""

from pathlib import Path

import click

from ridgeid.cli import options
from ridgeid.cli.output import emit
from ridgeid.errors import RidgeidError


def _complete_finger(context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from ridgeid.gallery import Gallery

    try:
        with Gallery(context.params.get("gallery") or "") as gallery:
            return [name for name in gallery.names() if name.startswith(start)]
    except RidgeidError:
        return []


@click.command("list")
@options.gallery()
@options.port()
@options.as_json()
def list_fingers(gallery: Path | None, port: str | None, as_json: bool) -> None:
    """List the fingers of a gallery or a device."""
    if path := options.chosen_gallery(gallery, port):
        from ridgeid.gallery import Gallery

        with Gallery(path) as opened:
            entries = opened.entries()
    else:
        with options.chosen_device(port) as device:
            entries = [(entry.name, entry.id, entry.slot) for entry in device.fingers()]
    for name, id, slot in sorted(entries):
        emit({"finger": name, "id": id.hex(), "slot": slot}, name, as_json)


@click.command()
@click.argument("finger", shell_complete=_complete_finger)
@options.gallery()
@options.port()
@options.as_json()
def delete(finger: str, gallery: Path | None, port: str | None, as_json: bool) -> None:
    """Delete a finger for good.

    `flash` and `sync` carry the deletion to other devices, and no older backup undoes it.
    """
    if path := options.chosen_gallery(gallery, port):
        from ridgeid.gallery import Gallery

        with Gallery(path) as opened:
            opened.delete(finger)
    else:
        with options.chosen_device(port) as device:
            device.delete(finger)
    emit({"finger": finger, "result": "deleted"}, f"{finger}: deleted", as_json)


@click.command()
@options.gallery(required=True)
@options.model()
@options.as_json()
def reindex(gallery: Path, model: Path | None, as_json: bool) -> None:
    """Move a gallery to another model, without its images."""
    from ridgeid.gallery import Gallery
    from ridgeid.model import Model

    new = Model.load(model) if model else Model.bundled()
    with Gallery(gallery) as opened:
        opened.move_to(new)
        record = {"fingers": len(opened), "model": f"{new.id:08x}"}
    emit(record, "{fingers} finger(s) indexed under model {model}".format_map(record), as_json)
