// What `explain` says of a frame that the GPU or a fence held up.
#include "features/fences/clues.h"
#include "analysis/tracks.h"
#include "features/frames/verdicts.h"

static const clue_kind gpu_clue = {.key = "gpu"};

static void put_slowest_pass(inquiry *self, clue *told, uint32_t queue) {
    track_list lanes = {0};
    list_tracks_under(self->catalog, queue, TRACK_GPU, &lanes);
    contrast passes = compare_with_neighbours(self, &lanes);
    uint32_t worst = 0;
    for (uint32_t i = 1; i < passes.rows.count; i++)
        if (!worst || passes.rows.items[i].excess > passes.rows.items[worst].excess) worst = i;
    if (worst && matters(passes.rows.items[worst].excess, told->excess)) {
        const path_usage *usage = &passes.rows.items[worst].usage;
        told->name = catalog_get_site(self->catalog, passes.paths.nodes[worst].site)->name;
        jd_put_format(&told->text, ", where ");
        put_path(&told->text, self->catalog, &passes.paths, worst);
        jd_put_format(&told->text, " took %s instead of %s", DURATION(usage->self),
                      DURATION(usage->typical_self));
    }
    jd_put_format(&told->text, ".");
    contrast_free(&passes);
    ARRAY_FREE(lanes);
}

static void find_gpu_verdict(inquiry *self, uint32_t set, explanation *answer, int64_t excess) {
    frame_judge *judge = judge_create(self->asking, set);
    if (!judge) return;
    frame_verdict found = judge_frame(judge, answer->frame.time);
    judge_free(judge);
    bool is_told = answer->causes.count && find_clue(&answer->causes.items[0].clues, &fence_clue);
    uint32_t waiter = found.worst.event.track;
    if (found.is != VERDICT_GPU && (found.is != VERDICT_FENCE || !waiter || is_told)) return;

    clue *told = add_clue(&answer->clues, &gpu_clue, excess);
    jd_put_format(&told->text, found.is == VERDICT_GPU ? "The frame was GPU-bound: "
                                                       : "The frame was held up by a fence: ");
    put_track_name(&told->text, self->catalog, found.is == VERDICT_GPU ? found.queue : waiter);
    if (found.is == VERDICT_GPU) {
        told->track = found.queue;
        jd_put_format(&told->text, " was busy for %s", DURATION(found.busy));
        put_slowest_pass(self, told, found.queue);
    } else {
        jd_put_format(&told->text, " waited %s", DURATION(stall_of(&found.worst)));
        put_fence_chain(self, told, found.worst);
    }
}

const clue_finder verdict_clues = {.find_in_frame = find_gpu_verdict};
