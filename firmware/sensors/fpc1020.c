// The FPC1020 and FPC1021. A smaller profile is a window at the centre of the chip.
//
// The interrupt flags are polled, so the IRQ pin needs no wire. The chip has no read/write bit: any
// access to a writable register writes it.
#include "board.h"
#include "driver.h"

enum {
    QUERY_FINGER = 0x20,
    CAPTURE = 0xc0,
    READ_IMAGE = 0xc4,

    FLAGS = 0x1c, // cleared by reading
    WINDOW = 0x54,
    IMAGE_SETUP = 0x5c,
    READOUT_SETUP = 0x64,
    SAMPLE_DELAYS = 0x68,
    PIXEL_RESET_DELAY = 0x6c,
    TEST_PATTERN = 0x78,
    TEST_MULTIPLEXER = 0x88,
    DRIVE_SETUP = 0x8c,
    DRIVE_DELAY = 0x90,
    ADC_SETUP = 0x9c,
    GAIN = 0xa0,
    PIXEL_CONTROL = 0xa8,
    FINGER_ZONES = 0xd4,
    DETECT_THRESHOLD = 0xd8,
    DETECT_COUNTER = 0xdc,
    IDENTITY = 0xfc,

    FLAG_ERROR = 0x04,
    FLAG_IMAGE = 0x20,
    FLAG_DONE = 0x80,
    FLAGS_AFTER_RESET = 0xff, // also what a floating bus reads

    FPC1020 = 0x020, // the identity, less its last digit
    FPC1021 = 0x021,
    FPC1020_SIDE = 192,
    FPC1021_SIDE = 160,
    COLUMN_GROUP = 8,

    DRIVE_INTERNAL = 0x12, // 0x02 for a board with its own drive supply, 0x22 for the booster
    DRIVE_TEST = 0x04,
    ZONES_MASK = 0x0fff,
    ZONES_FOR_TOUCH = 7,

    RESET_US = 1250,
    POLL_US = 1000,
    POLLS = 100,

    FLUSH_COLUMNS = 72,
    PROBE_ROWS = 5,
    PROBE_COLUMNS = 32,
};

// Four revisions share one identity, and give no image without their own timing.
typedef struct {
    uint8_t left[2], right[2]; // the range of the test pattern's mean at each edge
    uint8_t sample_delays[2];
    uint8_t pixel_reset_delay; // 0 to leave it
    uint8_t drive_delay;
    bool early_adc;
    uint16_t detect_gain, capture_gain;
    uint8_t detect_pixels, capture_pixels;
} revision;

static const revision revisions[] = {
    {{181, 219}, {101, 179}, {0x36, 0x3f}, 0x33, 0x37, true, 0x0101, 0x0100, 0x0b, 0x1b},
    {{181, 219}, {181, 219}, {0x14, 0x1e}, 0x0f, 0x15, true, 0x0101, 0x0100, 0x0b, 0x1b},
    {{101, 179}, {151, 179}, {0x17, 0x23}, 0x0f, 0x18, false, 0x0a02, 0x0a02, 0x0a, 0x1e},
    {{0, 99}, {0, 99}, {0x08, 0x14}, 0x00, 0x09, false, 0x0a02, 0x0a02, 0x0a, 0x1e},
};
enum { REVISIONS = sizeof revisions / sizeof *revisions };

static const revision *timing;
static uint8_t side;

#define SEND(...)                                                                                  \
    board_spi(NULL, 0, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static uint16_t read_register(uint8_t address, size_t size) {
    uint8_t value[2] = {0};
    board_spi(value + 2 - size, size, &address, 1);
    return value[0] << 8 | value[1];
}

static sensor_status check_flags(uint8_t flags) {
    if (flags == FLAGS_AFTER_RESET) {
        return SENSOR_MISSING;
    }
    return flags & FLAG_ERROR ? SENSOR_STUCK : SENSOR_OK;
}

// A chip that failed or was pulled out during a read has left part of the data made up.
static sensor_status still_sound(void) {
    return check_flags(read_register(FLAGS, 1));
}

static sensor_status run(uint8_t command, uint8_t awaited) {
    SEND(command);
    for (int poll = 0; poll < POLLS; poll++) {
        uint8_t flags = read_register(FLAGS, 1);
        if (flags & (awaited | FLAG_ERROR)) {
            return check_flags(flags);
        }
        board_delay_us(POLL_US);
    }
    return SENSOR_STUCK;
}

static sensor_status read_window(uint8_t *pixels, uint8_t top, uint8_t rows, uint8_t left,
                                 uint8_t columns) {
    SEND(WINDOW, top, rows, left, columns);
    sensor_status status = run(CAPTURE, FLAG_IMAGE);
    if (status != SENSOR_OK) {
        return status;
    }
    board_spi(pixels, (size_t)rows * columns, (const uint8_t[]){READ_IMAGE, 0}, 2);
    return still_sound();
}

static sensor_status reset(sensor_chip *chip) {
    board_sensor_reset(true);
    board_delay_us(RESET_US);
    board_sensor_reset(false);
    board_delay_us(RESET_US);
    uint8_t first_flags = read_register(FLAGS, 1);
    if (first_flags != FLAGS_AFTER_RESET || read_register(FLAGS, 1) != 0) {
        return SENSOR_MISSING;
    }
    chip->id = read_register(IDENTITY, 2);
    if (chip->id >> 4 == FPC1021) {
        side = FPC1021_SIDE;
        return SENSOR_OK;
    }
    side = FPC1020_SIDE; // its ADC must be flushed by one small capture
    return chip->id >> 4 == FPC1020 ? read_window(NULL, 0, 1, 0, FLUSH_COLUMNS) : SENSOR_WRONG_CHIP;
}

// Is the mean of these columns in the range? The first row is unsettled.
static bool mean_within(const uint8_t *columns, const uint8_t range[2]) {
    unsigned sum = 0;
    for (size_t row = 1; row < PROBE_ROWS; row++) {
        for (size_t x = 0; x < PROBE_COLUMNS; x++) {
            sum += columns[row * FPC1020_SIDE + x];
        }
    }
    unsigned mean = sum / ((PROBE_ROWS - 1) * PROBE_COLUMNS);
    return mean >= range[0] && mean <= range[1];
}

static sensor_status measure_revision(sensor_chip *chip) {
    uint8_t pixels[PROBE_ROWS * FPC1020_SIDE];
    SEND(GAIN, 0x0f, 0x00);
    SEND(TEST_PATTERN, 0xff, 0xff);
    SEND(DRIVE_SETUP, DRIVE_TEST);
    sensor_status status = read_window(pixels, 0, PROBE_ROWS, 0, FPC1020_SIDE);
    if (status != SENSOR_OK) {
        return status;
    }
    for (int i = 0; i < REVISIONS; i++) {
        if (mean_within(pixels, revisions[i].left) &&
            mean_within(pixels + FPC1020_SIDE - PROBE_COLUMNS, revisions[i].right)) {
            timing = &revisions[i];
            chip->revision = i + 1;
            return reset(chip);
        }
    }
    return SENSOR_WRONG_CHIP;
}

static void set_sensitivity(uint16_t gain, uint8_t pixels) {
    SEND(GAIN, gain >> 8, gain & 0xff);
    SEND(PIXEL_CONTROL, 0x0f, pixels);
}

static void set_up(void) {
    uint8_t early = timing->sample_delays[0];
    uint8_t late = timing->sample_delays[1];
    SEND(SAMPLE_DELAYS, early, early, early, early, late, late, late, late);
    if (timing->pixel_reset_delay) {
        SEND(PIXEL_RESET_DELAY, timing->pixel_reset_delay);
    }
    SEND(DRIVE_DELAY, timing->drive_delay);
    if (timing->early_adc) {
        SEND(ADC_SETUP, 0x55, 0x40, 0x00, 0x3f, 0x24);
        SEND(TEST_MULTIPLEXER, 0x00, 0x08, 0x00, 0x00);
        SEND(ADC_SETUP, 0x55, 0x40, 0x00, 0x3f, 0x34);
    }
    SEND(DRIVE_SETUP, DRIVE_INTERNAL);
    SEND(IMAGE_SETUP, 0x0b);
    SEND(READOUT_SETUP, 0x0e);
    SEND(DETECT_THRESHOLD, 0x50);
    SEND(DETECT_COUNTER, 0x00, 0xff);
    set_sensitivity(timing->detect_gain, timing->detect_pixels);
}

sensor_status driver_start(sensor_chip *chip) {
    timing = &revisions[REVISIONS - 1]; // the FPC1021 is like the last
    sensor_status status = reset(chip);
    if (status == SENSOR_OK && side == FPC1020_SIDE) {
        status = measure_revision(chip);
    }
    if (status != SENSOR_OK) {
        return status;
    }
    if (sensor_profile.width > side || sensor_profile.height > side ||
        sensor_profile.width % COLUMN_GROUP) {
        return SENSOR_WRONG_CHIP;
    }
    set_up();
    return SENSOR_OK;
}

sensor_status driver_detect(bool touched, uint16_t gain) {
    (void)gain; // the detection threshold is made for the default
    sensor_status status = run(QUERY_FINGER, FLAG_DONE);
    if (status != SENSOR_OK) {
        return status;
    }
    int zones = __builtin_popcount(read_register(FINGER_ZONES, 2) & ZONES_MASK);
    return zones >= (touched ? 1 : ZONES_FOR_TOUCH) ? still_sound() : SENSOR_NO_FINGER;
}

sensor_status driver_capture(uint8_t *frame, uint16_t gain) {
    uint8_t rows = sensor_profile.height;
    uint8_t columns = sensor_profile.width;
    uint8_t left = (side - columns) / 2 / COLUMN_GROUP * COLUMN_GROUP;
    set_sensitivity(gain ? gain : timing->capture_gain, timing->capture_pixels);
    sensor_status status = read_window(frame, (side - rows) / 2, rows, left, columns);
    set_sensitivity(timing->detect_gain, timing->detect_pixels);
    return status;
}
