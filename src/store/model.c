#include "store/model.h"

#include "base/macros.h"

const track_kind_info track_kinds[TRACK_KINDS] = {
    [TRACK_THREAD] = {"thread", FORM_ZONES, true},
    [TRACK_ASYNC] = {"async", FORM_ZONES, true},
    [TRACK_COUNTER] = {"counter", FORM_SAMPLES, true},
    [TRACK_FRAMES] = {"frames", FORM_ZONES, false},
    [TRACK_PAUSES] = {"pauses", FORM_ZONES, false},
    [TRACK_GAPS] = {"gaps", FORM_ZONES, false},
    [TRACK_LOG] = {"log", FORM_NOTES, false},
    [TRACK_BOOKMARKS] = {"bookmarks", FORM_NOTES, false},
    [TRACK_ARGUMENTS] = {"arguments", FORM_NOTES, false},
    [TRACK_FLOWS] = {"flows", FORM_NOTES, false},
};

const char *level_name(uint32_t level) {
    static const char *const names[] = {"debug", "info", "warning", "error"};
    return names[LESSER(level, COUNT_OF(names) - 1)];
}
