// The FPC1011F. It has no identity register and no finger detection: both come from scanning.
#include "board.h"
#include "driver.h"

enum {
    COLUMNS = 152,
    ROWS = 200,

    SCAN = 0x11,
    READ_DATA = 0x20,
    READ_STATUS = 0x21,
    WRITE_DRIVE = 0x75,
    WRITE_REFERENCE = 0x76,
    WRITE_SENSE_MODE = 0x77,

    STATUS_READY = 0x01,
    FLOATING_BUS = 0xff,
    DEFAULT_GAIN = 0x7f02, // finger drive, ADC reference
    RESET_US = 15000,
    STATUS_POLLS = 300,

    // Detection looks at a few bands of rows. An empty sensor reads low.
    BANDS = 4,
    BAND_PIXELS = 4 * COLUMNS,
    GAP_PIXELS = 32 * COLUMNS,
    RIDGE_LEVEL = 70,
    FINGER_DOWN_PIXELS = BANDS * BAND_PIXELS / 16,
    FINGER_STAYS_PIXELS = FINGER_DOWN_PIXELS / 2,
};

// The chip scans from the bottom up. Enrolment and search must agree on this.
static const bool reverse_rows = true;

static void send(uint8_t opcode, uint8_t value) {
    board_spi(NULL, 0, (const uint8_t[]){opcode, value}, 2);
}

static void receive(uint8_t *data, size_t size, uint8_t opcode) {
    board_spi(data, size, (const uint8_t[]){opcode, 0}, 2);
}

static uint8_t read_status(void) {
    uint8_t status;
    receive(&status, 1, READ_STATUS);
    return status;
}

// Without the reset, the chip is reported never to become ready a second time. The scan seems to
// run from the SPI clock, so the polls cannot be replaced by a delay.
static sensor_status scan(uint16_t gain) {
    gain = gain ? gain : DEFAULT_GAIN;
    board_sensor_reset(true);
    board_delay_us(RESET_US);
    board_sensor_reset(false);
    send(WRITE_DRIVE, gain >> 8);
    send(WRITE_REFERENCE, gain & 0xff);
    send(WRITE_SENSE_MODE, 0);
    send(SCAN, 0);
    for (int poll = 0; poll < STATUS_POLLS; poll++) {
        uint8_t status = read_status();
        if (status & STATUS_READY) {
            return status == FLOATING_BUS ? SENSOR_MISSING : SENSOR_OK;
        }
    }
    return SENSOR_STUCK;
}

// A chip that was pulled out during a read has left part of the data made up.
static sensor_status still_there(void) {
    return read_status() == FLOATING_BUS ? SENSOR_MISSING : SENSOR_OK;
}

sensor_status driver_start(sensor_chip *chip) {
    (void)chip;
    if (sensor_profile.width != COLUMNS || sensor_profile.height != ROWS) {
        return SENSOR_WRONG_CHIP;
    }
    return scan(0);
}

sensor_status driver_detect(bool touched, uint16_t gain) {
    sensor_status status = scan(gain);
    if (status != SENSOR_OK) {
        return status;
    }
    int ridge_pixels = 0;
    for (int band = 0; band < BANDS; band++) {
        uint8_t pixels[BAND_PIXELS];
        receive(NULL, GAP_PIXELS, READ_DATA);
        receive(pixels, sizeof pixels, READ_DATA);
        for (int i = 0; i < BAND_PIXELS; i++) {
            ridge_pixels += pixels[i] > RIDGE_LEVEL;
        }
    }
    bool down = ridge_pixels > (touched ? FINGER_STAYS_PIXELS : FINGER_DOWN_PIXELS);
    return down ? still_there() : SENSOR_NO_FINGER;
}

sensor_status driver_capture(uint8_t *frame, uint16_t gain) {
    sensor_status status = scan(gain);
    if (status != SENSOR_OK) {
        return status;
    }
    receive(frame, (size_t)ROWS * COLUMNS, READ_DATA);
    for (size_t row = 0; row < ROWS / 2; row++) {
        uint8_t *upper = frame + row * COLUMNS;
        uint8_t *lower = frame + (ROWS - 1 - row) * COLUMNS;
        for (size_t x = 0; x < COLUMNS; x++) {
            uint8_t first = UINT8_MAX - upper[x];
            uint8_t last = UINT8_MAX - lower[x];
            upper[x] = reverse_rows ? last : first;
            lower[x] = reverse_rows ? first : last;
        }
    }
    return still_there();
}
