// What the files that implement Tracy's interface share. They are compiled with TRACY_ENABLE.
#ifndef JUDDER_ADAPTERS_TRACY_INTERFACE_H
#define JUDDER_ADAPTERS_TRACY_INTERFACE_H

#include <judder/compat/judder_tracy_types.h>

// The site of a description that lasts as long as its module.
judder_site jd_tracy_site_of(const judder_tracy_place_ *place);

#endif
