// The 0xEF01 protocol of the R503 and its relatives, on the same port as the owner's protocol.
//
// It does nothing until the device is paired and its owner has turned it on. docs/ef01.md lists
// the instructions.
#ifndef EF01_H
#define EF01_H

#include <stdbool.h>
#include <stdint.h>

// Call it once the configuration is loaded. ESPHome waits 200 ms from power-up for its greeting.
void ef01_start(void);

// Offers a byte that is no part of a frame of the owner's protocol. True if it was taken.
bool ef01_receive(uint8_t byte);

// Call it whenever the UART is found empty, and every 50 ms while idle: it dates the commands.
void ef01_poll(void);

#endif
