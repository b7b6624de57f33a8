from store.samples import model


def seeds():
    """Extreme values over stretches of every part of the model."""
    offsets = range(16, len(model().data), 2048)
    values = (0x7F, 0x80, 0xFF)
    return [
        b"\0" + offset.to_bytes(3, "little") + bytes([11, values[index % len(values)]])
        for index, offset in enumerate(offsets)
    ]
