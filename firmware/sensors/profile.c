// The one file that is compiled for each sensor, with its profile from shared/sensors.toml.
#include "image.h"
#include "sensor.h"

const char sensor_name[] = RID_SENSOR_NAME;
const rid_sensor sensor_profile = {RID_SENSOR_WIDTH, RID_SENSOR_HEIGHT, RID_SENSOR_DPI,
                                   RID_SENSOR_BRIGHT_RIDGES};
_Alignas(4) uint8_t sensor_frame[RID_SENSOR_WIDTH * RID_SENSOR_HEIGHT];

// The linker gives these numbers as addresses.
extern const char link_image_bytes[], link_slot[];

__attribute__((used, section(".header"))) static const rid_image_header header = {
    .magic = RID_IMAGE_MAGIC,
    .format = RID_IMAGE_FORMAT,
    .version = RID_VERSION,
    .size = (uintptr_t)link_image_bytes,
    .slot = (uintptr_t)link_slot,
    .board = RID_BOARD_NAME,
    .sensor = RID_SENSOR_NAME,
};
_Static_assert(sizeof RID_SENSOR_NAME <= sizeof header.sensor, "the sensor's name is too long");
