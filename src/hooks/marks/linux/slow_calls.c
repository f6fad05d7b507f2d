#include "hooks/marks/linux/slow_calls.h"

#include "client/api.h"
#include "hooks/marks/marks.h"

enum { SLOW_NS = 1000000 };

// The linker defines them, around this library.
extern const char first_own_byte[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char end_of_own_bytes[] __asm__("_end") __attribute__((visibility("hidden")));

// The length of a tick is measured from this moment.
static uint64_t first_ticks;
static int64_t first_ns;

uint64_t read_client_ticks(void) { return jd_host()->ticks(); }

void slow_calls_start(void) {
    first_ticks = read_client_ticks();
    first_ns = judder_now_ns();
}

bool is_long_ago(uint64_t ticks) {
    uint64_t now = read_client_ticks();
    if (now <= ticks || now <= first_ticks) return false;
    double tick_ns = (double)(judder_now_ns() - first_ns) / (double)(now - first_ticks);
    return (double)(now - ticks) * tick_ns >= SLOW_NS;
}

static bool is_own(const void *code) {
    return (uintptr_t)code >= (uintptr_t)first_own_byte &&
           (uintptr_t)code < (uintptr_t)end_of_own_bytes;
}

void add_slow_call(const slow_call *call) {
    if (!marks_is_marking() || is_own(call->caller)) return;
    const runtime *host = recording(call->site);
    judder_zone zone = {host ? host->site(call->site, NULL, true) : 0};
    if (!zone.tag_) return;
    WRITE_RECORD(host, RECORD_EARLIER, NULL, call->began);
    if (!host->edge(zone.tag_ | JUDDER_TAG_BEGIN_)) return;
    if (*call->path) judder_zone_text(zone, "path", call->path);
    if (call->bytes >= 0) judder_zone_int(zone, "bytes", call->bytes);
    host->edge(zone.tag_);
}
