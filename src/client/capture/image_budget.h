// How much room pictures get. A recorder on this machine compresses them as they come, and takes
// them all. In a ring, a plain file or a connection they stay raw, and would crowd the zones out.
#ifndef JUDDER_CLIENT_CAPTURE_IMAGE_BUDGET_H
#define JUDDER_CLIENT_CAPTURE_IMAGE_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

// See `runtime`.
bool jd_admit_image(uint32_t *width, uint32_t *height);

#endif
