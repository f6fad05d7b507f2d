// A printer whose output can be looked at.
#ifndef JUDDER_TESTS_PAGE_H
#define JUDDER_TESTS_PAGE_H

#include "base/printer.h"

// There is one page, which starts empty.
jd_printer *page(void);
// Gives what was printed, an unfinished line included, and empties the page.
// The text lasts until the next call.
const char *turn_page(void);

#endif
