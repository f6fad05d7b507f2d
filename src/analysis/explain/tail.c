// The time after the last mark. Unless the process died in it, it is no frame and so no hitch. But
// it is where the last request of a program that marks a frame for each is served.
#include <inttypes.h>

#include "analysis/explain/inquiry.h"
#include "analysis/frames.h"
#include "store/process_end.h"

enum { LEAST_EXCESS_NS = 1000000 };

static void put_death(const inquiry *self, const trace_zone *frame, jd_buffer *text) {
    uint32_t id = catalog_get_track(self->catalog, frame->track)->process;
    const catalog_process *process = catalog_get_process(self->catalog, id);
    char room[PROCESS_END_TEXT_SIZE];
    jd_put_format(text, "%s %s in frame %" PRIu64 ", %s after its last frame mark.",
                  catalog_string(self->catalog, process->name),
                  process_end_text(catalog_process_end(process), room), frame->number,
                  DURATION(frame->end - frame->start));
}

void put_tail(inquiry *self, uint32_t set, time_range range, jd_buffer *text) {
    trace_zone unfinished;
    if (find_unfinished_frame(self->asking, set, &unfinished)) {
        if (jd_overlaps(range, unfinished.start, unfinished.end))
            put_death(self, &unfinished, text);
        return;
    }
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
