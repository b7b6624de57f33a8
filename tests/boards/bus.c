// A board and a sensor profile that test_drivers.py fills in, so that the drivers run on the host.
#include "board.h"
#include "sensor.h"

const rid_sensor sensor_profile = {WIDTH, HEIGHT, 508, BRIGHT_RIDGES};
uint8_t sensor_frame[WIDTH * HEIGHT];

void (*on_spi)(uint8_t *, size_t, const uint8_t *, size_t);
void (*on_reset)(bool);
uint32_t waited_us;

void board_spi(uint8_t *received, size_t received_size, const uint8_t *sent, size_t sent_size) {
    on_spi(received, received_size, sent, sent_size);
}

void board_sensor_reset(bool held) {
    on_reset(held);
}

void board_delay_us(uint32_t microseconds) {
    waited_us += microseconds;
}
