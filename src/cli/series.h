// `judder registers --series`.
#ifndef JUDDER_CLI_SERIES_H
#define JUDDER_CLI_SERIES_H

#include "analysis/series.h"
#include "cli/register_list.h"

// The value registers one by one if any were chosen, and else the sum of the time registers.
void print_series(query *asking, const register_choice *chosen, series_request request,
                  output_format format);

#endif
