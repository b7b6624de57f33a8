// The fingerprint sensor that this firmware was built for.
//
// The profile and the frame are chosen when the firmware is linked, so code that uses them is
// compiled once for all sensors. Every call is bounded in time. After a fault, the next call resets
// the chip and starts again, so a sensor that comes back simply works.
#ifndef SENSOR_H
#define SENSOR_H

#include "ridgeid.h"

typedef enum {
    SENSOR_OK = 0,
    SENSOR_NO_FINGER = 1,
    SENSOR_MISSING = -1,    // nothing answers on the bus
    SENSOR_STUCK = -2,      // it answers, but never finishes or gives a bad frame
    SENSOR_WRONG_CHIP = -3, // not the part, or not a revision, that this firmware drives
} sensor_status;

typedef struct {
    uint16_t id;      // the chip's own; 0 if it has none
    uint8_t revision; // 1 to 4 for A1 to A4; 0 if it has none
} sensor_chip;

extern const char sensor_name[];
extern const rid_sensor sensor_profile;
// width * height bytes, aligned to 4. The application may also put frames from the host here.
extern uint8_t sensor_frame[];

static inline size_t sensor_frame_bytes(void) {
    return (size_t)sensor_profile.width * sensor_profile.height;
}

// SENSOR_OK if a finger is there, else SENSOR_NO_FINGER or a fault. The frame is left alone.
sensor_status sensor_detect(void);

// Fills the frame, whether or not a finger is there. After a fault the frame is all zeros.
sensor_status sensor_capture(void);

// Resets the chip, and says what it is.
sensor_status sensor_identify(sensor_chip *chip);

// The chip's two gain bytes, high first, as docs/sensors.md lists them. 0 means the default.
void sensor_set_gain(uint16_t gain);

#endif
