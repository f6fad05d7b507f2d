// Runs the stages of a draft, and frees it.
#include "formats/import/draft/draft_private.h"

bool draft_finish(draft *self, jd_error *error) {
    if (!draft_covers_any(self)) self->first = self->last = 0;
    if (bytes_get_state(self->job->input, error) == BYTES_FAILED) {
        self->is_refused = true;
        self->refusal = *error;
    }
    jd_map_free(&self->names);
    jd_map_free(&self->sites);
    if (!self->is_refused) pair_halves(self);
    close_sorter(self, self->halves);
    if (!self->is_refused) place_events(self);
    else sorter_close(self->timeline);

    bool is_written = !self->is_refused;
    if (is_written) report_repairs(self);
    else *error = self->refusal;
    ARRAY_FREE(self->skips);
    ARRAY_FREE(self->processes);
    ARRAY_FREE(self->tracks);
    ARRAY_FREE(self->scratch);
    jd_map_free(&self->skip_places);
    jd_map_free(&self->process_keys);
    jd_map_free(&self->track_keys);
    free(self);
    return is_written;
}
