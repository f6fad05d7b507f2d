// Reads the parameters of a query string. Those that fail say what the request should have been.
#ifndef JUDDER_SERVER_PARAMETERS_H
#define JUDDER_SERVER_PARAMETERS_H

#include "store/trace.h"

bool has_parameter(const char *parameters, const char *name);
// Returns the length, or less than 0 if the parameter is absent or does not fit.
int get_text(const char *parameters, const char *name, char *out, size_t size);
// A text of any length, which the caller frees. NULL if it is absent.
char *copy_parameter(const char *parameters, const char *name);
bool get_number(const char *parameters, const char *name, int64_t least, int64_t most,
                int64_t *number, jd_error *error);
// The same from 0, which it also is when absent.
bool get_optional_number(const char *parameters, const char *name, uint32_t most, uint32_t *number,
                         jd_error *error);
// `choices` has the words with bars between them. An absent parameter is the first.
bool get_choice(const char *parameters, const char *name, const char *choices, int *index,
                jd_error *error);
// From `from` and `to`. It is not empty, and lies within [0, TIME_LIMIT].
bool get_window(const char *parameters, time_range *window, jd_error *error);
// The same, and all of that if both are absent.
bool get_optional_window(const char *parameters, time_range *window, jd_error *error);
// An id, of a track that need not exist.
bool get_track(const char *parameters, const char *name, uint32_t *track, jd_error *error);
// From `frame_track`, the id of a track that holds frames.
bool get_frame_set(const char *parameters, const catalog *all, uint32_t *set, jd_error *error);
// From `level`, the name of a level of the log. An absent one is the lowest.
bool get_level(const char *parameters, int *level, jd_error *error);

#endif
