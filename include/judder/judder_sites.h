// Call sites that are described at run time, as by the binding for another language, which cannot
// use the macros. <judder/judder.h> includes this. They belong to the system "default".
#ifndef JUDDER_JUDDER_SITES_H
#define JUDDER_JUDDER_SITES_H

#include <stddef.h>
#include <stdint.h>

#include "judder_base.h"
#include "judder_gpu.h"

// A plain value that holds for the life of the process. A zeroed one is ignored.
typedef struct judder_site {
    uint32_t id_;
} judder_site;

// Zero means the default. Later versions may add fields.
typedef struct judder_site_options {
    const char *name; // without one it is called after its function
    const char *function, *file;
    size_t name_size, function_size, file_size; // in bytes; 0 is up to a zero byte
    uint32_t line, color;
} judder_site_options;

#ifdef __cplusplus
extern "C" {
#endif

JUDDER_API_ judder_site judder_site_create_(const judder_site_options *options, size_t size);

#ifndef JUDDER_DISABLE
// Equal options give the same site.
JUDDER_WRAPPER_ judder_site judder_site_create(const judder_site_options *options) {
    return judder_site_create_(options, sizeof *options);
}
#endif

// Begins a zone on the calling thread. JUDDER_END ends it.
JUDDER_API_ judder_zone judder_site_begin(judder_site site);
// As judder_gpu_zone(), with all that the site says in place of a name.
JUDDER_API_ void judder_site_gpu_zone(judder_site site, judder_gpu_queue queue, int64_t begin_ns,
                                      int64_t end_ns);

#ifdef __cplusplus
}
#endif

#ifdef JUDDER_DISABLE
JUDDER_UNUSED_ static inline judder_site judder_no_site_(void) {
    judder_site none = {0};
    return none;
}

#define judder_site_create(...)                                                                    \
    (JUDDER_SKIP_(judder_site_create_(__VA_ARGS__, 0)), judder_no_site_())
#define judder_site_begin(...) (JUDDER_SKIP_(judder_site_begin(__VA_ARGS__)), judder_no_zone_())
#define judder_site_gpu_zone(...) JUDDER_SKIP_(judder_site_gpu_zone(__VA_ARGS__))
#endif

#endif
