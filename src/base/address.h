// Network addresses as people type them.
#ifndef JUDDER_BASE_ADDRESS_H
#define JUDDER_BASE_ADDRESS_H

#include <stdbool.h>

typedef struct {
    char host[256], port[8];
} host_and_port;

// Reads "HOST:PORT", "[IPV6]:PORT", or "PORT", which is on 127.0.0.1.
bool jd_parse_address(const char *text, host_and_port *out);

#endif
