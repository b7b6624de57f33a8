"""What the models of the sensor chips share."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Frame: TypeAlias = NDArray[np.uint8]
Fault: TypeAlias = Literal["unplugged", "stuck"]
FLOATING = b"\xff"  # the board pulls its input up

log = logging.getLogger(__name__)


class WrongSequence(Exception):
    """The driver did what the chip is not known to accept."""


class Chip(ABC):
    """A chip on an SPI bus. It keeps no time: what would take a while takes a few polls.

    `finger` gives what lies on the sensor, with dark ridges. A stuck chip talks, but finishes
    nothing.
    """

    def __init__(self, finger: Callable[[], Frame | None]) -> None:
        self.finger = finger
        self.rejected: list[str] = []
        self._fault: Fault | None = None
        self._held = False
        self.reset()

    @property
    def fault(self) -> Fault | None:
        return self._fault

    @fault.setter
    def fault(self, fault: Fault | None) -> None:
        if self._fault == "unplugged":
            self.reset()
        self._fault = fault

    @property
    def silent(self) -> bool:
        return self._held or self._fault == "unplugged"

    def set_reset_pin(self, level: bool) -> None:
        self._held = not level
        if self._held:
            self.reset()

    def preview(self, opcode: int) -> bytes:
        """What the chip would send after this first byte. It changes nothing."""
        return b"" if self.silent else self.output(opcode)

    def exchange(self, sent: bytes) -> bytes:
        """One chip-select period: as many bytes come back as were sent."""
        answer = (FLOATING + self.preview(sent[0]))[: len(sent)].ljust(len(sent), FLOATING)
        if not self.silent:
            try:
                self.execute(sent[0], sent[1:])
            except WrongSequence as error:
                self.rejected.append(str(error))
                log.warning("the sensor rejected command %#04x: %s", sent[0], error)
                self.fail()
        return answer

    @abstractmethod
    def reset(self) -> None:
        """Enters the state after power-up."""

    @abstractmethod
    def output(self, opcode: int) -> bytes:
        """The bytes that follow the opcode on the chip's output."""

    @abstractmethod
    def execute(self, opcode: int, rest: bytes) -> None:
        """Acts on a finished transfer, or raises WrongSequence."""

    @abstractmethod
    def fail(self) -> None:
        """Makes sure that no image comes of a wrong sequence."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise WrongSequence(complaint)
