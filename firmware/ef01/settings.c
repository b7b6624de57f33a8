#include "settings.h"

_Static_assert(EF01_SETTING_NOTEPAD + EF01_NOTEPAD_PAGES <= RID_STORE_SETTINGS, "keys suffice");

static bool verified;

ef01_settings ef01_settings_now(void) {
    ef01_settings settings = {
        .address = UINT32_MAX, .security_level = EF01_USUAL_LEVEL, .packet_code = 2};
    app_load(&settings, sizeof settings, EF01_SETTING_MODULE);
    return settings;
}

bool ef01_settings_change(ef01_settings changed) {
    return rid_store_set(app_store, EF01_SETTING_MODULE, &changed, sizeof changed) == RID_STORE_OK;
}

void ef01_settings_reset(void) {
    rid_store_set(app_store, EF01_SETTING_MODULE, NULL, 0);
}

bool ef01_enabled(void) {
    return app_paired() && app_config()->ef01;
}

bool ef01_may_manage(void) {
    return app_config()->ef01_manage;
}

bool ef01_unlocked(void) {
    ef01_settings settings = {0};
    // A password that can no longer be read must not turn into no password.
    bool readable = app_load(&settings, sizeof settings, EF01_SETTING_MODULE) != RID_STORE_DAMAGED;
    return readable && (verified || settings.password == 0);
}

bool ef01_unlock(uint32_t password) {
    return verified = password == ef01_settings_now().password;
}

void ef01_lock(void) {
    verified = false;
}
