"""What the unix port of MicroPython lacks: a UART, here on the device file $UART, and pins."""

import os
import select


class UART:
    def __init__(self, *_):
        self._file = open(os.getenv("UART"), "r+b")  # noqa: PTH123, SIM115
        self._poll = select.poll()
        self._poll.register(self._file, select.POLLIN)
        self._received = b""
        self.write = self._file.write

    def any(self):
        while self._poll.poll(0):
            self._received += self._file.read(1)
        return len(self._received)

    def read(self, size):
        data, self._received = self._received[:size], self._received[size:]
        return data or None


class Pin:
    OUT = 1

    def __init__(self, number, mode, value):
        self._number = number

    def on(self):
        print("pin", self._number, "on")

    def off(self):
        print("pin", self._number, "off")
