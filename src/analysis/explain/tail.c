// The time after the last mark. It is no frame, and so no hitch, but it is where a program hangs
// and where the last request of one that marks a frame for each is served.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"
#include "analysis/frames.h"

enum { LEAST_EXCESS_NS = 1000000 };

void put_tail(inquiry *self, uint32_t set, time_range range, jd_buffer *text) {
    const trace *file = self->asking->file;
    neighbourhood last;
    if (!self->thread || !find_neighbourhood(self->asking, set, frame_count(file, set) - 1, &last))
        return;
    stretch tail = {
        .time = {GREATER(last.frame.time.to, range.from), LESSER(range.to, TIME_LIMIT)}};
    activity doings =
        weigh_activity(self, self->thread, TRACK_THREAD, &(path_times){.here = {&tail, 1, 1}});
    int64_t spent = 0, typical = last.frame.typical;
    uint32_t path = heaviest_subtree(&doings.paths, &doings.excess, &spent);
    if (path && spent >= typical + GREATER(typical, LEAST_EXCESS_NS)) {
        jd_put_format(text, "After the last frame mark, %s went to ", DURATION(spent));
        put_path(text, self->catalog, &doings.paths, path);
        jd_put_format(text, ". That is in no frame; 'report --from %" PRId64 "us' covers it.",
                      tail.time.from / 1000);
    }
    activity_free(&doings);
}
