// The public functions for scripts.
#include "client/api.h"
#include "event/edge.h"

static const char scripts_gate = GATE_UNKNOWN;
static judder_site_ scripts = {.gate = &scripts_gate, .system = "script"};

judder_script_site judder_script_site_create(const char *name, const char *file, uint32_t line) {
    const runtime *host = started();
    // Once anything has a name there is a dictionary, whether or not something records.
    if (!host || (!recording(NULL) && !host->name(scripts.system))) return (judder_script_site){0};
    judder_site_ site = {.name = or_empty(name),
                         .system = scripts.system,
                         .file = file,
                         .line = line,
                         .flags = JUDDER_SITE_MANUAL_ | SITE_OF_SCRIPT};
    return (judder_script_site){host->site(&site, NULL, false)};
}

int judder_script_is_recording(void) { return judder_is_on_(&scripts) && recording(&scripts); }

void judder_script_sample(const char *vm, const judder_script_site *stack, uint32_t depth,
                          int64_t time_ns, int64_t period_ns) {
    const runtime *host = stack && depth ? recording(&scripts) : NULL;
    if (!host) return;
    uint32_t sent = 0, kept = LESSER(depth, DEPTH_LIMIT);
    uint64_t payload[STACK_HEAD + STACK_PIECE] = {host->string(vm && *vm ? vm : "Script"),
                                                  (uint64_t)time_ns, (uint64_t)period_ns, kept};
    while (sent < kept) {
        uint32_t piece = LESSER(kept - sent, STACK_PIECE);
        payload[STACK_HEAD - 1] = sent;
        for (uint32_t i = 0; i < piece; i++) payload[STACK_HEAD + i] = stack[depth - ++sent].id_;
        if (!host->record(RECORD_STACK, payload, STACK_HEAD + piece, NULL)) return;
    }
}

judder_zone judder_script_begin(judder_script_site site) {
    const runtime *host = site.id_ ? recording(&scripts) : NULL;
    return host && host->edge(site.id_ | JUDDER_TAG_BEGIN_) ? (judder_zone){site.id_}
                                                            : judder_no_zone_();
}
