// The viewer's settings, in judder/viewer.json under XDG_CONFIG_HOME. A browser keeps its storage
// by port, so it would forget them between runs. What they mean is the page's business.
#ifndef JUDDER_SERVER_SETTINGS_H
#define JUDDER_SERVER_SETTINGS_H

#include "base/bytes.h"
#include "base/error.h"

enum { SETTINGS_SIZE_LIMIT = 64 << 10 };

// Whether it is within the limit and has the braces of a JSON object.
bool settings_look_sound(const jd_buffer *text);
// Fills an empty buffer: with "{}" if the file is missing or does not look sound.
void settings_load(jd_buffer *text);
// Replaces the file in one step, so that another server reads the old one or the new.
bool settings_save(const jd_buffer *text, jd_error *error);

#endif
