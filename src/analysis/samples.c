#include "analysis/samples.h"

#include "store/walk.h"

bool find_sample_before(query *asking, uint32_t track, int64_t time, trace_sample *found) {
    track_walk walk;
    walk_start(&walk, asking, track, (time_range){0, time}, WALK_BACKWARD);
    block *content = &asking->content;
    trace_sample latest = {.time = -1};
    // Blocks can overlap a little, so go on while an earlier one may hold a later sample.
    while (walk_read_block(&walk, content)) {
        for (size_t i = content->samples.count; i-- > 0;)
            if (content->samples.items[i].time < time &&
                content->samples.items[i].time > latest.time)
                latest = content->samples.items[i];
        walk.range.from = latest.time + 1;
    }
    walk_end(&walk);
    *found = latest;
    return latest.time >= 0;
}
