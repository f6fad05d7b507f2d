#include "client/api.h"

void judder_tag(const char *key, const char *value) { (void)key, (void)value; }
