// What all sensors share: starting the chip when needed, and the profile's polarity.
#include "driver.h"

#include <string.h>

static bool started;
static bool touched;
static uint16_t chosen_gain;

// After a fault, the chip's state is unknown.
static sensor_status note(sensor_status status) {
    started = status >= SENSOR_OK;
    return status;
}

// A chip that was replugged between two calls has lost its set-up, so a fault earns one fresh
// start.
static sensor_status attempt(sensor_status (*action)(void)) {
    if (started) {
        sensor_status status = note(action());
        if (status >= SENSOR_OK) {
            return status;
        }
    }
    sensor_chip chip;
    sensor_status status = sensor_identify(&chip);
    return status == SENSOR_OK ? note(action()) : status;
}

static sensor_status detect(void) {
    return driver_detect(touched, chosen_gain);
}

static sensor_status capture(void) {
    return driver_capture(sensor_frame, chosen_gain);
}

sensor_status sensor_identify(sensor_chip *chip) {
    *chip = (sensor_chip){0};
    return note(driver_start(chip));
}

sensor_status sensor_detect(void) {
    sensor_status status = attempt(detect);
    touched = status == SENSOR_OK;
    return status;
}

sensor_status sensor_capture(void) {
    size_t pixels = sensor_frame_bytes();
    sensor_status status = attempt(capture);
    if (status != SENSOR_OK) {
        memset(sensor_frame, 0, pixels);
    } else if (sensor_profile.bright_ridges) {
        for (size_t i = 0; i < pixels; i++) {
            sensor_frame[i] = UINT8_MAX - sensor_frame[i];
        }
    }
    return status;
}

void sensor_set_gain(uint16_t gain) {
    chosen_gain = gain;
}
