// The tags that `judder record` is given, each as KEY=VALUE.
#ifndef JUDDER_FEATURES_TAGS_GIVEN_H
#define JUDDER_FEATURES_TAGS_GIVEN_H

#include "base/flags.h"
#include "store/writer.h"

bool check_given_tags(const text_list *tags, jd_error *error);
// They have to have passed the check.
void write_given_tags(trace_writer *writer, const text_list *tags);

#endif
