// A board and a sensor in plain memory, on which the fuzz targets run the whole application.
#ifndef DESKTOP_BOARD_H
#define DESKTOP_BOARD_H

#include "fuzz.h"
#include "protocol.h"

// Every key is this byte, repeated.
enum { DESKTOP_KEY_BYTE = 0x42 };

// Powers up, always in the same state: paired, with a model and FUZZ_FINGERS fingers. Finger n has
// the id {n + 1} and the number n.
void desktop_start(void);

// Runs the application until it has taken these bytes. Gives what it sent, until the next call.
fuzz_input desktop_send(const uint8_t *data, size_t size);

// Lets time pass, and runs the application once.
fuzz_input desktop_wait(uint32_t milliseconds);

// Lays a frame on the sensor, repeating the pixels as needed. None lifts the finger.
void desktop_touch(const uint8_t *pixels, size_t size);

// Takes up to `size` bytes of the input.
fuzz_input desktop_take(fuzz_input *input, size_t size);

#endif
