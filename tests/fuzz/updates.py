import struct

from boards.images import made_up

from ridgeid.update import Image

OFFER, PIECE, FINISH, VOUCH_AND_FINISH, RESTART, FAILED_RESTART, CUT = (
    bytes([n]) for n in range(7)
)


def install(image):
    pieces = [(0, image.data[:100]), (100, image.data[100:])]
    sent = b"".join(PIECE + struct.pack("<IH", at, len(piece)) + piece for at, piece in pieces)
    return OFFER + image.offer(bytes(32)) + sent + VOUCH_AND_FINISH


def seeds():
    first, second = made_up(1, 6, size=300), made_up(0, 7, size=4200)
    blind = Image(first.data[:-4] + bytes(4))
    return [
        b"\0" + install(first) + RESTART + install(second) + FAILED_RESTART,
        b"\0" + CUT + b"\3\1" + install(first) + RESTART + install(first) + FINISH,
        b"\1" + install(blind) + RESTART,
    ]
