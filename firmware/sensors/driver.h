// What a chip's driver gives to sensor.c, which adds recovery after faults.
#ifndef DRIVER_H
#define DRIVER_H

#include "sensor.h"

// Resets the chip, says what it is, and leaves it ready for the calls below.
sensor_status driver_start(sensor_chip *chip);

// `touched` is the last answer, for a chip that can tell a light touch from a lifted finger.
// A gain of 0 is the chip's default.
sensor_status driver_detect(bool touched, uint16_t gain);

// Fills the frame with dark ridges on a bright ground.
sensor_status driver_capture(uint8_t *frame, uint16_t gain);

#endif
