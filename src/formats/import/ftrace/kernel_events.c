#include "formats/import/ftrace/kernel_events.h"

#include <inttypes.h>
#include <stdio.h>

#include <judder/judder.h>

#include "os/text.h"

// Keep the keys of tracks, and the ids of zones, apart.
enum { KEY_TASK = 0x6b00, KEY_CPU, KEY_CPU_CLOCK, KEY_GPU_CLOCK, KEY_NAMED_CLOCK, ID_ASYNC };

// The kernel knows a thread by its id alone, and its process may only come out later.
typedef struct {
    uint32_t track, pid;
    bool is_pid_certain; // a mark may speak for another process
} task;

struct kernel {
    draft *into;
    ARRAY(task) tasks;
    jd_map task_places; // by tid
    bool has_marks, has_switches;

    // A GPU has a chain of clocks at one rate, so only the likeliest of them is kept.
    uint32_t gpu_clock;
    size_t gpu_clock_rank; // the least is the likeliest
    bool has_gpu_frequency;
};

kernel *kernel_start(draft *into) {
    kernel *self = jd_alloc(1, sizeof *self);
    self->into = into;
    return self;
}

// ---- Threads

static task *task_of(kernel *self, uint32_t tid) {
    uint64_t place = jd_map_get(&self->task_places, tid);
    if (place) return &self->tasks.items[place - 1];
    task added = {.track = draft_find_track(self->into, hash_both(KEY_TASK, tid), NULL)};
    draft_track_at(self->into, added.track)->facts.tid = tid;
    ARRAY_PUSH(self->tasks, added);
    jd_map_put(&self->task_places, tid, self->tasks.count);
    return &ARRAY_LAST(self->tasks);
}

void kernel_describe_thread(kernel *self, kernel_task described, uint32_t pid) {
    if (!described.tid) return;
    task *known = task_of(self, described.tid);
    if (pid) *known = (task){known->track, pid, true};
    // <...> and <1234> are the names of threads that the kernel has forgotten.
    if (described.name.size && described.name.at[0] != '<')
        draft_track_at(self->into, known->track)->facts.name =
            draft_name(self->into, described.name);
}

static void join_process(kernel *self, const task *each) {
    draft *into = self->into;
    catalog_track own = draft_track_at(into, each->track)->facts;
    uint32_t pid = each->pid ? each->pid : own.tid, process = draft_process_with_id(into, pid);
    uint32_t thread = draft_thread_with_ids(into, pid, own.tid);
    draft_track_at(into, each->track)->same_as = thread;
    if (!draft_track_at(into, thread)->facts.name)
        draft_track_at(into, thread)->facts.name = own.name;
    draft_process *facts = draft_process_at(into, process);
    if (facts->pid == own.tid && !facts->name) facts->name = own.name;
    // Hundreds of threads run on any machine. They are shown only if there is nothing else.
    if (self->has_switches && !self->has_marks) draft_track_at(into, each->track)->is_used = true;
}

void kernel_finish(kernel *self) {
    for (uint32_t track = 1; track < draft_track_end(self->into); track++) {
        const draft_track *each = draft_track_at(self->into, track);
        self->has_marks |= each->is_used && each->facts.kind == TRACK_THREAD;
    }
    for (size_t i = 0; i < self->tasks.count; i++) join_process(self, &self->tasks.items[i]);
    if (self->has_gpu_frequency) draft_track_at(self->into, self->gpu_clock)->is_dropped = true;
    ARRAY_FREE(self->tasks);
    jd_map_free(&self->task_places);
    free(self);
}

// ---- Marks

// OpenHarmony ends a mark with a level and tags, such as "|M62", and then perhaps with more.
static text_view before_level(text_view rest) {
    if (!text_starts(rest, "H:")) return rest;
    for (size_t at = 0; at + 2 < rest.size; at++) {
        if (rest.at[at] != '|' || !strchr("DICM", rest.at[at + 1])) continue;
        size_t end = at + 2;
        while (end < rest.size && is_digit(rest.at[end])) end++;
        if (end > at + 2 && (end == rest.size || rest.at[end] == '|'))
            return text_trimmed((text_view){rest.at, at});
    }
    return rest;
}

// Of "name|number", "name|number|category" or OpenHarmony's "name number". Leaves the name.
static text_view take_number(text_view *rest) {
    double unused;
    text_view name = *rest;
    for (int tries = 0; tries < 3; tries++) {
        if (tries == 2) name = *rest;
        const char *mark = find_last_byte(name.at, name.size, tries < 2 ? '|' : ' ');
        if (!mark) continue;
        text_view number = text_trimmed(text_between(mark + 1, name.at + name.size));
        name = text_between(name.at, mark);
        if (!text_to_double(number, &unused)) continue;
        *rest = text_trimmed(name);
        return number;
    }
    return (text_view){0};
}

static void take_counter(kernel *self, draft_event sample, uint32_t process) {
    if (!text_to_double(take_number(&sample.name), &sample.value)) {
        draft_repair(self->into, REPAIR_VALUE);
        return;
    }
    catalog_track counter = {
        .kind = TRACK_COUNTER, .process = process, .name = draft_name(self->into, sample.name)};
    sample.type = DRAFT_SAMPLE;
    sample.track = draft_named_track(self->into, counter);
    draft_add(self->into, &sample);
}

// S and F have a name and a cookie. G has a track before those, and H a track and a cookie.
static void take_async(kernel *self, char kind, draft_event half, uint32_t process) {
    text_view track = kind == 'G' || kind == 'H' ? text_split(&half.name, "|") : (text_view){0};
    text_view cookie = take_number(&half.name);
    if (kind == 'H' && !cookie.size) cookie = half.name;
    if (!track.at) track = half.name;
    half.id =
        hash_both(hash_both(ID_ASYNC, process), hash_both(text_hash(track), text_hash(cookie)));
    half.type = kind == 'S' || kind == 'G' ? DRAFT_BEGIN : DRAFT_END;
    if (half.type == DRAFT_END) half.name = (text_view){0};
    else half.track = draft_async_track(self->into, process, track, text_of("Async"));
    draft_add(self->into, &half);
}

void kernel_take_mark(kernel *self, kernel_moment at, text_view mark) {
    mark = text_trimmed(mark);
    if (!mark.size || text_starts(mark, "trace_event_clock_sync:")) return;
    task *writer = task_of(self, at.tid);
    self->has_marks = true;
    char kind = *(mark.size == 1 || mark.at[1] == '|' ? mark.at : "?");
    text_view rest = text_after(mark, LESSER(mark.size, 2));
    int64_t pid = 0;
    text_to_integer(text_trimmed(text_split(&rest, "|")), &pid);
    if (kind == 'B' && !writer->is_pid_certain) writer->pid = (uint32_t)pid;

    draft_event event = {.type = DRAFT_MESSAGE,
                         .track = writer->track,
                         .time = at.time,
                         .id = hash_both(KEY_TASK, at.tid),
                         .name = before_level(rest)};
    switch (kind) {
    case 'C': take_counter(self, event, draft_process_with_id(self->into, (uint32_t)pid)); return;
    case 'S':
    case 'F':
    case 'G':
    case 'H':
        take_async(self, kind, event, draft_process_with_id(self->into, (uint32_t)pid));
        return;
    case 'B': event.type = DRAFT_BEGIN; break;
    case 'E':
        event.type = DRAFT_END;
        event.name = (text_view){0};
        break;
    case 'N': text_split(&event.name, "|"); break;
    case 'I': break;
    default: event.name = mark; break;
    }
    if (event.type == DRAFT_MESSAGE) event.detail = JUDDER_LEVEL_INFO;
    draft_add(self->into, &event);
}

// ---- Processors

static uint32_t device_track(kernel *self, uint64_t key, const char *sort, uint32_t number) {
    bool is_new;
    uint32_t track = draft_find_track(self->into, hash_both(key, number), &is_new);
    if (!is_new) return track;
    char name[32];
    snprintf(name, sizeof name, "%s %" PRIu32, sort, number);
    *draft_track_at(self->into, track) =
        (draft_track){.facts = {.kind = TRACK_CPU, .name = draft_name(self->into, text_of(name))},
                      .rank = number};
    return track;
}

static void enter_state(kernel *self, int64_t time, kernel_task who, thread_state state) {
    if (!who.tid) return;
    kernel_describe_thread(self, who, 0);
    draft_add(self->into, &(draft_event){.type = DRAFT_STATE,
                                         .track = task_of(self, who.tid)->track,
                                         .detail = state,
                                         .time = time});
}

void kernel_take_switch(kernel *self, kernel_moment at, kernel_task previous, thread_state left_as,
                        kernel_task next) {
    draft_event turn = {.type = DRAFT_END,
                        .track = device_track(self, KEY_CPU, "CPU", at.cpu),
                        .time = at.time,
                        .id = hash_both(KEY_CPU, at.cpu)};
    self->has_switches = true;
    draft_add(self->into, &turn);
    turn.type = DRAFT_BEGIN;
    turn.name = next.name;
    if (next.tid) draft_add(self->into, &turn);
    enter_state(self, at.time, previous, left_as);
    enter_state(self, at.time, next, STATE_RUNNING);
}

static void add_reading(kernel *self, int64_t time, uint32_t clock, bool is_gpu, double hertz) {
    draft_add(self->into, &(draft_event){.type = DRAFT_FREQUENCY,
                                         .track = clock,
                                         .detail = is_gpu,
                                         .time = time,
                                         .value = hertz});
}

void kernel_take_frequency(kernel *self, int64_t time, bool is_gpu, uint32_t number, double khz) {
    uint32_t clock = is_gpu ? device_track(self, KEY_GPU_CLOCK, "GPU", number)
                            : device_track(self, KEY_CPU_CLOCK, "CPU", number);
    self->has_gpu_frequency |= is_gpu;
    add_reading(self, time, clock, is_gpu, khz * 1e3);
}

// Returns SIZE_MAX if the name is not that of a GPU's core clock.
static size_t rank_clock(text_view name) {
    static const char *const likeliest_first[] = {"gfx3d_clk_src", "gfx3d", "g3d",  "mali",
                                                  "gpu_core",      "gpu",   "kgsl", "mfg"};
    static const char *const other_parts[] = {"pll", "ahb", "axi", "bimc", "bus",
                                              "mem", "bw",  "gmu", "hub",  "noc",
                                              "apb", "cfg", "cxo", "iref", "timer"};
    char lower[64];
    name.size = LESSER(name.size, sizeof lower);
    for (size_t i = 0; i < name.size; i++)
        lower[i] = (char)(name.at[i] >= 'A' && name.at[i] <= 'Z' ? name.at[i] | 0x20 : name.at[i]);
    name.at = lower;
    for (size_t i = 0; i < COUNT_OF(other_parts); i++)
        if (text_find(name, other_parts[i])) return SIZE_MAX;
    for (size_t i = 0; i < COUNT_OF(likeliest_first); i++)
        if (text_find(name, likeliest_first[i])) return i;
    return SIZE_MAX;
}

bool kernel_take_clock_rate(kernel *self, int64_t time, text_view name, double hertz) {
    size_t rank = rank_clock(name);
    if (rank == SIZE_MAX) return false;
    uint32_t clock =
        draft_find_track(self->into, hash_both(KEY_NAMED_CLOCK, text_hash(name)), NULL);
    if (!self->gpu_clock || rank < self->gpu_clock_rank) {
        draft_track_at(self->into, self->gpu_clock)->is_dropped = true;
        draft_track_at(self->into, clock)->facts.name = draft_name(self->into, text_of("GPU 0"));
        self->gpu_clock = clock;
        self->gpu_clock_rank = rank;
    }
    if (clock == self->gpu_clock) add_reading(self, time, clock, true, hertz);
    return clock == self->gpu_clock;
}
