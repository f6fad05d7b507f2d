// The files of the viewer. cmake/viewer.cmake bundles them and writes their definitions.
#ifndef JUDDER_SERVER_EMBEDDED_H
#define JUDDER_SERVER_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const unsigned char *bytes;
    size_t size;
} embedded_file;

extern const embedded_file embedded_index_html, embedded_icon_svg, embedded_viewer_css,
    embedded_viewer_js;

#endif
