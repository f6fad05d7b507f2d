// What the parts of `explain` share while they look into one frame.
#ifndef JUDDER_ANALYSIS_EXPLAIN_INQUIRY_H
#define JUDDER_ANALYSIS_EXPLAIN_INQUIRY_H

#include "analysis/explain/explain.h"
#include "analysis/zones.h"
#include "base/units.h"

typedef struct {
    query *asking;
    const catalog *catalog;
    uint32_t thread; // that runs the frames; or the track of a fiber that does so on several
    neighbourhood around;
    bool has_own_zones; // there: any but those that the hooks have made of its calls
    jd_map namesakes; // from a name and a system to 1 + the site that stands for all that have them
} inquiry;

// Less than this is a sliver of one sample, and says nothing of what ran.
enum { LEAST_SAMPLED_NS = 100000 };

// Something is worth a sentence if it accounts for a quarter of an excess.
static inline bool matters(int64_t share, int64_t excess) {
    return share > 0 && share >= excess / 4;
}

// The text has a frame's first cause, and up to two more that matter beside it or that would have
// cost half a frame by themselves.
static inline bool is_worth_telling(const explanation *told, const cause *found) {
    int64_t first = told->causes.items[0].excess;
    bool is_hitch = found->excess >= GREATER(told->frame.typical / 2, SHORTEST_REFRESH_NS);
    return found < told->causes.items + 3 &&
           (matters(found->excess, first) || (is_hitch && found->excess >= first / 10));
}

// ---- contrast.c: call paths in a frame and in its neighbours

typedef struct {
    path_usage usage;
    int64_t excess;   // of self time
    size_t ran_in;    // so many neighbours
    time_range usual; // a neighbour in which its self time was the median
    uint32_t threads; // of a worker's path: that ran it while the frame waited
    bool has_children;
} path_row;

// Paths merge by name and system. With one track, the root's self time is the time in no zone.
typedef struct {
    path_tree paths;
    ARRAY(path_row) rows; // by node
} contrast;

typedef ARRAY(int64_t) path_weights; // by node

contrast compare_with_neighbours(inquiry *self, const track_list *tracks);
void contrast_free(contrast *compared);
void list_sites_of_path(const path_tree *paths, uint32_t path, site_path *sites);
// The deepest node whose subtree has at least half of the positive weights, or 0. Sets `weight` to
// what it has.
uint32_t heaviest_subtree(const path_tree *paths, const path_weights *weights, int64_t *weight);

// ---- stretches.c: when exactly a path had its self time

enum { STRETCH_LIMIT = 1 << 20 };

// A time in which one path was the innermost; path 0 if no zone was open.
typedef struct {
    time_range time;
    int64_t zone_start;
    uint32_t path;
    uint32_t track, depth; // of that zone, which may be one of a fiber that the thread ran
} stretch;

typedef ARRAY(stretch) stretch_array; // in order of time

uint32_t common_site(inquiry *self, uint32_t site);
// Covers the range, or its first STRETCH_LIMIT edges. Paths that `paths` lacks are added to it.
stretch_array read_own_stretches(inquiry *self, uint32_t track, time_range range, path_tree *paths);
// The same, with the zones that features know a thread to have run on other tracks.
stretch_array read_stretches(inquiry *self, uint32_t track, time_range range, path_tree *paths);
bool has_inner_zones(const inquiry *self); // whether there are any such
stretch_array stretches_of_path(inquiry *self, uint32_t track, time_range range, path_tree *paths,
                                uint32_t path);
stretch_array stretches_of_cause(inquiry *self, const cause *found, time_range range);
// How much of the range they cover.
int64_t overlap_with(const stretch_array *stretches, time_range range);
// The same for the period of a sample, which was seen only at its end.
int64_t share_of_sample(const stretch_array *during, time_range sample);
// From the start of the first to the end of the last.
time_range hull_of(const stretch_array *stretches);

// A path's self time in the frame, and in a usual one to set against it.
typedef struct {
    stretch_array here, usual;
} path_times;

// What another track was doing at those times.
typedef struct {
    path_tree paths;
    path_weights excess; // self time during `here`, less that during `usual`
} activity;

// Of the tracks of a kind that are `owner` or lie under it.
activity weigh_activity(inquiry *self, uint32_t owner, track_kind kind, const path_times *times);
// The same of a thread's or a fiber's own zones.
activity weigh_zones(inquiry *self, uint32_t track, const path_times *times);
void activity_free(activity *found);
// The same of a thread's states, by thread_state.
void weigh_states(inquiry *self, uint32_t thread, const path_times *times,
                  int64_t excess[THREAD_STATES]);

// ---- causes.c

void rank_causes(inquiry *self, contrast *compared, explanation *answer);
// Puts them in order again, and drops the slight ones.
void keep_greatest_causes(explanation *answer);
void free_cause(cause *found);
void free_clues(clue_array *clues);

// ---- clues.c: what the rest of the trace says of an excess

// How a feature adds its clues. Each function may be NULL.
typedef struct clue_finder {
    // Whether the trace has zones that threads ran but that lie on other tracks; and to put them
    // into a thread's stretches.
    bool (*has_inner_zones)(const inquiry *self);
    void (*add_inner_zones)(inquiry *self, uint32_t thread, path_tree *paths, stretch_array *own);
    // The track that runs the frames around, or 0 if that is their thread. And the thread that ran
    // such a track for the most of some stretches, or 0.
    uint32_t (*find_frame_track)(inquiry *self);
    uint32_t (*find_running_thread)(inquiry *self, uint32_t track, const stretch_array *during);
    // What the thread waited for during a cause's own time.
    void (*find_wait)(inquiry *self, cause *found, const path_times *times);
    // Which code it was in then. Where a wait accounts for the cause, that needs no further clue.
    void (*find_code)(inquiry *self, cause *found, const path_times *times, bool is_explained);
    // What held up a frame as a whole, once its causes are ranked.
    void (*find_in_frame)(inquiry *self, uint32_t set, explanation *answer, int64_t excess);
} clue_finder;

// Those of all features. Past the last it gives NULL.
const clue_finder *nth_clue_finder(size_t index);

extern const clue_kind awaited_clue; // of a worker's cause: where the frame waited for it
extern const clue_kind worker_clue;  // of such a wait
extern const clue_kind preempted_clue, sleeping_clue;

// Clues are told in the order of the list.
clue *add_clue(clue_array *clues, const clue_kind *kind, int64_t excess);
clue *add_first_clue(clue_array *clues, const clue_kind *kind, int64_t excess);
// NULL if there is none of that kind.
clue *find_clue(const clue_array *clues, const clue_kind *kind);
// Starts a sentence with "All of that" or "12.0 ms of that". NULL if the part is too small for one.
clue *account_for(cause *found, const clue_kind *kind, int64_t share);
// The profiler's own pauses and gaps, and the waits of features.
void find_wait_clues(inquiry *self, cause *found, const path_times *times);
// The scheduler, and the code that features know of.
void find_thread_clues(inquiry *self, cause *found, const path_times *times);

// ---- frame_clues.c

// Whether a call that paces the frames may have waited so long only because this frame was late.
bool fits_missed_refresh(inquiry *self, int64_t time, int64_t usual);
// These two take the name of what waited, or of what shrank.
void add_refresh_clue(explanation *answer, const char *name, int64_t excess);
void add_saving_clue(explanation *answer, const char *name, int64_t saved, int64_t usual);
// Takes an excess that only follows from the others out of the ranking.
void find_missed_refresh(inquiry *self, contrast *compared, explanation *answer);
// Once the causes are ranked.
void find_frame_clues(inquiry *self, uint32_t set, const contrast *compared, explanation *answer);

// ---- tail.c

// Says how the process died, or else what the frames' thread did after the last mark, if as a frame
// that would be a hitch.
void put_tail(inquiry *self, uint32_t set, time_range range, jd_buffer *text);

// ---- workers.c

// The thread that the frame's own was most likely waiting for during a stretch of `waiter`, or 0.
uint32_t find_awaited_thread(inquiry *self, const cause *waiter, time_range wait);
// The threads that share a worker's jobs, itself included.
track_list list_fellow_workers(inquiry *self, uint32_t worker);

// ---- notes.c

// Of an argument whose zone is none of the causes'.
#define RANK_OF_BYSTANDER SIZE_MAX

void find_notes(inquiry *self, explanation *answer);

// ---- words.c

// For use as an argument of a format.
#define DURATION(ns) jd_format_duration((char[UNIT_TEXT_SIZE]){0}, (double)(ns))
#define COUNT(count) jd_format_count((char[UNIT_TEXT_SIZE]){0}, (uint64_t)(count))

static inline const char *text_of(const jd_buffer *text) {
    return text->count ? (const char *)text->items : "";
}

// A cause that is no zone has the sentence of one of its clues.
static inline bool repeats_cause(const cause *found, const clue *told) {
    return strcmp(text_of(&found->text), text_of(&told->text)) == 0;
}

// By the name of a zone: whether it waits for other threads, or for the display.
bool sounds_like_waiting(const catalog *all, uint32_t site);
bool sounds_like_pacing(const catalog *all, uint32_t site);
// By the name of a function: whether it holds the frames to a rate, as by spinning.
bool sounds_like_limiter(const catalog *all, uint32_t site);

void put_track_name(jd_buffer *text, const catalog *all, uint32_t track);
// "update > physics > step"
void put_sites(jd_buffer *text, const catalog *all, const uint32_t *sites, size_t count);
void put_path(jd_buffer *text, const catalog *all, const path_tree *paths, uint32_t path);
// What a cause's wording needs besides the cause.
typedef struct {
    const path_row *row;
    int64_t longest_self;   // of one call
    uint32_t before, after; // the sites on either side of the longest stretch in no zone, or 0
} cause_facts;

void word_cause(const inquiry *self, cause *found, cause_facts facts);

// ---- text.c

typedef struct {
    jd_printer *out;
    const catalog *catalog;
    size_t width;
    jd_buffer text;     // the paragraph in hand
    const char *advice; // the first that a leading cause has had
} page;

void put_heading(jd_buffer *text, const rated_frame *frame);
void put_summary(jd_buffer *text, const explanations *found);
void print_as_text(page *sheet, const explanations *found);

#endif
