#include "base/address.h"

#include <stdio.h>
#include <string.h>

#include "base/units.h"

bool jd_parse_address(const char *text, host_and_port *out) {
    const char *colon = strrchr(text, ':'), *host = colon ? text : "127.0.0.1";
    size_t size = colon ? (size_t)(colon - text) : strlen(host);
    if (size > 2 && host[0] == '[' && host[size - 1] == ']') {
        host++;
        size -= 2;
    } else if (memchr(host, ':', size)) {
        return false;
    }
    uint64_t port;
    if (!size || size >= sizeof out->host ||
        !jd_parse_count(colon ? colon + 1 : text, UINT16_MAX, &port))
        return false;
    memcpy(out->host, host, size);
    out->host[size] = 0;
    snprintf(out->port, sizeof out->port, "%u", (unsigned)(uint16_t)port);
    return true;
}
