#include "instructions.h"

#include <string.h>

#include "settings.h"

typedef enum {
    ANYONE,
    VERIFIED, // a client that has given the password, if there is one
    MANAGER,  // the same, with ef01-manage=on
} permission;

typedef struct {
    uint8_t code;
    uint8_t parameter_bytes, result_bytes;
    permission needs;
    ef01_instruction *run;
} entry;

static const entry instructions[] = {
    {0x01, 0, 0, VERIFIED, ef01_capture},
    {0x02, 1, 0, VERIFIED, ef01_extract},
    {0x03, 0, 2, VERIFIED, ef01_compare},
    {0x04, 5, 4, VERIFIED, ef01_search},
    {0x05, 0, 0, MANAGER, ef01_merge},
    {0x06, 3, 0, MANAGER, ef01_store},
    {0x07, 3, 0, VERIFIED, ef01_load},
    {0x08, 1, 0, MANAGER, ef01_send_template},
    {0x09, 1, 0, MANAGER, ef01_receive_template},
    {0x0A, 0, 0, MANAGER, ef01_send_image},
    {0x0B, 0, 0, MANAGER, ef01_receive_image},
    {0x0C, 4, 0, MANAGER, ef01_delete},
    {0x0D, 0, 0, MANAGER, ef01_empty},
    {0x0E, 2, 0, VERIFIED, ef01_set_parameter}, // anything but the present value needs MANAGER
    {0x0F, 0, 16, VERIFIED, ef01_read_parameters},
    {0x12, 4, 0, MANAGER, ef01_set_password},
    {0x13, 4, 0, ANYONE, ef01_verify_password},
    {0x14, 0, 4, VERIFIED, ef01_random},
    {0x15, 4, 0, MANAGER, ef01_set_address},
    {0x18, 33, 0, MANAGER, ef01_write_notepad},
    {0x19, 1, 32, VERIFIED, ef01_read_notepad},
    {0x1B, 5, 4, VERIFIED, ef01_search},
    {0x1D, 0, 2, VERIFIED, ef01_count},
    {0x1F, 1, 32, VERIFIED, ef01_index_page},
    {0x33, 0, 0, VERIFIED, ef01_accept}, // standby
    {0x35, 4, 0, VERIFIED, ef01_accept}, // ring light
    {0x3C, 0, 46, VERIFIED, ef01_product},
    {0x3D, 0, 0, VERIFIED, ef01_reset},
    {0x40, 0, 0, VERIFIED, ef01_accept}, // handshake
    {0x50, 0, 0, VERIFIED, ef01_accept}, // light on
    {0x51, 0, 0, VERIFIED, ef01_accept}, // light off
    {0x52, 0, 0, VERIFIED, ef01_capture},
    {0x53, 0, 0, VERIFIED, ef01_echo},
};

static const entry *find(uint8_t code) {
    for (size_t i = 0; i < sizeof instructions / sizeof *instructions; i++) {
        if (instructions[i].code == code) {
            return &instructions[i];
        }
    }
    return NULL;
}

static bool is_allowed(permission needs) {
    return needs == ANYONE || (ef01_unlocked() && (needs == VERIFIED || ef01_may_manage()));
}

size_t ef01_run(uint8_t *reply, ef01_call *call, const uint8_t *command, size_t size) {
    const entry *instruction = find(command[0]);
    if (!instruction) {
        reply[0] = EF01_UNSUPPORTED;
        return 1;
    }
    *call = (ef01_call){.parameters = command + 1, .results = reply + 1};
    memset(call->results, 0, instruction->result_bytes);
    if (size - 1 != instruction->parameter_bytes) {
        reply[0] = EF01_BAD_PACKET;
    } else if (!is_allowed(instruction->needs)) {
        reply[0] = EF01_FORBIDDEN;
    } else {
        reply[0] = (uint8_t)instruction->run(call);
    }
    // Some clients read a fixed length, so a failure is as long as a success.
    return 1u + instruction->result_bytes;
}
