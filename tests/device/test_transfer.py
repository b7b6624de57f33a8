"""`flash`, `backup`, `sync` and `config`."""

import json
import shutil

import pytest
from device.helpers import NAMES, Cable, finger, make_gallery, names, run, template, touch
from store.samples import other_model

from ridgeid._native import lib
from ridgeid.device import Device, DeviceLost, Refused, backup, flash, line
from ridgeid.errors import RidgeidError
from ridgeid.gallery import Finger, Gallery
from ridgeid.model import Model
from ridgeid.sensors import Sensor
from ridgeid.tables import CAPACITY, open_tables


def crowd(count, sensor):
    return [Finger(f"person {n}", template(n % 3, sensor)) for n in range(count)]


def test_flash_sends_only_what_differs(rig, tmp_path):
    with Gallery(make_gallery(tmp_path / "g", 3, rig.sensor)) as gallery, rig.open() as device:
        assert flash(device, gallery).added == NAMES[:3]
        gallery.delete("ann")
        gallery.add([dev := finger(3, rig.sensor)])
        before = device.line.traffic.sent
        changes = flash(device, gallery)
        assert (changes.added, changes.deleted) == (["dev"], ["ann"])
        assert device.line.traffic.sent - before < len(dev.template) + 1000
        assert names(device) == gallery.names()


def test_flash_uses_most_of_the_line(rig, tmp_path):
    with Gallery.create(tmp_path / "g", rig.sensor) as gallery, rig.open() as device:
        fingers = gallery.add(crowd(40, rig.sensor))
        device.line.traffic = traffic = line.Traffic()
        flash(device, gallery)
    turnaround = 0.002 * 921_600 / 10  # bytes that could have crossed in 2 ms
    spent = traffic.sent + traffic.received + traffic.round_trips * turnaround
    assert sum(len(each.template) for each in fingers) / spent > 0.8


def test_flash_resumes_after_a_break(rig, tmp_path):
    def break_at_the_third_finger(frame):
        if sum(len(sent) > 500 for sent in cable.sent) == 3:
            raise OSError
        return frame

    cable = Cable(rig.port, outward=break_at_the_third_finger)
    with Gallery(make_gallery(tmp_path / "g", 4, rig.sensor)) as gallery:
        with Device.open(cable) as device, pytest.raises(DeviceLost):
            flash(device, gallery)
        with rig.open() as device:
            assert flash(device, gallery).added == NAMES[2:]


def test_flash_keeps_and_names_a_finger_that_the_gallery_lacks(rig, tmp_path):
    with rig.open() as device:
        device.put(finger(3, rig.sensor))
    command = [
        "flash",
        "--gallery",
        make_gallery(tmp_path / "g", 1, rig.sensor),
        "--port",
        rig.port,
    ]
    assert "not in the gallery: dev" in run(*command).stderr
    assert json.loads(run(*command, "--prune", "--json").stdout)["deleted"] == ["dev"]
    with rig.open() as device:
        assert names(device) == ["ann"]


def test_an_older_backup_does_not_let_a_leaver_back_in(rig, tmp_path):
    with rig.open() as device:
        device.put(finger(0, rig.sensor))
        backup(device, tmp_path / "old")
        device.delete("ann")
        with Gallery(tmp_path / "old") as old:
            assert flash(device, old).barred == ["ann"]
            with pytest.raises(Refused, match="was deleted"):
                device.put(old.fingers()[0])
        assert device.identify(touch(0, rig.sensor)).finger is None


def test_a_deletion_reaches_a_door_that_never_held_the_finger(rig, tmp_path):
    shutil.copy(make_gallery(tmp_path / "new", 1, rig.sensor), tmp_path / "old")
    with Gallery(tmp_path / "new") as new, Gallery(tmp_path / "old") as old, rig.open() as device:
        new.delete("ann")
        flash(device, new)
        flash(device, old)
        assert names(device) == []


def test_a_backup_restores_fingers_with_their_slots(new_rig, tmp_path):
    old, new = new_rig(), new_rig()
    fingers = [finger(n, slot=slot) for n, slot in enumerate([0, 256, CAPACITY - 1])]
    with old.open() as device:
        for each in fingers:
            device.put(each)
    assert run("backup", "--port", old.port, "--gallery", tmp_path / "g").exit_code == 0
    assert run("flash", "--port", new.port, "--gallery", tmp_path / "g").exit_code == 0
    with new.open() as device:
        assert [device.get(entry.id) for entry in device.fingers()] == fingers
        assert device.identify(touch(2)).finger == NAMES[2]


def test_a_clash_of_slots_or_names_moves_no_other_finger_and_is_reported(rig, tmp_path):
    with Gallery.create(tmp_path / "g", rig.sensor) as gallery, rig.open() as device:
        device.put(finger(0, rig.sensor, slot=0))
        gallery.add(finger(n, rig.sensor, slot=slot) for n, slot in [(0, 0), (1, None), (3, 1)])
        changes = flash(device, gallery)
        assert (changes.moved, changes.namesakes) == (["ann"], ["ann"])
        assert [entry.name for entry in device.fingers()] == ["ann", "dev", "ann", "bob"]


def test_sync_makes_doors_alike_and_a_deletion_wins(new_rig, tmp_path):
    front, back = new_rig(), new_rig()
    path = make_gallery(tmp_path / "g", 2)
    command = ["sync", "--gallery", path, "--port", front.port, "--port", back.port]
    assert run(*command).exit_code == 0
    with front.open() as one, back.open() as other:
        one.put(finger(2))
        other.put(finger(3))
        other.delete("ann")
    result = run(*command, "--port", tmp_path / "unplugged")
    assert (result.exit_code, "no device" in result.stderr) == (2, True)
    with front.open() as one, back.open() as other, Gallery(path) as gallery:
        assert names(one) == names(other) == gallery.names() == sorted(NAMES[1:])


def test_a_new_model_keeps_every_finger(emulated, tmp_path):
    model = other_model()
    assert model.id != Model.bundled().id
    with emulated.open() as device, Gallery.create(tmp_path / "g", model=model) as gallery:
        device.put(finger(0))
        assert flash(device, gallery).new_model
        assert device.info.model_id == model.id
        assert device.identify(touch(0)).finger == "ann"
        backup(device, tmp_path / "copy")
    with Gallery(tmp_path / "copy") as copy:
        assert copy.model.id == model.id


def test_a_gallery_that_does_not_suit_changes_nothing(emulated, tmp_path):
    with emulated.open() as device:
        device.put(finger(0))
        other = Gallery.create(tmp_path / "other", Sensor.named("96x96"))
        with other, pytest.raises(RidgeidError, match="is for the sensor 96x96"):
            flash(device, other, prune=True)
        with Gallery.create(tmp_path / "large") as gallery:
            gallery.add(crowd(CAPACITY + 1, emulated.sensor))
            with pytest.raises(RidgeidError, match="do not fit"):
                flash(device, gallery, prune=True)
        assert names(device) == ["ann"]


def test_a_full_device_starts_quickly_and_says_that_it_is_full(emulated, record_property):
    emulated.emulator.cut_power()
    with open_tables(emulated.emulator.flash) as tables:
        for each in crowd(CAPACITY, emulated.sensor):
            tables.add(each)
        tables.settle()
    emulated.emulator.power_on()
    with emulated.open() as device:
        assert len(device.fingers()) == CAPACITY
        record_property("start_work", device.info.start_work)
        if device.info.counts_instructions:
            assert 0 < device.info.start_work < 20_000_000  # 200 ms at 100 MHz
        for attempt in (lambda: device.enroll("late"), lambda: device.put(finger(3))):
            with pytest.raises(Refused, match="is full"):
                attempt()


def test_a_corrupt_record_never_matches_is_reported_and_is_repaired(emulated, tmp_path):
    path, emulator = make_gallery(tmp_path / "g", 2), emulated.emulator
    run("flash", "--gallery", path, "--port", emulated.port)
    emulator.cut_power()
    image = bytearray(emulator.flash.read_bytes())
    image[image.index(template(0)) + len(template(0)) - 9] ^= 1
    emulator.flash.write_bytes(image)
    emulator.power_on()
    with emulated.open() as device:
        assert [device.identify(touch(n)).finger for n in (0, 1)] == [None, "bob"]
        assert [entry.name for entry in device.check()] == ["ann"]
    result = run("backup", "--gallery", tmp_path / "copy", "--port", emulated.port)
    assert (result.exit_code, "no good copy: ann" in result.stderr) == (2, True)
    with Gallery(tmp_path / "copy") as copy, Gallery(path) as gallery, emulated.open() as device:
        assert copy.names() == ["bob"]
        assert flash(device, gallery).added == ["ann"]
        assert device.identify(touch(0)).finger == "ann"


def test_bad_uploads_are_refused(rig):
    with rig.open() as device:
        model_id = device.info.model_id
        with pytest.raises(Refused, match="checksum"):
            device.write_blob(lib.RID_BLOB_MODEL, Model.bundled().data[:9000])
        with pytest.raises(Refused, match="malformed"):
            device.put(Finger("ann", template(0)[:-4]))
        assert (device.info.model_id, names(device)) == (model_id, [])


def test_config_is_shown_changed_and_checked(rig):
    def config(*assignments):
        return run("config", "--port", rig.port, *assignments)

    assert config().stdout == "protocol=native\nef01-manage=off\nbaud=auto\nsensor-gain=auto\n"
    changed = json.loads(config("protocol=ef01", "sensor-gain=0x0a02", "--json").stdout)
    assert (changed["protocol"], changed["sensor-gain"]) == ("ef01", "0x0a02")
    for bad in ["colour=red", "protocol=fast", "baud=1234", "sensor-gain=70000", "protocol"]:
        assert config("ef01-manage=on", bad).exit_code == 2
    assert json.loads(config("--json").stdout) == changed
    with rig.open() as device:
        assert device.info.baud == lib.RID_EF01_BAUD
