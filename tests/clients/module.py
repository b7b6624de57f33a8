"""A bare 0xEF01 client, which is strict about every byte that it is sent."""

import socket
import struct
from urllib.parse import urlsplit

COMMAND, DATA, ACKNOWLEDGEMENT, LAST_DATA = 1, 2, 7, 8

CAPTURE, EXTRACT, COMPARE, SEARCH, MERGE, STORE, LOAD = range(0x01, 0x08)
SEND_TEMPLATE, RECEIVE_TEMPLATE, SEND_IMAGE, RECEIVE_IMAGE = range(0x08, 0x0C)
DELETE, EMPTY, SET_PARAMETER, READ_PARAMETERS = range(0x0C, 0x10)
SET_PASSWORD, VERIFY_PASSWORD, RANDOM, SET_ADDRESS = range(0x12, 0x16)
WRITE_NOTEPAD, READ_NOTEPAD, FAST_SEARCH, COUNT, INDEX_PAGE = 0x18, 0x19, 0x1B, 0x1D, 0x1F
RING_LIGHT, PRODUCT, RESET, LIGHT_ON, LIGHT_OFF, ECHO = 0x35, 0x3C, 0x3D, 0x50, 0x51, 0x53

OK, BAD_PACKET, NO_FINGER, CAPTURE_FAILED = range(4)
DIFFERENT, NOT_FOUND, NOT_ONE_FINGER, BAD_SLOT, EMPTY_SLOT = range(0x08, 0x0D)
WRONG_PASSWORD, NO_IMAGE, FORBIDDEN, NO_TEMPLATE = 0x13, 0x15, 0x21, 0x22
READY, UNSUPPORTED = 0x55, 0xFC

ADDRESS = b"\xff" * 4
PATIENCE = 20.0  # seconds. The device keeps its deadline by its own clock


def packet(kind, payload, address=ADDRESS):
    summed = struct.pack(">BH", kind, len(payload) + 2) + payload
    return b"\xef\x01" + address + summed + struct.pack(">H", sum(summed) & 0xFFFF)


def data_packets(data, size=128):
    starts = range(0, len(data), size)
    return [packet(LAST_DATA if at == starts[-1] else DATA, data[at : at + size]) for at in starts]


def word(number):
    return number.to_bytes(2)


def connect(port):
    url = urlsplit(port)
    line = socket.create_connection((url.hostname, url.port), PATIENCE)
    line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return line


class Module:
    def __init__(self, rig):
        self.emulator = rig.emulator
        self.address = ADDRESS
        self._line = connect(rig.port)
        self.write = self._line.sendall

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._line.close()

    def read(self, size):
        data = b""
        while len(data) < size:
            piece = self._line.recv(size - len(data))
            assert piece
            data += piece
        return data

    def read_packet(self):
        header = self.read(9)
        rest = self.read(int.from_bytes(header[7:]))
        assert header + rest == packet(header[6], rest[:-2], self.address)
        return header[6], rest[:-2]

    def reply(self):
        kind, payload = self.read_packet()
        assert kind == ACKNOWLEDGEMENT
        return payload

    def silent(self, seconds=0.3):
        self._line.settimeout(seconds)
        try:
            return not self._line.recv(1, socket.MSG_PEEK)
        except TimeoutError:
            return True
        finally:
            self._line.settimeout(PATIENCE)

    def send(self, *command):
        """Each part is a byte's value, or bytes."""
        parts = (part if isinstance(part, bytes) else bytes([part]) for part in command)
        self.write(packet(COMMAND, b"".join(parts), self.address))

    def ask(self, *command):
        self.send(*command)
        return self.reply()

    def code(self, *command):
        return self.ask(*command)[0]

    def count(self):
        return int.from_bytes(self.ask(COUNT)[1:])

    def download(self, *command):
        assert self.code(*command) == OK
        data, kind = b"", DATA
        while kind == DATA:
            kind, payload = self.read_packet()
            data += payload
        assert kind == LAST_DATA
        return data

    def scan(self, frame, buffer=1):
        self.emulator.touch(frame)
        assert self.code(CAPTURE) == OK
        assert self.code(EXTRACT, buffer) == OK

    def search(self, first=0, count=0xFFFF, instruction=SEARCH):
        """The slot that matches buffer 1, or None."""
        code, slot, score = struct.unpack(
            ">BHH", self.ask(instruction, 1, word(first), word(count))
        )
        assert (code == OK and score > 0) or (code, slot, score) == (NOT_FOUND, 0, 0)
        return slot if code == OK else None

    def identify(self, frame):
        self.scan(frame)
        return self.search()

    def enrol(self, frames, slot):
        for buffer, frame in enumerate(frames, 1):
            self.scan(frame, buffer)
        assert self.code(MERGE) == OK
        assert self.code(STORE, 1, word(slot)) == OK
