"""`ridgeid.Reader` for asyncio. Tasks may share a reader, and calls may be cancelled."""

import asyncio

from . import TIMEOUT_MS
from .link import Link
from .touches import Touch, Touches

TYPE_CHECKING = False
if TYPE_CHECKING:
    from machine import UART

    from .link import Steps, T


class Reader:
    def __init__(self, uart: "UART", key_file: str, timeout_ms: int = TIMEOUT_MS) -> None:
        self._touches = Touches(Link(uart, key_file, timeout_ms))
        self._turn = asyncio.Lock()

    async def finger_present(self) -> bool:
        return await self._run(self._touches.finger_present())

    async def identify(self) -> Touch:
        return await self._run(self._touches.identify())

    async def next_touch(self) -> Touch:
        """Other tasks' calls wait until this one returns."""
        return await self._run(self._touches.next_touch())

    async def _run(self, steps: "Steps[T]") -> "T":
        async with self._turn:
            try:
                while True:
                    await asyncio.sleep_ms(next(steps))
            except StopIteration as stop:
                result: T = stop.value
                return result
