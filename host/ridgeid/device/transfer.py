"""Fingers between galleries and devices. Only what differs moves, and a deletion always wins."""

import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from ridgeid._native import lib
from ridgeid.device.client import Device
from ridgeid.device.replies import Entry
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Finger, Gallery, name_key
from ridgeid.progress import meter, track

BULK = 16  # changes, from which searches cost over 1% more until the device has merged its index
BATCH = 50  # fingers saved together, so that an interrupted backup keeps most of its work


@dataclass
class Changes:
    """What a transfer did at its destination, by name."""

    added: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # on the device, but not in the gallery
    barred: list[str] = field(default_factory=list)  # in the gallery, but deleted on the device
    damaged: list[str] = field(default_factory=list)  # on the device, with no good copy
    moved: list[str] = field(default_factory=list)  # their 0xEF01 slot was in use
    namesakes: list[str] = field(default_factory=list)  # now held by several fingers
    new_model: bool = False


def flash(
    device: Device, gallery: Gallery, prune: bool = False, tree: bytes | None = b""
) -> Changes:
    """Carries a gallery's fingers, deletions and model to a device, and verifies them.

    The device keeps the fingers that the gallery lacks, unless `prune` deletes them. `tree` becomes
    its cluster tree: empty for none, or None to leave that as it is.
    """
    from ridgeid.tables import check_fit  # brings numpy with it

    info, model, fingers = device.info, gallery.model, gallery.fingers()
    _check_sensor(device, gallery)
    with device.fast():
        held = {entry.id: entry for entry in device.fingers(check=True)}
        barred, deleted = device.deletions(), gallery.deletions()
        wanted = [finger for finger in fingers if finger.id not in barred]
        extra = held.keys() - deleted - {finger.id for finger in fingers}
        if prune:
            deleted, extra = deleted | extra, set()
        check_fit(model, len(wanted) + len(extra), info.capacity)
        missing = [each for each in wanted if each.id not in held or held[each.id].damaged]
        changes = Changes(
            added=[finger.name for finger in missing],
            deleted=[entry.name for entry in held.values() if entry.id in deleted],
            kept=[entry.name for entry in held.values() if entry.id in extra],
            barred=[finger.name for finger in fingers if finger.id in barred],
            damaged=[entry.name for entry in held.values() if entry.id in extra and entry.damaged],
            new_model=info.model_id != model.id,
        )

        # Leavers first, in case the link breaks.
        device.mark_deleted(sorted(deleted - barred, key=lambda id: id not in held))
        if changes.new_model:
            device.write_blob(lib.RID_BLOB_MODEL, model.data)
        if tree is not None and (len(tree), zlib.crc32(tree)) != (info.tree_size, info.tree_crc):
            device.write_blob(lib.RID_BLOB_TREE, tree)
        staying = (entry for entry in held.values() if entry.id not in deleted)
        _send(device, missing, {entry.slot: entry.id for entry in staying})
        device.settle(fully=changes.new_model or len(missing) + len(changes.deleted) >= BULK)
        if missing or changes.deleted:
            held = {entry.id: entry for entry in device.fingers(check=True)}
    _verify(device, held, wanted, deleted)
    counts = Counter(name_key(entry.name) for entry in held.values())
    changes.namesakes = sorted({name for name in changes.added if counts[name_key(name)] > 1})
    changes.moved = [each.name for each in missing if each.slot not in (None, held[each.id].slot)]
    return changes


def backup(device: Device, path: Path | str) -> Changes:
    """Copies a device's fingers and deletions to a gallery, which is made if need be."""
    with _open_gallery(device, path) as gallery:
        return _pull(device, gallery)


def sync(
    devices: Sequence[Device], path: Path | str
) -> list[tuple[Changes, Changes] | RidgeidError]:
    """Makes devices and a gallery alike. One that fails does not hold up the others.

    For each device: what it gave and what it took, or why it failed.
    """
    given: dict[int, Changes] = {}
    results: dict[int, tuple[Changes, Changes] | RidgeidError] = {}
    for number, device in enumerate(devices):
        try:
            given[number] = backup(device, path)
        except RidgeidError as error:
            results[number] = error
    for number, changes in given.items():
        try:
            with Gallery(path) as gallery:
                results[number] = changes, flash(devices[number], gallery, tree=None)
        except RidgeidError as error:
            results[number] = error
    return [results[number] for number in range(len(devices))]


def read_tree(path: Path | None, gallery: Gallery) -> bytes:
    """A cluster tree that a device with this gallery can use."""
    from ridgeid.cluster.tree import Tree

    return Tree.load(path, gallery.model).data if path else b""


def _open_gallery(device: Device, path: Path | str) -> Gallery:
    """A gallery that exists keeps its model. A new one gets the device's sensor and model."""
    from ridgeid.model import Model

    model, exists = None, Path(path).exists() and Path(path).stat().st_size > 0
    if not exists and device.info.model_id not in (0, Model.bundled().id):
        model = Model(device.read_blob(lib.RID_BLOB_MODEL))
    return Gallery.create(path, device.sensor, model)


def _check_sensor(device: Device, gallery: Gallery) -> None:
    if gallery.sensor.name != device.sensor.name:
        raise RidgeidError(
            f"{gallery.path} is for the sensor {gallery.sensor.name}, "
            f"but {device.line.name} has {device.sensor.name}"
        )


def _send(device: Device, fingers: list[Finger], slots: dict[int, bytes]) -> None:
    for finger in fingers:
        if finger.slot is not None:
            slots.setdefault(finger.slot, finger.id)
    owners = set(slots.values())
    with meter("flashing", sum(len(finger.template) for finger in fingers), "B") as advance:
        # Those that own a slot go first, so that no other takes it.
        for finger in sorted(fingers, key=lambda finger: finger.id not in owners):
            device.put(finger)
            advance(len(finger.template))


def _verify(
    device: Device, held: dict[bytes, Entry], wanted: list[Finger], deleted: set[bytes]
) -> None:
    wrong = [entry.name for entry in held.values() if entry.id in deleted]
    for finger in wanted:
        entry = held.get(finger.id)
        if (
            not entry
            or entry.damaged
            or entry.crc != zlib.crc32(finger.template + finger.name.encode())
        ):
            wrong.append(finger.name)
    if wrong:
        raise RidgeidError(
            f"{device.line.name}: verification failed for {len(wrong)} fingers, first {wrong[0]!r}",
            "flash again, and run `ridgeid doctor`",
        )


def _pull(device: Device, gallery: Gallery) -> Changes:
    with device.fast():
        entries, deleted = device.fingers(check=True), device.deletions()
        known, marked = {each.id: each for each in gallery.fingers()}, gallery.deletions()
        gallery.mark_deleted(deleted - marked)
        gallery.add(
            replace(known[entry.id], slot=entry.slot)
            for entry in entries
            if entry.id in known and known[entry.id].slot != entry.slot
        )
        new = [entry for entry in entries if entry.id not in known and entry.id not in marked]
        readable = [entry for entry in new if not entry.damaged]
        fetched = (device.get(entry.id) for entry in track(readable, "copying", "finger"))
        while batch := list(islice(fetched, BATCH)):
            gallery.add(batch)
    return Changes(
        added=[entry.name for entry in readable],
        deleted=[finger.name for finger in known.values() if finger.id in deleted],
        damaged=[entry.name for entry in new if entry.damaged],
    )
