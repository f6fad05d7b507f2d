#include "store/feed.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "os/files.h"
#include "store/file/write_lock.h"
#include "store/trace_private.h"

struct trace_feed {
    os_mutex newest_lock;
    trace *newest;

    // The empty first edition, which lends the others its descriptor and its cache. NULL for a
    // trace that was whole from the start.
    trace *first;
    atomic_bool is_over;
    _Atomic uint64_t seen_size;

    os_mutex work_lock;    // over the rest, and held while an edition is made
    uint64_t scanned;      // the offset up to which `tail` is complete
    track_part_array tail; // the blocks that are in no node yet
    track_ends ends;
};

trace_feed *feed_of(trace *file) {
    trace_feed *feed = jd_alloc(1, sizeof *feed);
    mutex_init(&feed->newest_lock);
    mutex_init(&feed->work_lock);
    feed->newest = file;
    feed->is_over = true;
    return feed;
}

static trace *share(trace *file) {
    atomic_fetch_add(&file->users, 1);
    return file;
}

trace_feed *feed_follow(const char *path) {
    // To open a named pipe and close it again would break it for its writer.
    int file = facts_of_path(path).is_regular ? file_open(path, OPEN_TO_READ) : -1;
    if (file < 0) return NULL;
    if (!write_lock_is_held(file, FILE_RESERVED)) {
        file_close(file);
        return NULL;
    }
    trace_feed *feed = feed_of(trace_create(file, path));
    feed->first = share(feed->newest);
    feed->first->is_growing = true;
    feed->is_over = false;
    return feed;
}

// ---- The next edition

static trace *blank_edition(trace_feed *feed) {
    trace *next = trace_create(file_duplicate(feed->first->file), feed->first->path);
    next->lender = share(feed->first);
    return next;
}

static void share_catalog(trace *next, trace *last) {
    next->catalog_owner = share(last->catalog_owner ? last->catalog_owner : last);
    next->catalog = last->catalog;
}

// Most checkpoints bring no new names, and then the catalog is that of an earlier edition.
static bool update_catalog(trace *next, trace *last, chunk_reader *chunks) {
    if (next->latest.catalog == last->latest.catalog) {
        share_catalog(next, last);
        return true;
    }
    catalog_copy(&next->catalog, &last->catalog);
    return trace_load_catalog(next, chunks, last->latest.catalog);
}

static void extend_tail(trace_feed *feed, trace *next, chunk_reader *chunks) {
    size_t kept = 0;
    for (size_t i = 0; i < feed->tail.count; i++)
        if (feed->tail.items[i].where.place.offset >= next->latest.frontier)
            feed->tail.items[kept++] = feed->tail.items[i];
    feed->tail.count = kept;

    block content = {0};
    for (uint64_t at = GREATER(feed->scanned, next->latest.frontier); at < next->checkpoint_at;) {
        chunk found;
        bool is_whole = chunk_read(chunks, at, &found) == CHUNK_GOOD;
        bool is_block = is_whole && found.kind == CHUNK_BLOCK;
        if (is_block && block_decode(&content, chunks, &next->catalog, found.payload, READ_WHOLE))
            ARRAY_PUSH(feed->tail,
                       (track_part){content.track, {{.offset = at}, extent_of_block(&content)}});
        else if (is_block || !is_whole) trace_note_damage(next, at);
        at = is_whole ? found.end : chunk_next_header(chunks, at + 1, next->checkpoint_at);
    }
    feed->scanned = next->checkpoint_at;
    block_free(&content);
}

// An epoch without summaries or tiers: it has a million zones at most, and the cache keeps their
// runs from one edition to the next.
static uint64_t write_tail(trace_feed *feed, trace *next) {
    node epoch = {0};
    node_add_rows(&epoch, &feed->tail);
    uint64_t root = epoch.rows.count ? trace_add_node(next, &epoch) : 0;
    node_free(&epoch);
    return root;
}

// A recorder that came after ours could not replace the file, and has emptied it. Its locks pass
// for those of ours.
static bool is_overwritten(const trace *last, chunk_reader *chunks) {
    if (!last->checkpoint_at) return false;
    chunk found;
    checkpoint again = {0};
    bool is_there = chunk_expect(chunks, last->checkpoint_at, CHUNK_CHECKPOINT, &found) &&
                    checkpoint_decode(&again, found.payload, last->checkpoint_at) &&
                    again.zones == last->latest.zones && again.catalog == last->latest.catalog;
    ARRAY_FREE(again.roots);
    return !is_there;
}

// ---- The last edition

static trace *empty_ending(trace_feed *feed, const char *reason) {
    trace *nothing = blank_edition(feed);
    nothing->cut_message = jd_copy_text(reason);
    return nothing;
}

// The edition before once more, for when no new one can be made. That takes room for a temporary
// file, and a full disk is just what may have stopped the recorder.
static trace *frozen_ending(trace_feed *feed, const char *reason) {
    trace *last = feed->newest, *same = empty_ending(feed, reason);
    share_catalog(same, last);
    memcpy(same->items_of_kind, last->items_of_kind, sizeof same->items_of_kind);
    same->size = last->size;
    same->latest = last->latest;
    memset(&same->latest.roots, 0, sizeof same->latest.roots); // the top has them all
    same->top.level = last->top.level;
    for (size_t i = 0; i < last->top.rows.count; i++)
        ARRAY_PUSH(same->top.rows, last->top.rows.items[i]);
    for (size_t i = 0; i < last->top.parts.count; i++)
        ARRAY_PUSH(same->top.parts, last->top.parts.items[i]);
    same->scratch_file = file_duplicate(last->scratch_file);
    sink_start(&same->scratch, same->scratch_file, SCRATCH_BASE);
    same->scratch.error = EROFS; // the file is the other's
    return same;
}

// It is opened as any other trace is, so it has all that a dead recorder left too.
static trace *ending(trace_feed *feed) {
    jd_error error;
    trace *whole = trace_open_file(file_duplicate(feed->first->file), feed->first->path,
                                   (trace_options){0}, &error);
    return whole ? whole : frozen_ending(feed, error.message);
}

// Fills in `next`, or gives what is to take its place: the last edition, or NULL if nothing is new.
static trace *compose(trace_feed *feed, trace *next, chunk_reader *chunks, bool has_recorder) {
    trace *last = feed->newest;
    jd_error error;
    if (is_overwritten(last, chunks)) {
        jd_fail(&error, "%s has been overwritten by another recording", next->path);
        return empty_ending(feed, error.message);
    }
    if (!has_recorder) return ending(feed);
    if (!trace_find_checkpoint(next, chunks, GREATER(last->checkpoint_at + 1, FILE_HEADER_SIZE)))
        return NULL;
    if (next->latest.is_last || next->latest.index_version != INDEX_VERSION ||
        !update_catalog(next, last, chunks))
        return ending(feed);

    next->is_growing = true;
    next->latest.duration = GREATER(next->latest.duration, last->latest.duration);
    extend_tail(feed, next, chunks);
    trace_build_top(next, true, write_tail(feed, next), &feed->ends);
    if (!next->scratch.error) return next;
    temporary_failure(&error, next->path, next->scratch.error);
    return frozen_ending(feed, error.message);
}

// ---- Asking

// 0 while the file may still hold an earlier trace.
static uint64_t present_size(const trace_feed *feed) {
    int file = feed->first->file;
    return write_lock_is_held(file, FILE_GROWING) ? facts_of_file(file).size : 0;
}

bool feed_has_news(trace_feed *feed) {
    return !feed->is_over && (present_size(feed) != feed->seen_size ||
                              !write_lock_is_held(feed->first->file, FILE_RESERVED));
}

static void publish(trace_feed *feed, trace *next) {
    trace *last = feed->newest;
    next->edition = last->edition + 1;
    feed->is_over = !next->is_growing;
    mutex_lock(&feed->newest_lock);
    feed->newest = next;
    mutex_unlock(&feed->newest_lock);
    trace_close(last);
}

// A recorder reserves the earlier trace at its path, and lets go of it once its own file is there.
// Nothing has been read by then, so the feed can move over to that file.
static bool find_recorder(trace_feed *feed) {
    trace *first = feed->first;
    if (write_lock_is_held(first->file, FILE_RESERVED)) return true;
    int file = feed->newest == first ? file_open(first->path, OPEN_TO_READ_AT_ONCE) : -1;
    if (file < 0) return false;
    file_redirect(first->file, file);
    file_close(file);
    return write_lock_is_held(first->file, FILE_RESERVED);
}

void feed_advance(trace_feed *feed) {
    mutex_lock(&feed->work_lock);
    if (feed_has_news(feed)) {
        bool has_recorder = find_recorder(feed);
        trace *blank = blank_edition(feed);
        feed->seen_size = blank->size = present_size(feed);
        chunk_reader chunks = trace_chunk_reader(blank);
        trace *next = compose(feed, blank, &chunks, has_recorder);
        chunk_reader_free(&chunks);
        if (next != blank) trace_close(blank);
        if (next) publish(feed, next);
    }
    mutex_unlock(&feed->work_lock);
}

trace *feed_take(trace_feed *feed) {
    mutex_lock(&feed->newest_lock);
    trace *newest = share(feed->newest);
    mutex_unlock(&feed->newest_lock);
    return newest;
}

trace *feed_end(trace_feed *feed) {
    trace *newest = feed->newest;
    if (feed->first) trace_close(feed->first);
    ARRAY_FREE(feed->tail);
    track_ends_free(&feed->ends);
    mutex_destroy(&feed->newest_lock);
    mutex_destroy(&feed->work_lock);
    free(feed);
    return newest;
}
