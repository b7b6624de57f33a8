"""Runs in MicroPython: evaluates each line of its input, and prints the value or the exception."""

import asyncio
import sys

from machine import UART

import ridgeid.aio

uart = UART(0, 115200)
TIMEOUT_MS = 2000


async def while_counting(call):
    """The call's result, and whether another task ran meanwhile."""
    ticks = []

    async def count():
        while True:
            await asyncio.sleep_ms(0)
            ticks.append(None)

    task = asyncio.create_task(count())
    result = await call
    task.cancel()
    return result, len(ticks) > 1


async def together(*calls):
    return await asyncio.gather(*calls)


reader = ridgeid.Reader(uart, "controller.json", TIMEOUT_MS)
async_reader = ridgeid.aio.Reader(uart, "controller.json", TIMEOUT_MS)

while line := sys.stdin.readline():
    try:
        print(repr(eval(line)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")
