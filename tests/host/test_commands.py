import os
import shutil
import signal
import subprocess
import sys
import zlib

import click
import numpy as np
import pytest

from ridgeid.cli.main import COMMANDS, main
from ridgeid.gallery import Gallery
from ridgeid.images import read_image, write_image
from ridgeid.model import Model

RIDGEID = [sys.executable, "-m", "ridgeid"]
HEAVY = {"numpy", "cv2", "PIL", "sklearn", "scipy", "matplotlib", "serial", "ridgeid._native"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *RIDGEID[1:], *map(str, arguments)]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()} & HEAVY


def test_commands_import_only_what_they_need(path, touches):
    assert not imported_by("--help")
    assert not imported_by("list", "--gallery", path)
    needed = {"numpy", "PIL", "ridgeid._native"}
    assert imported_by("identify", "--gallery", path, touches["ann"]) == needed


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    assert "Usage:" in run(command, "--help").stdout


def test_no_summary_in_the_help_is_cut_short(run):
    assert not [line for line in run("--help").stdout.splitlines()[1:] if line.endswith("...")]


def test_a_forgotten_gallery_is_suggested(run, touches, monkeypatch):
    monkeypatch.setattr("serial.tools.list_ports.comports", list)
    assert "give --gallery" in run("identify", touches["ann"], status=2).stderr


def test_identify_prints_a_record_a_touch(run, path, touches):
    images = touches["ann"], touches["stranger"]
    ann, stranger = run("identify", "--gallery", path, "--json", *images, status=1).records
    assert list(ann) == ["image", "result", "finger", "best", "score", "shortlist", "penetration"]
    assert (ann["image"], ann["result"], ann["finger"]) == (str(images[0]), "match", "ann")
    assert "ann" in ann["shortlist"] and 0 < ann["penetration"] <= 1
    assert (stranger["result"], stranger["finger"]) == ("no-match", None)
    assert "match ann" in run("identify", "--gallery", path, images[0]).stdout


def test_a_deleted_finger_is_gone(run, path, touches):
    run("delete", "ann", "--gallery", path)
    assert run("list", "--gallery", path).stdout == "bob\ncyd\n"
    run("identify", "--gallery", path, touches["ann"], status=1)
    assert "no finger named" in run("delete", "ann", "--gallery", path, status=2).stderr


def test_a_deleted_finger_is_enrolled_again_from_its_folder(run, path, folder, touches):
    run("delete", "ann", "--gallery", path)
    assert "ann: readmitted" in run("enroll", "--gallery", path, folder, status=0).stdout
    assert "match ann" in run("identify", "--gallery", path, touches["ann"]).stdout


def test_enrolment_at_a_sensor_takes_as_many_touches_as_asked(run, emulated, people):
    emulated.emulator.touch(people["ann"].touch())
    command = ["enroll", "--port", emulated.port, "--finger", "ann", "--touches"]
    assert "1 to 16 touches" in run(*command, 17, status=2).stderr
    assert "1/1" in run(*command, 1).stderr
    assert run("list", "--port", emulated.port).stdout == "ann\n"


def numeric_options():
    numeric = click.types.IntParamType | click.types.FloatParamType
    for name in COMMANDS:
        options = main.get_command(None, name).params
        yield from ((name, each.opts[0]) for each in options if isinstance(each.type, numeric))
    yield "locate", "--radius"


@pytest.mark.parametrize("value", ["nan", "inf", "-inf", "-1", "1e999", ""])
@pytest.mark.parametrize(("command", "option"), list(numeric_options()))
def test_every_number_is_checked(run, touches, command, option, value):
    method = ["--method", "tcm"] * (option == "--outlier")
    image = [touches["ann"]] * (command in ("locate", "cluster"))
    (line,) = run(command, f"{option}={value}", *method, *image, status=2).output.splitlines()
    assert option in line


def test_a_duplicate_exits_1_and_is_named(run, path, touches):
    command = ["enroll", "--gallery", path, "--finger", "robert", touches["bob"]]
    assert "robert: left out as a duplicate of bob" in run(*command, status=1).stderr
    assert run(*command, "--allow-duplicates", "--json").records[0]["result"] == "enrolled"


def test_a_name_stays_text(run, tmp_path, touches):
    name, path = "\x1b[2J{finger}'); DROP TABLE fingers;--\n王", tmp_path / "g"
    printed = run("enroll", "--gallery", path, "--finger", name, touches["ann"]).output
    printed += run("identify", "--gallery", path, touches["ann"]).output
    assert "\x1b" not in printed and printed.count(r"\x1b[2J{finger}") == 2
    assert run("list", "--gallery", path, "--json").records[0]["finger"] == name


def test_a_negative_with_its_polarity_stated_scores_as_the_original(run, path, touches, tmp_path):
    write_image(tmp_path / "negative.png", ~read_image(touches["ann"]))
    command = ["identify", "--gallery", path, "--json"]
    (negative,) = run(*command, "--ridges", "bright", tmp_path / "negative.png").records
    assert negative["score"] == run(*command, touches["ann"]).records[0]["score"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("identify --gallery door.db small.png", "wrong size"),
        ("identify --gallery door.db text.png", "not a readable image"),
        ("identify --gallery door.db absent.png", "No such file"),
        ("identify --gallery door.db", "nothing to identify"),
        ("identify --gallery absent small.png", "no such gallery"),
        ("list --gallery text.png", "not a ridgeid gallery"),
        ("list --gallery door.db --port loop://", "either --gallery or --port"),
        ("enroll --gallery door.db --finger dan text.png", "not a readable image"),
        ("enroll --gallery door.db --finger dan small.png --sensor 96x96", "is for fpc1020"),
        ("enroll --gallery door.db --finger dan small.png --sensor r503", "unknown sensor"),
        ("enroll --gallery door.db small.png", "--finger NAME"),
        ("enroll --gallery door.db --touches 3 .", "for a device's sensor"),
        ("explain small.png small.png -o absent/why.png", "there is no folder absent"),
        ("delete ann --port loop:// --port loop://", "give it once"),
        ("delete ann --gallery other.db --gallery door.db", "give it once"),
        ("enroll --gallery door.db --finger dan small.png --finger eve small.png", "give it once"),
        ("capture . --port loop://", "Missing option '--finger'"),
        ("reindex --gallery door.db --model text.png", "model"),
        ("enrol --gallery door.db .", "did you mean `enroll`?"),
        ("list --gallery .", "is a directory (see `main list --help`)"),
        ("flash --port loop://", "Missing option '--gallery'"),
        ("list --port 127.0.0.1:9", "write socket://127.0.0.1:9"),
        ("keys recover --port loop://", "recovery code"),
    ],
)
def test_bad_input_is_one_line_and_loses_nothing(run, path, monkeypatch, arguments, cause):
    monkeypatch.chdir(path.parent)
    write_image("small.png", np.zeros((96, 96), np.uint8))
    (path.parent / "text.png").write_text("not an image, a model or a gallery\n" * 9)
    before = path.read_bytes()
    (line,) = run(*arguments.split(), status=2).output.splitlines()
    assert cause in line and path.read_bytes() == before


def test_a_flag_beats_the_environment(run, path, monkeypatch):
    monkeypatch.setenv("RIDGEID_GALLERY", str(shutil.copy(path, path.with_name("a b:c"))))
    assert run("list").stdout == "ann\nbob\ncyd\n"
    monkeypatch.setenv("RIDGEID_PORT", "loop://")
    assert run("list", "--gallery", path).stdout == "ann\nbob\ncyd\n"


@pytest.mark.parametrize(
    ("words", "offered"),
    [("iden", "identify"), ("enroll --sensor 96", "96x96"), ("delete --gallery {} b", "bob")],
)
def test_shell_completion(path, words, offered):
    environment = os.environ | {
        "_RIDGEID_COMPLETE": "bash_complete",
        "COMP_WORDS": f"ridgeid {words.format(path)}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert subprocess.check_output(RIDGEID, env=environment, text=True) == f"plain,{offered}\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_enrolment_leaves_the_gallery_as_it_was(run, path, touches, tmp_path, stop):
    slow = tmp_path / "slow.png"
    os.mkfifo(slow)  # holds the command in the middle of its work
    command = [*RIDGEID, "enroll", "--gallery", path, "--finger", "dan", touches["stranger"], slow]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        with slow.open("wb"):
            process.send_signal(stop)
        errors = process.stderr.read()
    if stop == signal.SIGINT:
        assert (process.returncode, errors) == (130, b"interrupted\n")
    assert run("list", "--gallery", path).stdout == "ann\nbob\ncyd\n"


def test_two_folders_may_not_share_a_name(run, folder, tmp_path):
    other = shutil.copytree(folder / "bob", tmp_path / "more/ann").parent
    result = run("enroll", "--gallery", tmp_path / "g", folder, other, status=2)
    assert "'ann' is in two of the folders" in result.stderr


def test_explain_draws_a_match_and_a_miss(run, path, folder, touches, tmp_path):
    picture = tmp_path / "why.png"
    command = ["explain", touches["ann"], "-o", picture, "--json"]
    (same,) = run(*command, folder / "ann/00.png").records
    assert same["result"] == "match" and same["score"] >= same["threshold"]
    assert read_image(picture).std() > 20
    (other,) = run(*command, "--gallery", path, "--finger", "bob", status=1).records
    assert other["result"] == "no-match"


def test_a_crash_does_not_read_as_no_match(run, path, touches, monkeypatch):
    monkeypatch.setattr("ridgeid.folders.find_images", lambda _: 1 / 0)
    crashed = run("identify", "--gallery", path, touches["ann"], status=2)
    assert "ZeroDivisionError" in crashed.stderr


def test_a_gallery_moves_to_a_model_only_if_the_enrolment_succeeds(run, path, touches, tmp_path):
    data = bytearray(Model.bundled().data)
    data[len(data) // 4] ^= 1
    data[12:16] = zlib.crc32(data[16:]).to_bytes(4, "little")
    (tmp_path / "new.model").write_bytes(data)
    (tmp_path / "text.png").write_text("not an image")
    enroll = ["enroll", "--gallery", path, "--model", tmp_path / "new.model", "--finger", "dan"]
    before = path.read_bytes()
    run(*enroll, tmp_path / "text.png", status=2)
    assert path.read_bytes() == before
    run(*enroll, touches["stranger"])
    with Gallery(path) as gallery:
        assert (gallery.model.data, len(gallery)) == (data, 4)
