// The recorder's side of locks, against a simulation whose marks arrive in any order of threads.
#include "features/locks/ingest.h"
#include "features/locks/locks.h"
#include "support/property.h"
#include "support/written.h"

enum { THREADS = 6, LOCKS = 3, STEPS = 600 };

typedef struct {
    int64_t start, end;
    uint32_t thread, lock;
    wait_outcome outcome;
} episode;

typedef struct {
    ARRAY(lock_mark) marks[THREADS];
    ARRAY(episode) holds, waits;
    int64_t now;
    // 1 + an index into `holds` or `waits`, or 0.
    size_t holding[THREADS][LOCKS], waiting[THREADS];
    bool is_shared[LOCKS];
} simulation;

// A thread's track and a lock's name have the ids 1 + their numbers.
static void mark(simulation *world, uint32_t thread, record_type type, uint32_t lock) {
    ARRAY_PUSH(world->marks[thread],
               (lock_mark){type, 1 + thread, 1 + lock, 64 * (uint64_t)lock, world->now});
}

static bool is_free_for(const simulation *world, uint32_t lock, bool shares) {
    for (uint32_t thread = 0; thread < THREADS; thread++)
        if (world->holding[thread][lock] && !(shares && world->is_shared[lock])) return false;
    return true;
}

static void take_step(simulation *world, dice *luck) {
    world->now += SHORTEST_WAIT_NS + roll_magnitude(luck, 20);
    uint32_t thread = roll(luck, THREADS), lock = roll(luck, LOCKS);
    episode *wait = world->waiting[thread] ? &world->waits.items[world->waiting[thread] - 1] : NULL;
    if (wait) lock = wait->lock;
    bool shares = lock == 0 && !one_in(luck, 3), is_free = is_free_for(world, lock, shares);
    size_t *held = &world->holding[thread][lock];
    if (wait && (is_free || one_in(luck, 4))) {
        wait->end = world->now;
        wait->outcome = is_free ? WAIT_ACQUIRED : WAIT_GAVE_UP;
        world->waiting[thread] = 0;
        if (!is_free) mark(world, thread, RECORD_LOCK_GAVE_UP, lock);
    }
    if (*held) {
        mark(world, thread, RECORD_LOCK_RELEASING, lock);
        world->holds.items[*held - 1].end = world->now;
        *held = 0;
    } else if (is_free) {
        mark(world, thread, shares ? RECORD_LOCK_SHARED : RECORD_LOCK_ACQUIRED, lock);
        world->is_shared[lock] = shares;
        ARRAY_PUSH(world->holds, (episode){world->now, TIME_LIMIT, thread, lock, WAIT_ACQUIRED});
        *held = world->holds.count;
    } else if (!wait) {
        mark(world, thread, RECORD_LOCK_WAITING, lock);
        ARRAY_PUSH(world->waits, (episode){world->now, TIME_LIMIT, thread, lock, WAIT_UNFINISHED});
        world->waiting[thread] = world->waits.count;
    }
}

// Each pass reads every thread at least up to its start, and some of them further.
static trace *record_marks(const simulation *world, dice *luck, int64_t end) {
    written_trace made = start_writing((writer_options){.block_items = 256});
    catalog *all = writer_catalog(made.writer);
    for (int i = 0; i < THREADS; i++) catalog_add_track(all, (catalog_track){.kind = TRACK_THREAD});
    for (int i = 0; i < LOCKS; i++) catalog_add_text(all, &"abc"[i], 1);

    lock_book *book = lock_reader.start(made.writer);
    size_t next[THREADS] = {0};
    for (int64_t time = 0; time < end;) {
        time += roll_magnitude(luck, 24);
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            int64_t reach = time + roll_magnitude(luck, 22);
            for (size_t *at = &next[thread];
                 *at < world->marks[thread].count && world->marks[thread].items[*at].time <= reach;)
                locks_mark(book, thread, &world->marks[thread].items[(*at)++]);
        }
        lock_reader.settle(book, LESSER(time, end));
    }
    lock_reader.finish(book, end);
    return finish_writing(&made, end);
}

// The longest hold within a wait, of one thread or of any.
static int64_t longest_within(const simulation *world, const episode *wait, uint32_t track) {
    int64_t longest = 0;
    for (size_t i = 0; i < world->holds.count; i++) {
        const episode *hold = &world->holds.items[i];
        // A reader that is still there when another joins it was not in the way.
        if (wait->outcome == WAIT_ACQUIRED && hold->end > wait->end) continue;
        if (hold->lock == wait->lock && (!track || hold->thread == track - 1))
            longest =
                GREATER(longest, LESSER(hold->end, wait->end) - GREATER(hold->start, wait->start));
    }
    return longest;
}

static void check_waits(const simulation *world, query *asking, int64_t end) {
    lock_wait_array found = {0};
    find_lock_waits(asking, 0, ALL_TIME, &found);
    assert_int_equal(found.count, world->waits.count);
    for (size_t i = 0; i < found.count; i++) {
        const lock_wait *wait = &found.items[i];
        const episode *known = &world->waits.items[i];
        assert_int_equal(wait->start, known->start);
        assert_int_equal(wait->end, LESSER(known->end, end));
        assert_int_equal(wait->thread, 1 + known->thread);
        assert_int_equal(wait->name, 1 + known->lock);
        assert_int_equal(wait->outcome, known->outcome);
        if (known->outcome == WAIT_UNFINISHED)
            assert_true(wait->holder ? world->holding[wait->holder - 1][known->lock] != 0
                                     : is_free_for(world, known->lock, false));
        else
            assert_int_equal(wait->holder ? longest_within(world, known, wait->holder) : 0,
                             longest_within(world, known, 0));
    }
    ARRAY_FREE(found);
}

static int64_t time_within(const episode *items, size_t count, uint32_t lock, time_range range) {
    int64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        if (items[i].lock == lock)
            sum += GREATER(LESSER(items[i].end, range.to) - GREATER(items[i].start, range.from), 0);
    return sum;
}

static void check_ranking(const simulation *world, query *asking, time_range range) {
    uint32_t threads[THREADS] = {1, 2, 3, 4, 5, 6};
    lock_ranking ranking = rank_locks(asking, &(track_list){threads, THREADS, THREADS}, range, 3);
    lock_summary by_lock[LOCKS] = {0};
    int64_t longest = 0;
    for (size_t i = 0; i < ranking.locks.count; i++) {
        const lock_summary *lock = &ranking.locks.items[i];
        assert_true(!i || lock[-1].waited >= lock->waited);
        by_lock[lock->name - 1] = *lock;
        longest = GREATER(longest, lock->longest_wait);
    }
    for (uint32_t lock = 0; lock < LOCKS; lock++) {
        assert_int_equal(by_lock[lock].waited,
                         time_within(world->waits.items, world->waits.count, lock, range));
        assert_int_equal(by_lock[lock].held,
                         time_within(world->holds.items, world->holds.count, lock, range));
    }
    if (ranking.worst.count && ranking.worst.items->outcome != WAIT_UNFINISHED)
        assert_int_equal(ranking.worst.items->end - ranking.worst.items->start, longest);
    lock_ranking_free(&ranking);
}

static void every_wait_has_the_holder_that_a_full_search_finds(dice *luck) {
    simulation world = {0};
    for (int step = 0; step < STEPS; step++) take_step(&world, luck);
    int64_t end = world.now + SHORTEST_WAIT_NS, from = roll_between(luck, 0, end - 1);
    trace *file = record_marks(&world, luck, end);
    query asking = query_start(file, NULL);
    check_waits(&world, &asking, end);
    check_ranking(&world, &asking, (time_range){0, end});
    check_ranking(&world, &asking, (time_range){from, roll_between(luck, from + 1, end)});
    query_end(&asking);
    trace_close(file);
    for (int thread = 0; thread < THREADS; thread++) ARRAY_FREE(world.marks[thread]);
    ARRAY_FREE(world.holds);
    ARRAY_FREE(world.waits);
}

TEST(a_pause_is_no_wait_and_a_gap_ends_all_holds) {
    written_trace made = start_writing((writer_options){.block_items = 256});
    uint32_t thread =
        catalog_add_track(writer_catalog(made.writer), (catalog_track){.kind = TRACK_THREAD});
    uint32_t name = catalog_add_string(writer_catalog(made.writer), "lock");
    lock_book *book = lock_reader.start(made.writer);
    locks_mark(book, 0, &(lock_mark){RECORD_LOCK_WAITING, thread, name, 8, 1000});
    lock_reader.note_pause(book, 0, (time_range){1050, 9000});
    locks_mark(book, 0, &(lock_mark){RECORD_LOCK_ACQUIRED, thread, name, 8, 9020});
    lock_reader.note_gap(book, 0, 10050);
    lock_reader.finish(book, 50000);

    trace *file = finish_writing(&made, 50000);
    query asking = query_start(file, NULL);
    lock_ranking ranking = rank_locks(&asking, &(track_list){&thread, 1, 1}, ALL_TIME, 1);
    assert_int_equal(ranking.locks.count, 1);
    assert_int_equal(ranking.locks.items->waits, 0);
    assert_int_equal(ranking.locks.items->held, 9000);
    lock_ranking_free(&ranking);
    query_end(&asking);
    trace_close(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PROPERTY(every_wait_has_the_holder_that_a_full_search_finds, 150),
        cmocka_unit_test(a_pause_is_no_wait_and_a_gap_ends_all_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
