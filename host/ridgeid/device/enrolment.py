"""Enrolment from a device's own sensor, with feedback for each touch."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from ridgeid._native import lib
from ridgeid.device import wire
from ridgeid.device.errors import DuplicateFinger, Refused
from ridgeid.device.link import Link
from ridgeid.errors import RidgeidError
from ridgeid.limits import check_name

TOUCHES = 8
FEWEST_TOUCHES = 3  # do if the finger goes on showing nothing new, as a small one may
PATIENCE_SECONDS = 30.0  # with no touch kept, after which the enrolment is abandoned
POLL_SECONDS = 0.1


class Advice(IntEnum):
    KEPT = lib.RID_ADVICE_KEPT
    NO_FINGER = lib.RID_ADVICE_NO_FINGER
    POOR_IMAGE = lib.RID_ADVICE_POOR_IMAGE
    MOVE = lib.RID_ADVICE_MOVE
    NO_OVERLAP = lib.RID_ADVICE_NO_OVERLAP


WORDS = {
    Advice.KEPT: "touch kept",
    Advice.NO_FINGER: "place the finger on the sensor",
    Advice.POOR_IMAGE: "poor image: cover the sensor, and press evenly",
    Advice.MOVE: "move the finger a little, to show a new part of it",
    Advice.NO_OVERLAP: "no overlap with the earlier touches: same finger, nearer its middle",
}


@dataclass(frozen=True)
class Feedback:
    """What to tell the person. As text, it is a line to show."""

    advice: Advice
    touches: int  # kept so far
    wanted: int
    area: int  # covered so far, in square millimetres

    def __str__(self) -> str:
        return f"{self.touches}/{self.wanted}, {self.area} mm² covered: {WORDS[self.advice]}"


def run(
    link: Link,
    name: str,
    on_feedback: Callable[[Feedback], object] | None,
    allow_duplicates: bool,
    touches: int,
    patience: float,
) -> bytes:
    """Gives the new finger's entry."""
    _begin(link, name, allow_duplicates, touches)
    kept_at, shown = time.monotonic(), None
    while time.monotonic() - kept_at < patience:
        reply, other = wire.unpack("rid_feedback", link.call(lib.RID_COMMAND_ENROL_TOUCH))
        if reply.advice == lib.RID_ADVICE_DUPLICATE:
            raise DuplicateFinger(
                f"{name!r} is already enrolled as {wire.text(other)!r}",
                "use --allow-duplicates to keep both",
            )
        feedback = Feedback(Advice(reply.advice), reply.touches, touches, reply.area)
        if on_feedback and feedback != shown:
            on_feedback(shown := feedback)
        stalled = feedback.advice == Advice.MOVE and time.monotonic() - kept_at > patience / 3
        if reply.touches >= (FEWEST_TOUCHES if stalled else touches) or not reply.room:
            return link.call(lib.RID_COMMAND_ENROL_FINISH)
        if feedback.advice == Advice.KEPT:
            kept_at = time.monotonic()
        time.sleep(POLL_SECONDS)
    raise RidgeidError(f"no new touch for {patience:g} s, so {name!r} was not enrolled")


def _begin(link: Link, name: str, allow_duplicates: bool, touches: int) -> None:
    check_name(name)
    if not 1 <= touches <= lib.RID_MERGE_VIEWS:
        raise RidgeidError(f"an enrolment on a device takes 1 to {lib.RID_MERGE_VIEWS} touches")
    try:
        link.call(lib.RID_COMMAND_ENROL_BEGIN, bytes([allow_duplicates]) + name.encode())
    except Refused as refused:
        if refused.code == lib.RID_REPLY_EXISTS:
            refused.cause = f"{link.line.name}: the device has a finger named {name!r} already"
            refused.hint = "delete it first, or choose another name"
        raise
