// The instructions, and what they share.
#ifndef EF01_INSTRUCTIONS_H
#define EF01_INSTRUCTIONS_H

#include "packet.h"

// The first byte of every acknowledgement.
typedef enum {
    EF01_OK = 0x00,
    EF01_BAD_PACKET = 0x01,
    EF01_NO_FINGER = 0x02,
    EF01_CAPTURE_FAILED = 0x03,
    EF01_POOR_IMAGE = 0x06,
    EF01_FEW_FEATURES = 0x07,
    EF01_DIFFERENT = 0x08,
    EF01_NOT_FOUND = 0x09,
    EF01_NOT_ONE_FINGER = 0x0A,
    EF01_BAD_SLOT = 0x0B,
    EF01_EMPTY_SLOT = 0x0C,
    EF01_CANNOT_SEND_TEMPLATE = 0x0D,
    EF01_CANNOT_RECEIVE = 0x0E,
    EF01_CANNOT_SEND_IMAGE = 0x0F,
    EF01_DELETE_FAILED = 0x10,
    EF01_EMPTYING_FAILED = 0x11,
    EF01_WRONG_PASSWORD = 0x13,
    EF01_NO_IMAGE = 0x15,
    EF01_FLASH_FAULT = 0x18,
    EF01_UNKNOWN_PARAMETER = 0x1A,
    EF01_BAD_VALUE = 0x1B,
    EF01_BAD_PAGE = 0x1C,
    EF01_FULL = 0x1F,
    EF01_FORBIDDEN = 0x21,
    EF01_NO_TEMPLATE = 0x22,
    EF01_READY = 0x55, // also sent bare, after a start
    EF01_UNSUPPORTED = 0xFC,
} ef01_code;

typedef struct {
    const uint8_t *parameters;
    uint8_t *results;   // zeros, as many as the instruction returns
    void (*then)(void); // set it to act once the acknowledgement has been sent
} ef01_call;

typedef ef01_code ef01_instruction(ef01_call *call);

// instructions.c: runs a command, and gives the size of the reply's payload, which it fills.
size_t ef01_run(uint8_t *reply, ef01_call *call, const uint8_t *command, size_t size);

// ef01.c
// Milliseconds left in which to answer the current command; 0 once the client may have given up.
uint32_t ef01_time_left(void);
void ef01_send(ef01_packet *packet, ef01_type type, size_t payload_size);
// Forgets what a restart would, and says that it is ready.
void ef01_restart(void);

// buffers.c
ef01_instruction ef01_capture, ef01_extract, ef01_merge;

// matching.c
ef01_instruction ef01_search, ef01_compare;

// library.c
ef01_instruction ef01_store, ef01_load, ef01_delete, ef01_empty, ef01_count, ef01_index_page;
uint32_t ef01_capacity(void);

// transfer.c
ef01_instruction ef01_send_template, ef01_receive_template, ef01_send_image, ef01_receive_image;

// system.c
ef01_instruction ef01_read_parameters, ef01_set_parameter, ef01_verify_password, ef01_set_password,
    ef01_set_address, ef01_read_notepad, ef01_write_notepad, ef01_random, ef01_product, ef01_reset,
    ef01_echo, ef01_accept;

#endif
