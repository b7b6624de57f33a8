// Transfers from the client, whose data packets follow an acknowledgement.
#ifndef EF01_TRANSFER_H
#define EF01_TRANSFER_H

#include "ridgeid.h"

enum {
    // A template on the wire: a header, the template, and zeros up to a whole number of packets.
    EF01_EXPORT_HEADER_BYTES = 12,
    EF01_EXPORT_BYTES = (EF01_EXPORT_HEADER_BYTES + RID_TEMPLATE_BYTES + 255) / 256 * 256,
};

bool ef01_transfer_open(void);
void ef01_transfer_take(const uint8_t *data, size_t size, bool last);
// The rest of the transfer will be ignored, and its buffer stays empty.
void ef01_transfer_spoil(void);
void ef01_transfer_close(void);

#endif
