// Frame images: small pictures of what was on the screen. Each is stored with the start of its
// frame, so it stays with that frame in a cut, where the numbers change.
#ifndef JUDDER_FEATURES_IMAGES_IMAGES_H
#define JUDDER_FEATURES_IMAGES_IMAGES_H

#include "store/events/kind.h"

typedef struct {
    int64_t start; // of its frame
    uint32_t set;  // the track of that
    uint32_t width, height;
    uint64_t bytes;
    const char *jpeg; // in base64. The compression of blocks takes back nearly all that this adds.
} frame_image;

extern const typed_column image_columns[];
extern const event_kind frame_image_events;
extern const struct record_reader image_reader;

#endif
