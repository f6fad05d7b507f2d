#include "record/drain.h"

#include "ingest/dictionary.h"
#include "record/namespaces.h"
#include "record/thread_probe.h"

enum { PROBE_INTERVAL_NS = 20000000, PROBE_BUDGET_NS = 2000000 };

struct drain {
    ingest_facts facts;
    timebase *time;
    timebase own_time; // for a process in another time namespace
    thread_id_map thread_ids;
    dictionary_view names;
    ingest *into;
    int64_t probed_at; // on the monotonic clock
    struct {
        ingest_stream *into;
        uint32_t tid;
        uint32_t rounds; // of probing that it has lived through
    } streams[SEGMENT_STREAMS + 1];
    pump reader;
};

// ---- The pump's hooks

// Once either side has found nonsense, both stop.
static bool is_ready(void *context) {
    drain *self = context;
    if (self->reader.is_broken) ingest_break(self->into);
    self->reader.is_broken = ingest_is_broken(self->into);
    uint32_t sites = self->reader.shared->header.site_count;
    self->names.site_count = LESSER(sites, SEGMENT_SITES);
    return true;
}

static void open_stream(void *context, uint32_t id, const stream_facts *facts) {
    drain *self = context;
    stream_facts opened = *facts;
    opened.tid = outer_thread_id(&self->thread_ids, facts->tid);
    self->streams[id].into = ingest_open_stream(self->into, &opened);
    self->streams[id].tid = opened.tid;
    self->streams[id].rounds = 0;
}

static void read_words(void *context, uint32_t id, const uint64_t *words, size_t count,
                       uint64_t base) {
    ingest_read_words(((drain *)context)->streams[id].into, words, count, base);
}

static void describe_stream(void *context, uint32_t id, thread_details details) {
    ingest_describe_thread(((drain *)context)->streams[id].into, details);
}

static void close_stream(void *context, uint32_t id, const stream_ending *ending) {
    ingest_close_stream(((drain *)context)->streams[id].into, ending);
}

// ---- Draining

drain *drain_create(segment *shared, uint32_t pid, bool has_past, trace_writer *writer,
                    timebase *time, system_usage *systems) {
    static const pump_hooks hooks = {is_ready, open_stream, read_words, describe_stream,
                                     close_stream};
    drain *self = jd_alloc(1, sizeof *self);
    self->facts = (ingest_facts){.process = shared->header.process,
                                 .has_past = has_past,
                                 .why_dropped = "while the recorder was stalled for more than 2 s"};
    self->thread_ids = (thread_id_map){
        .catalog = writer_catalog(writer), .pid = pid, .inner_pid = self->facts.process.pid};
    self->facts.process.pid = pid;
    self->facts.process.program[sizeof self->facts.process.program - 1] = 0;
    int64_t lead = process_clock_lead(shared, pid);
    if (lead) {
        timebase_start_ahead(&self->own_time, time, lead);
        time = &self->own_time;
    }
    self->time = time;
    self->names = (dictionary_view){shared->sites, 0, shared->strings, SEGMENT_STRING_BYTES};
    self->into = ingest_create(writer, time, systems, &self->facts, dictionary_of(&self->names));
    jd_pump_start(&self->reader, shared, &hooks, self);
    return self;
}

bool drain_is_broken(const drain *self) { return ingest_is_broken(self->into); }

void drain_heartbeat(drain *self) { jd_beat(self->reader.shared, 0); }

static size_t read_streams(drain *self, uint64_t until) {
    uint64_t before = self->reader.words_read;
    const segment_header *header = &self->reader.shared->header;
    jd_pump_pass(&self->reader, until);
    if (self->reader.is_broken) ingest_break(self->into);
    if (!drain_is_broken(self))
        ingest_note_trouble(self->into, header->trouble, jd_loss_so_far(&header->lost));
    return (size_t)(self->reader.words_read - before);
}

// A thread reports its name and stack when it starts and exits. One that is named by another, or
// is still running when the process ends, never does, so ask the system, ever more rarely.
static void probe_threads(drain *self) {
    int64_t now = jd_monotonic_ns();
    if (now - self->probed_at < PROBE_INTERVAL_NS || drain_is_broken(self)) return;
    self->probed_at = now;
    thread_probe probe = {.pid = self->facts.process.pid, .program = self->facts.process.program};
    for (size_t i = 0; i < self->reader.count && jd_monotonic_ns() - now < PROBE_BUDGET_NS; i++) {
        uint32_t id = self->reader.streams[i].id, rounds = ++self->streams[id].rounds;
        const segment_stream *shared = &self->reader.shared->streams[id - 1];
        if (rounds & (rounds - 1)) continue;
        char name[PROBED_NAME_SIZE] = "";
        if (!shared->name) probe_thread_name(&probe, self->streams[id].tid, name);
        ingest_guess_thread(
            self->streams[id].into, name,
            shared->stack_kib || rounds > 1 ? 0 : probe_stack_kib(&probe, shared->stack_address));
    }
    probe_end(&probe);
}

size_t drain_pass(drain *self) {
    int64_t began = timebase_ns_now(self->time);
    size_t total = read_streams(self, timebase_ticks_now(self->time));
    ingest_settle(self->into, began);
    probe_threads(self);
    return total;
}

void drain_finish(drain *self, bool has_exited) {
    uint64_t now = timebase_ticks_now(self->time);
    read_streams(self, now);
    jd_pump_close_all(&self->reader, has_exited, now);
    jd_pump_stop(&self->reader);
    ingest_finish(self->into, timebase_ns(self->time, now));
    timebase_free(&self->own_time);
    thread_id_map_free(&self->thread_ids);
    free(self);
}
