// Looks for what a person has typed, in any case.
#ifndef JUDDER_ANALYSIS_TEXT_SEARCH_H
#define JUDDER_ANALYSIS_TEXT_SEARCH_H

#include <stdbool.h>

// Both are UTF-8. On a system without the locale C.UTF-8, only ASCII letters have two cases.
bool contains_in_any_case(const char *text, const char *part);

#endif
