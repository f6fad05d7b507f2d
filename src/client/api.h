// What the files of public functions, api*.c, share.
#ifndef JUDDER_CLIENT_API_H
#define JUDDER_CLIENT_API_H

#include <stdatomic.h>
#include <string.h>

#include "base/macros.h"
#include "client/host.h"

// The runtime. It is NULL only for a caller that has interrupted its start.
static inline const runtime *started(void) { return jd_host()->start() ? jd_host() : NULL; }

// The runtime, or NULL while the site's system, or without a site the process, records nothing.
// On first use it points the site at its system's gate.
static inline const runtime *recording(judder_site_ *site) {
    const runtime *host = jd_host();
    const char *gate = host->start();
    if (gate && site) {
        gate = *AS_ATOMIC(const char *, &site->gate);
        if (*AS_ATOMIC(char, gate) == GATE_UNKNOWN)
            *AS_ATOMIC(const char *, &site->gate) = gate = host->system_gate(site->system);
    }
    return gate && *AS_ATOMIC(char, gate) == 1 ? host : NULL;
}

static inline uint64_t bits_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

// Writes a record whose payload is the trailing arguments.
#define WRITE_RECORD(host, type, text, ...)                                                        \
    (host)->record(type, (uint64_t[]){__VA_ARGS__}, COUNT_OF(((uint64_t[]){__VA_ARGS__})), text)

#endif
