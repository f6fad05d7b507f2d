#include "formats/import/chrome/events.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <judder/judder.h>

// Keep the ids of different families of events apart.
enum { ID_SYNC = 1, ID_ASYNC, ID_OLD_ASYNC, ID_FLOW, ID_BOUND_FLOW };

static const catalog_track *facts_of(draft *into, uint32_t track) {
    return &draft_track_at(into, track)->facts;
}

static bool is_declared_as(draft *into, uint32_t track, track_kind kind) {
    return draft_track_at(into, track)->is_declared && facts_of(into, track)->kind == kind;
}

static bool find(draft *into, const chrome_event *event, const char *key, argument *found) {
    return argument_find(event->arguments, draft_catalog(into), key, found);
}

// Tools that rewrite JSON may spell a whole number as 3.0 or "3".
static int64_t number_in(draft *into, const chrome_event *event, const char *key,
                         int64_t otherwise) {
    argument found;
    if (!find(into, event, key, &found)) return otherwise;
    if (found.type == ARGUMENT_INT) return found.integer;
    double real;
    return argument_to_double(&found, &real) && fabs(real) < 0x1p63 ? llround(real) : otherwise;
}

static draft_event like(const chrome_event *event, draft_event_type type) {
    return (draft_event){.type = type,
                         .track = event->thread,
                         .time = event->time,
                         .name = event->name,
                         .category = event->category,
                         .arguments = event->arguments};
}

static uint64_t full_id(draft *into, const chrome_event *event, uint64_t family, bool is_local) {
    if (is_local) family = hash_both(family, facts_of(into, event->thread)->process);
    return hash_both(hash_both(family, text_hash(event->category)),
                     hash_both(text_hash(event->id_scope), text_hash(event->id)));
}

// ---- Zones

// PyTorch shows a GPU as a process and its streams as threads. The categories are of its versions.
static void notice_gpu(draft *into, const chrome_event *event) {
    static const char *const categories[] = {"kernel", "gpu_memcpy", "gpu_memset", "cuda_sync",
                                             "Kernel", "Memcpy",     "Memset"};
    draft_track *track = draft_track_at(into, event->thread);
    if (track->facts.kind != TRACK_THREAD || track->is_declared) return;
    bool is_gpu = text_is(event->category, "gpu_user_annotation");
    argument stream;
    for (size_t i = 0; i < COUNT_OF(categories) && !is_gpu; i++)
        is_gpu = text_is(event->category, categories[i]) && find(into, event, "stream", &stream);
    if (!is_gpu) return;

    char group[32];
    uint32_t pid = draft_process_at(into, track->facts.process)->pid;
    snprintf(group, sizeof group, "GPU %" PRId64, number_in(into, event, "device", pid));
    track->facts.kind = TRACK_GPU;
    track->facts.group = draft_name(into, text_of(group));
}

static void take_complete(draft *into, const chrome_event *event) {
    // Perfetto's exports have -1 for a zone that had not ended.
    bool is_open = event->duration_state == DURATION_ABSENT || event->duration == -1000;
    if (!is_open && (event->duration_state == DURATION_UNREADABLE || event->duration < 0 ||
                     event->time + event->duration > TIME_RANGE)) {
        draft_repair(into, REPAIR_DURATION);
        return;
    }
    draft_event zone = like(event, is_open || event->is_unfinished ? DRAFT_UNFINISHED : DRAFT_ZONE);
    zone.end = is_open ? NO_END : event->time + event->duration;
    notice_gpu(into, event);
    draft_add(into, &zone);
}

static void take_half(draft *into, const chrome_event *event) {
    draft_event half = like(event, event->phase == 'B' ? DRAFT_BEGIN : DRAFT_END);
    half.id = hash_both(ID_SYNC, event->thread);
    draft_add(into, &half);
}

static void take_async(draft *into, const chrome_event *event) {
    bool is_old = event->phase == 'S' || event->phase == 'F';
    bool begins = event->phase == 'S' || event->phase == 'b';
    draft_event half = like(event, begins ? DRAFT_BEGIN : DRAFT_END);
    half.id = full_id(into, event, is_old ? ID_OLD_ASYNC : ID_ASYNC, !event->is_id_global);
    half.detail = event->is_unfinished;
    if (is_old) half.id = hash_both(half.id, text_hash(event->name));
    if (is_declared_as(into, event->thread, TRACK_ASYNC))
        half.id = hash_both(ID_ASYNC, event->thread);
    else if (begins)
        half.track = draft_async_track(into, facts_of(into, event->thread)->process, event->name,
                                       event->category);
    draft_add(into, &half);
}

// ---- Instants, counters and flows

uint32_t level_of_category(text_view category) {
    if (!text_take(&category, LEVEL_CATEGORY)) return JUDDER_LEVEL_INFO;
    for (uint32_t level = 0; level <= JUDDER_LEVEL_ERROR; level++)
        if (text_is(category, level_name(level))) return level;
    return JUDDER_LEVEL_INFO;
}

static void take_instant(draft *into, const chrome_event *event) {
    if (is_declared_as(into, event->thread, TRACK_FRAMES)) {
        take_complete(into, event);
        return;
    }
    draft_event instant = like(event, event->is_global ? DRAFT_BOOKMARK : DRAFT_MESSAGE);
    if (!event->is_global) instant.detail = level_of_category(event->category);
    // An export has declared every thread, so a message of its own that is on another had none.
    bool needs_no_thread = event->is_global || text_starts(event->category, LEVEL_CATEGORY);
    if (needs_no_thread && !draft_track_at(into, event->thread)->is_declared) instant.track = 0;
    draft_add(into, &instant);
}

// Each series is a track. They get their names at the end, when it is known which are alone.
static void take_counter(draft *into, const chrome_event *event) {
    char name[1024];
    if (event->id.at)
        snprintf(name, sizeof name, "%.*s [%.*s]", (int)LESSER(event->name.size, 800),
                 event->name.at ? event->name.at : "", TEXT_BRIEFLY(event->id));
    bool is_declared = is_declared_as(into, event->thread, TRACK_COUNTER);
    catalog_track series = {.kind = TRACK_COUNTER,
                            .process = facts_of(into, event->thread)->process};
    if (!is_declared) series.group = draft_name(into, event->id.at ? text_of(name) : event->name);

    draft_event sample = like(event, DRAFT_SAMPLE);
    argument value;
    for (jd_reader list = event->arguments; argument_next(&list, &value);) {
        if (!argument_to_double(&value, &sample.value)) {
            draft_repair(into, REPAIR_VALUE);
            continue;
        }
        series.label = value.key;
        if (!is_declared) sample.track = draft_named_track(into, series);
        if (!is_declared && !facts_of(into, sample.track)->system)
            draft_track_at(into, sample.track)->facts.system = draft_name(into, event->category);
        draft_add(into, &sample);
    }
}

static void take_flow(draft *into, const chrome_event *event) {
    draft_event point = like(event, DRAFT_FLOW);
    point.id = full_id(into, event, ID_FLOW, event->is_id_local);
    point.detail = event->phase == 's'         ? FLOW_LEAVES
                   : event->phase == 't'       ? FLOW_ARRIVES | FLOW_LEAVES
                   : event->binds_to_enclosing ? FLOW_ARRIVES | FLOW_ENDS
                                               : FLOW_ARRIVES | FLOW_ENDS | FLOW_AT_NEXT_ZONE;
    draft_add(into, &point);
}

static void take_bound_flow(draft *into, const chrome_event *event) {
    draft_event point = like(event, DRAFT_FLOW);
    point.id = hash_both(ID_BOUND_FLOW, text_hash(event->bind_id));
    point.detail = (event->flows_in ? FLOW_ARRIVES : 0U) | (event->flows_out ? FLOW_LEAVES : 0U);
    if (point.detail) draft_add(into, &point);
}

// ---- Metadata

static uint32_t name_in(draft *into, const chrome_event *event, const char *key) {
    argument found;
    char digits[ID_TEXT_SIZE];
    if (!find(into, event, key, &found) || found.type == ARGUMENT_DOUBLE) return 0;
    if (found.type == ARGUMENT_TEXT) return draft_name(into, text_trimmed(found.text));
    return draft_name(into, id_text(digits, found.integer));
}

static void declare_track(draft *into, const chrome_event *event) {
    argument kind, text;
    if (!find(into, event, "kind", &kind)) return;
    catalog_track facts = {.process = facts_of(into, event->thread)->process,
                           .tid = (uint32_t)number_in(into, event, "tid", 0)};
    const struct {
        const char *key;
        uint32_t *field;
    } texts[] = {{"name", &facts.name},
                 {"group", &facts.group},
                 {"system", &facts.system},
                 {"unit", &facts.unit},
                 {"label", &facts.label}};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (find(into, event, texts[i].key, &text)) *texts[i].field = draft_name(into, text.text);
    if (find(into, event, "parent", &text))
        facts.parent = draft_thread(into, facts.process, text.text);
    if (!find(into, event, "pid", &text)) facts.process = 0;
    else draft_process_at(into, facts.process)->pid = (uint32_t)number_in(into, event, "pid", 0);
    draft_track_at(into, event->thread)->facts = facts;
    draft_declare(into, event->thread, kind.text);
}

static void take_metadata(draft *into, const chrome_event *event) {
    draft_track *thread = draft_track_at(into, event->thread);
    draft_process *process = draft_process_at(into, thread->facts.process);
    if (text_is(event->name, "thread_name")) {
        uint32_t name = name_in(into, event, "name");
        if (name && !thread->is_declared) thread->facts.name = name;
    } else if (text_is(event->name, "thread_sort_index")) {
        if (!thread->is_declared) thread->rank = number_in(into, event, "sort_index", 0);
    } else if (text_is(event->name, "process_name")) {
        uint32_t name = name_in(into, event, "name");
        if (name) process->name = name;
    } else if (text_is(event->name, "process_labels")) {
        process->label = name_in(into, event, "labels");
    } else if (text_is(event->name, "process_sort_index")) {
        process->rank = number_in(into, event, "sort_index", 0);
    } else if (text_is(event->name, TRACK_METADATA)) {
        declare_track(into, event);
    } else if (text_is(event->name, TRACE_METADATA)) {
        draft_declare_span(into, event->time, number_in(into, event, "duration_ns", 0));
        if (number_in(into, event, "is_partial", 0)) draft_declare_partial(into);
    }
}

// ---- Phases

typedef struct {
    void (*take)(draft *into, const chrome_event *event);
    const char *skipped; // what they are, if they are not taken
} phase;

static const phase phases[128] = {
    ['X'] = {take_complete, NULL},  ['B'] = {take_half, NULL},
    ['E'] = {take_half, NULL},      ['b'] = {take_async, NULL},
    ['e'] = {take_async, NULL},     ['S'] = {take_async, NULL},
    ['F'] = {take_async, NULL},     ['i'] = {take_instant, NULL},
    ['I'] = {take_instant, NULL},   ['R'] = {take_instant, NULL},
    ['n'] = {take_instant, NULL},   ['T'] = {take_instant, NULL},
    ['p'] = {take_instant, NULL},   ['C'] = {take_counter, NULL},
    ['s'] = {take_flow, NULL},      ['t'] = {take_flow, NULL},
    ['f'] = {take_flow, NULL},      ['M'] = {take_metadata, NULL},
    ['N'] = {NULL, "objects"},      ['O'] = {NULL, "objects"},
    ['D'] = {NULL, "objects"},      ['P'] = {NULL, "samples"},
    ['V'] = {NULL, "memory dumps"}, ['v'] = {NULL, "memory dumps"},
    ['c'] = {NULL, "clock syncs"},  ['('] = {NULL, "contexts"},
    [')'] = {NULL, "contexts"},     ['='] = {NULL, "links between ids"},
};

static phase phase_of(char letter) {
    return (unsigned char)letter < COUNT_OF(phases) ? phases[(unsigned char)letter] : (phase){0};
}

bool chrome_wants_arguments(char letter) {
    return phase_of(letter).take && phase_of(letter).take != take_flow;
}

void chrome_take_event(draft *into, const chrome_event *event) {
    phase meaning = phase_of(event->phase);
    if (!meaning.take) {
        draft_skip(into, text_of(meaning.skipped ? meaning.skipped : "unknown phases"));
    } else if (!event->has_time && event->phase != 'M') {
        draft_repair(into, REPAIR_TIME);
    } else {
        meaning.take(into, event);
        if (event->bind_id.at && event->has_time) take_bound_flow(into, event);
    }
}

// ---- Finishing

static bool is_series(const draft_track *track) {
    return track->facts.kind == TRACK_COUNTER && !track->facts.name && !track->is_declared;
}

static void name_series(draft *into) {
    jd_map sizes = {0};
    jd_buffer name = {0};
    const catalog *all = draft_catalog(into);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 1; number < draft_track_end(into); number++) {
            if (!is_series(draft_track_at(into, number))) continue;
            catalog_track *facts = &draft_track_at(into, number)->facts;
            uint64_t key = jd_pair(facts->process, facts->group), size = jd_map_get(&sizes, key);
            if (pass == 0) {
                jd_map_put(&sizes, key, size + 1);
            } else if (size == 1 || !facts->group) {
                facts->name = facts->group ? facts->group : facts->label;
                facts->group = 0;
            } else {
                name.count = 0;
                jd_put_format(&name, "%.1000s %.1000s", catalog_string(all, facts->group),
                              catalog_string(all, facts->label));
                facts->name = draft_name(into, text_in(&name));
            }
        }
    }
    ARRAY_FREE(name);
    jd_map_free(&sizes);
}

// uftrace names each thread as if it were a process of its own.
static void adopt_thread_names(draft *into) {
    jd_map names = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t number = 1; number < draft_track_end(into); number++) {
            draft_track *track = draft_track_at(into, number);
            catalog_track *facts = &track->facts;
            if (facts->kind != TRACK_THREAD || track->is_declared || !facts->tid) continue;
            if (pass == 1 && !facts->name) facts->name = (uint32_t)jd_map_get(&names, facts->tid);
            else if (facts->name && facts->tid == draft_process_at(into, facts->process)->pid &&
                     !track->is_used &&
                     strchr(catalog_string(draft_catalog(into), facts->name), '['))
                jd_map_put(&names, facts->tid, facts->name);
        }
    }
    jd_map_free(&names);
}

void chrome_finish(draft *into) {
    name_series(into);
    adopt_thread_names(into);
}
