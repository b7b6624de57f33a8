"""A door lock on a Raspberry Pi Pico. Copy it to the board as main.py, beside controller.json.

The reader is on UART 0 (TX on GP0, RX on GP1), and GP15 drives the strike's relay.
"""

import time

from machine import UART, Pin

import ridgeid

OPEN_SECONDS = 3

strike = Pin(15, Pin.OUT, value=0)
reader = ridgeid.Reader(UART(0, 115200), "controller.json")

while True:
    try:
        touch = reader.next_touch()
    except ridgeid.ReaderError as error:  # unplugged, swapped or broken: the door stays shut
        print("fault:", error)
        time.sleep(1)
        continue

    if touch.result == ridgeid.MATCH:
        print("welcome,", touch.finger)
        try:
            strike.on()
            time.sleep(OPEN_SECONDS)
        finally:
            strike.off()
    elif touch.result == ridgeid.SLOWED:
        print("try again in", touch.wait_ms // 1000 + 1, "s")
    else:
        print("refused:", touch.result)
