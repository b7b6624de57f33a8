// Who may do what, and the settings that clients keep on the device.
#ifndef EF01_SETTINGS_H
#define EF01_SETTINGS_H

#include "app.h"

enum {
    EF01_SETTING_MODULE = APP_SETTING_EF01, // ef01_settings
    EF01_SETTING_NOTEPAD,                   // and one more for each further page
    EF01_NOTEPAD_PAGES = 16,
    EF01_NOTEPAD_PAGE_BYTES = 32,
    EF01_USUAL_LEVEL = 3,
};

typedef struct {
    uint32_t address, password;
    uint16_t security_level; // 1 to 5
    uint16_t packet_code;    // 0 to 3
} ef01_settings;

static inline uint32_t ef01_packet_bytes(ef01_settings settings) {
    return 32u << settings.packet_code;
}

ef01_settings ef01_settings_now(void);
bool ef01_settings_change(ef01_settings changed);
void ef01_settings_reset(void);

bool ef01_enabled(void);
bool ef01_may_manage(void);

// With any password but 0, a client must give it after each restart.
bool ef01_unlocked(void);
bool ef01_unlock(uint32_t password);
void ef01_lock(void);

#endif
