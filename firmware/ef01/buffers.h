// The image buffer and the six feature buffers. They live in the application's frame and scratch
// area, so a command of the owner's that needs those empties them.
#ifndef EF01_BUFFERS_H
#define EF01_BUFFERS_H

#include "ridgeid.h"

enum { EF01_BUFFERS = 6 };

typedef enum {
    EF01_EMPTY,
    EF01_NEW_TOUCH,     // from the sensor, and not yet judged
    EF01_COUNTED_TOUCH, // as a failure, until it matches
    EF01_KNOWN,         // sent, loaded, merged or matched: it says nothing of who is at the door
} ef01_content;

typedef struct {
    uint8_t *data; // RID_TEMPLATE_BYTES of room
    size_t size;
    ef01_content content;
    bool sample; // written since the last merge
} ef01_buffer;

extern ef01_content ef01_image;

void ef01_buffers_forget(void);

// Buffers count from 1. NULL if there is no such buffer, or it is empty.
ef01_buffer *ef01_buffer_to_read(uint8_t number);

// Empties a buffer for writing; NULL if there is no such buffer. ef01_buffer_filled completes it.
ef01_buffer *ef01_buffer_to_write(uint8_t number);
void ef01_buffer_filled(ef01_buffer *buffer, size_t size, ef01_content content);

static inline rid_template ef01_template_in(const ef01_buffer *buffer) {
    return (rid_template){buffer->data, buffer->size};
}

#endif
