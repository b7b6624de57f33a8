"""Slot numbers, over the whole range and from one device to another."""

from clients.module import EMPTY, INDEX_PAGE, OK, Module
from clients.touches import SENSOR, STRANGER, enrolment, probe

from ridgeid import core, tables
from ridgeid.device import backup, flash
from ridgeid.gallery import Finger, Gallery

EDGES = [0, 162, 163, 255, 256, 1023, 1024, tables.CAPACITY - 1]


def occupied(module):
    pages = b"".join(module.ask(INDEX_PAGE, page)[1:] for page in range(tables.CAPACITY // 256 + 1))
    return [slot for slot in range(8 * len(pages)) if pages[slot // 8] >> slot % 8 & 1]


def test_slots_keep_their_numbers_through_backup_and_restore(managed, new_rig, tmp_path):
    with Module(managed) as module:
        for finger, slot in enumerate(EDGES):
            module.enrol(enrolment(finger), slot)
    with managed.open() as device:
        backup(device, tmp_path / "door.db")

    spare = new_rig()
    with spare.open() as device, Gallery(tmp_path / "door.db") as gallery:
        # A finger that has no slot yet must not take one of theirs.
        gallery.add([Finger("ann", core.extract(probe(STRANGER), SENSOR))])
        flash(device, gallery)
        device.configure({"protocol": "ef01"})

    for rig, others in (managed, []), (spare, [1]):
        with Module(rig) as module:
            assert occupied(module) == sorted(EDGES + others)
            assert [module.identify(probe(finger)) for finger in range(len(EDGES))] == EDGES


def test_a_full_device_answers_in_time(managed, tmp_path):
    """`Module` fails on any reply that takes a second."""
    fillers = [core.extract(probe(finger), SENSOR) for finger in range(20, 52)]
    last = tables.CAPACITY - 1
    managed.emulator.cut_power()
    with Gallery.create(tmp_path / "full.db") as gallery:
        gallery.add([Finger(f"f{n}", fillers[n % len(fillers)], slot=n) for n in range(last)])
        tables.preload(managed.emulator.flash, gallery)
    managed.emulator.power_on()

    with Module(managed) as module:
        module.enrol(enrolment(1, 6), last)
        module.enrol(enrolment(2), 0)  # over another, with no free slot
        assert module.count() == tables.CAPACITY
        assert [module.identify(probe(finger)) for finger in (1, 2, STRANGER)] == [last, 0, None]
        # On a slow machine it may stop at its deadline, and is then asked again.
        assert any(module.code(EMPTY) == OK for _ in range(10))
        assert occupied(module) == []
