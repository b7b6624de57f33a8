class ReaderError(Exception):
    """The reader gave no answer that can be trusted. The next call starts afresh."""


class NoDevice(ReaderError):
    """Nothing authentic arrived in time."""


class WrongKey(ReaderError):
    """Another reader, an unpaired one, or a revoked key."""


class WrongVersion(ReaderError):
    """The driver and the firmware speak different versions of the protocol."""


class DeviceFault(ReaderError):
    """The reader is genuine, but its sensor or its flash has failed."""
