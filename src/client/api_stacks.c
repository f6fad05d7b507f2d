#include "client/api.h"

void judder_zone_stack(judder_zone zone) { (void)zone; }

void judder_log_stack(void) {}
