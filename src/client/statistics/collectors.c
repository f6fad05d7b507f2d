#include "client/statistics/collectors.h"

#include "client/dictionary.h"
#include "client/lock.h"
#include "client/process.h"
#include "client/statistics/tally.h"

typedef struct {
    spin_lock lock;
    bool is_open, is_counting;
    uint32_t read;  // words of the block
    uint32_t mutes; // while there are any, words are passed over
    int64_t muted_at;
    uint64_t lost_before; // the stream's count when statistics were last cleared
    // NULL between blocks. The stream's thread enters one without the lock.
    _Atomic(const segment_block *) block;
    const judder_writer_ *writer; // of that block
    tally *sums;                  // made when first needed
} collector;

typedef struct {
    collected_thread thread;
    tally *sums;
} retired_collector;

// The lock is for all that concerns more than one collector, and is taken before a collector's.
// Both are held with signals blocked: a handler may call exit(), and the report at exit needs every
// lock.
static struct {
    spin_lock lock;
    atomic_bool has_ever_run;
    atomic_bool is_in_use; // some collector may have been read, even if statistics have never run
    uint64_t lost;         // zones that exited threads dropped
    uint64_t unplaced_before; // the header's count of lost zones when last cleared
    size_t retired_count;
    retired_collector retired[RETIRED_LIMIT + 1];
    collector collectors[SEGMENT_STREAMS + 1];
} all;

static _Atomic uint32_t highest_id;
static atomic_bool out_of_memory;

static segment_stream *stream_of(const collector *on) {
    return &jd_process.shared->streams[on - all.collectors - 1];
}

static void lock_all(signal_guard *guard) {
    jd_os_block_signals(guard);
    jd_lock(&all.lock);
}

static void unlock_all(const signal_guard *guard) {
    jd_unlock(&all.lock);
    jd_os_restore_signals(guard);
}

// Takes the words that have been committed since the last call, with the collector's lock held.
// `laps` must have been read before this call, so that no event before a mark can be missing.
static bool catch_up_collector(collector *on, const lap_state *laps) {
    uint32_t from = on->read;
    const segment_block *block = on->block;
    if (block) on->read = (uint32_t)jd_committed_words(on->writer, block);
    if (!on->is_counting || on->mutes) return false;
    bool has_words = block && on->read > from;
    if (has_words && !on->sums) on->sums = jd_tally_create();
    if (has_words && !on->sums) out_of_memory = true;
    if (!on->sums) return false;
    if (has_words)
        jd_tally_add(on->sums, laps, block->words + from, on->read - from,
                     jd_block_base(block->began));
    else jd_tally_add(on->sums, laps, NULL, 0, 0);
    return has_words;
}

// ---- The stream's own thread

void jd_collector_open(uint32_t id) {
    for (uint32_t highest = highest_id;
         highest < id && !atomic_compare_exchange_weak(&highest_id, &highest, id);)
        continue;
    signal_guard guard;
    collector *on = &all.collectors[id];
    jd_os_block_signals(&guard);
    jd_lock(&on->lock);
    on->is_open = true;
    on->is_counting = jd_laps_are_running();
    on->lost_before = on->mutes = on->read = 0;
    jd_unlock(&on->lock);
    jd_os_restore_signals(&guard);
}

void jd_collector_enter_block(uint32_t id, const judder_writer_ *writer,
                              const segment_block *block) {
    all.collectors[id].writer = writer;
    atomic_store_explicit(&all.collectors[id].block, block, memory_order_release);
}

// A program that has never had statistics is spared the lock, and the two system calls without
// which a jump could leave it held. If they start meanwhile, they find no block or are waited for.
bool jd_collector_leave_block(uint32_t id) {
    collector *on = &all.collectors[id];
    if (!all.is_in_use) {
        on->block = NULL;
        if (!all.is_in_use) return false;
    }
    signal_guard guard;
    bool summed = false;
    jd_os_block_signals(&guard);
    jd_lock(&on->lock);
    if (on->is_counting) {
        lap_state laps = jd_laps_read();
        summed = catch_up_collector(on, &laps);
    }
    on->block = NULL;
    on->read = 0;
    jd_unlock(&on->lock);
    jd_os_restore_signals(&guard);
    return summed;
}

void jd_collector_restart_loss(uint32_t id) {
    signal_guard guard;
    collector *on = &all.collectors[id];
    jd_os_block_signals(&guard);
    jd_lock(&on->lock);
    on->lost_before -= atomic_exchange(&stream_of(on)->lost.zones, 0);
    stream_of(on)->lost.events = 0;
    jd_unlock(&on->lock);
    jd_os_restore_signals(&guard);
}

static collected_thread thread_of(const collector *on) {
    const segment_stream *stream = stream_of(on);
    uint32_t name = stream->name;
    return (collected_thread){stream->thread, stream->tid,
                              jd_string_text(name ? name : stream->os_name),
                              jd_string_text(stream->group)};
}

static void retire(tally *sums, collected_thread thread, const lap_state *laps) {
    if (all.retired_count == RETIRED_LIMIT)
        thread = (collected_thread){0, 0, "other exited threads", ""};
    if (all.retired_count <= RETIRED_LIMIT) {
        all.retired[all.retired_count++] = (retired_collector){thread, sums};
        return;
    }
    jd_tally_add(all.retired[RETIRED_LIMIT].sums, laps, NULL, 0, 0);
    jd_tally_absorb(all.retired[RETIRED_LIMIT].sums, sums);
    jd_tally_free(sums);
}

void jd_collector_close(uint32_t id) {
    signal_guard guard;
    collector *on = &all.collectors[id];
    lock_all(&guard);
    jd_lock(&on->lock);
    lap_state laps = jd_laps_read();
    catch_up_collector(on, &laps);
    if (on->sums) {
        jd_tally_cut(on->sums, (int64_t)stream_of(on)->closed_at);
        jd_tally_add(on->sums, &laps, NULL, 0, 0);
        retire(on->sums, thread_of(on), &laps);
    }
    all.lost += stream_of(on)->lost.zones - on->lost_before;
    on->is_open = on->is_counting = false;
    on->block = NULL;
    on->sums = NULL;
    jd_unlock(&on->lock);
    unlock_all(&guard);
}

// The child of a fork has new collectors, so a mute that was begun in the parent is not there to
// end.
static void change_mutes(uint32_t id, bool mute) {
    if (!id) return;
    signal_guard guard;
    int64_t asked_at = (int64_t)jd_now();
    all.is_in_use = true;
    collector *on = &all.collectors[id];
    lock_all(&guard);
    jd_lock(&on->lock);
    lap_state laps = jd_laps_read();
    catch_up_collector(on, &laps);
    if (mute && !on->mutes++) on->muted_at = asked_at;
    if (!mute && on->mutes && !--on->mutes) {
        int64_t now = (int64_t)jd_now();
        if (on->sums) jd_tally_exclude(on->sums, on->muted_at, now);
        jd_laps_exclude(on->muted_at, now);
    }
    jd_unlock(&on->lock);
    unlock_all(&guard);
}

void jd_collector_mute(uint32_t id) { change_mutes(id, true); }

void jd_collector_unmute(uint32_t id) { change_mutes(id, false); }

// ---- Any thread

typedef struct {
    int64_t now;
    lap_state laps;
    collected_sums *reading;
} collector_pass;

// A muted thread's time stands still.
static int64_t time_of(const collector *on, int64_t now) {
    return on->mutes && on->muted_at < now ? on->muted_at : now;
}

static void visit_collectors(collector_pass *visit,
                             void (*act)(collector *on, collector_pass *visit)) {
    all.is_in_use = true;
    visit->laps = jd_laps_read();
    for (uint32_t id = 1; id <= atomic_load(&highest_id); id++) {
        collector *on = &all.collectors[id];
        jd_lock(&on->lock);
        if (on->is_open) {
            catch_up_collector(on, &visit->laps);
            act(on, visit);
        }
        jd_unlock(&on->lock);
    }
    for (size_t i = 0; i < all.retired_count; i++)
        jd_tally_add(all.retired[i].sums, &visit->laps, NULL, 0, 0);
}

static void start_collector(collector *on, collector_pass *visit) {
    (void)visit;
    on->is_counting = true;
}

static void cut_collector(collector *on, collector_pass *visit) {
    if (on->sums) jd_tally_cut(on->sums, time_of(on, visit->now));
    on->is_counting = false;
}

static void settle_collector(collector *on, collector_pass *visit) {
    if (on->sums) jd_tally_add(on->sums, &visit->laps, NULL, 0, 0);
}

static void clear_collector(collector *on, collector_pass *visit) {
    if (on->sums) jd_tally_clear(on->sums, visit->now);
    on->lost_before = stream_of(on)->lost.zones;
}

static void forget_retired(void) {
    while (all.retired_count) jd_tally_free(all.retired[--all.retired_count].sums);
    all.lost = 0;
    all.unplaced_before = jd_process.unplaced_zones;
    out_of_memory = false;
}

void jd_collectors_start(void) {
    signal_guard guard;
    lock_all(&guard);
    if (!jd_laps_are_running()) {
        all.has_ever_run = true;
        jd_laps_start((int64_t)jd_now());
        visit_collectors(&(collector_pass){0}, start_collector);
    }
    unlock_all(&guard);
}

// The lap ends after the zones have been cut off, so that all of them lie inside it.
void jd_collectors_stop(void) {
    signal_guard guard;
    lock_all(&guard);
    if (jd_laps_are_running()) {
        visit_collectors(&(collector_pass){.now = (int64_t)jd_now()}, cut_collector);
        jd_laps_stop((int64_t)jd_now());
        // A thread may have opened its stream in between.
        visit_collectors(&(collector_pass){.now = (int64_t)jd_now()}, cut_collector);
    }
    unlock_all(&guard);
}

void jd_collectors_clear(void) {
    signal_guard guard;
    lock_all(&guard);
    int64_t now = (int64_t)jd_now();
    jd_laps_clear(now);
    visit_collectors(&(collector_pass){.now = now}, clear_collector);
    forget_retired();
    unlock_all(&guard);
}

// Other threads may have been in the middle of anything, so their tallies are left where they lie.
void jd_collectors_after_fork(void) {
    for (uint32_t id = 0; id <= highest_id; id++) all.collectors[id] = (collector){0};
    all.retired_count = all.lost = all.unplaced_before = 0;
    highest_id = 0;
    jd_unlock(&all.lock);
    jd_laps_after_fork((int64_t)jd_now());
}

static void read_tally(const tally *sums, collected_thread thread, int64_t now,
                       collected_sums *reading) {
    path_tree *trees = reading->trees_for(reading->context, &thread);
    const lap *worst = reading->worst_lap.to ? &reading->worst_lap : NULL;
    if (trees) jd_tally_read(sums, now, worst, &trees[0], &trees[1]);
}

static void choose_worst_lap(collector_pass *visit) {
    lap running = visit->laps.running;
    running.to = visit->now;
    running.is_frame = false;
    running.number = visit->laps.intervals;
    bool is_worst = jd_laps_are_running() && jd_lap_outranks(&running, &visit->laps.worst);
    if (visit->reading->wants_lap)
        visit->reading->worst_lap = is_worst ? running : visit->laps.worst;
}

static void read_collector(collector *on, collector_pass *visit) {
    choose_worst_lap(visit);
    settle_collector(on, visit);
    if (on->sums) read_tally(on->sums, thread_of(on), time_of(on, visit->now), visit->reading);
    visit->reading->lost_zones += stream_of(on)->lost.zones - on->lost_before;
}

void jd_collectors_read(collected_sums *reading) {
    signal_guard guard;
    lock_all(&guard);
    collector_pass visit = {.now = (int64_t)jd_now(), .reading = reading};
    visit_collectors(&visit, read_collector);
    choose_worst_lap(&visit);
    for (size_t i = 0; i < all.retired_count; i++)
        read_tally(all.retired[i].sums, all.retired[i].thread, visit.now, reading);
    reading->lost_zones += all.lost + jd_process.unplaced_zones - all.unplaced_before;
    reading->has_ever_run = all.has_ever_run;
    reading->out_of_memory = out_of_memory;
    unlock_all(&guard);
}
