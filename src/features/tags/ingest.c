// Takes a process's tags: from its records, and from its dictionary those whose records the
// recording lacks. See event/tag_sites.h.
#include "event/tag_sites.h"
#include "features/tags/tags.h"
#include "ingest/records.h"

typedef struct {
    ingest *from;
    uint32_t searched; // the sites below this
    jd_map written;    // its keys are sites
    jd_map at_start;   // from a key's string to its last site before the trace
} tag_reading;

static void write_tag(ingest *from, int64_t time, uint32_t key, const char *value) {
    catalog_process process = *catalog_get_process(from->catalog, ingest_process(from));
    trace_tag row = {time, process.name, process.pid, key, value};
    writer_event(from->writer, &tag_events, &row);
}

static void take_tag(const record *event) {
    tag_reading *self = event->state;
    uint32_t site = event->length > 1 ? (uint32_t)event->payload[1] : 0;
    if (site && jd_map_get(&self->written, site)) return;
    if (site) jd_map_put(&self->written, site, 1);
    uint32_t key = string_in(event, 0);
    if (key) write_tag(event->from, event->time, key, text_before(event));
}

// ---- The dictionary

// Gives the time of the change, 0 if that was before the trace, or -1 if the site is no tag's.
static int64_t read_tag_site(ingest *from, uint32_t id, site_key *site) {
    bool is_tag = from->dictionary.site(from->dictionary.context, id, site) && site->name &&
                  site->look >> 24 & SITE_OF_TAG;
    if (!is_tag) return -1;
    // A recorder's timebase puts all that is earlier at its first reading, just after the start.
    int64_t earliest = timebase_ns(from->time, 0);
    int64_t time = timebase_ns(from->time, jd_ticks_of_tag_site(site));
    return time > earliest ? time : 0;
}

// Over a wire, a site may come ahead of its strings. It is then left for the last search.
static void write_tag_site(tag_reading *self, uint32_t id, const site_key *site, int64_t time) {
    ingest *from = self->from;
    char text[TEXT_LIMIT];
    uint32_t size = 0;
    if (!from->dictionary.string(from->dictionary.context, site->name, text, &size)) return;
    uint32_t key = catalog_add_text(from->catalog, text, size);
    size = 0;
    if (site->unit && !from->dictionary.string(from->dictionary.context, site->unit, text, &size))
        return;
    jd_map_put(&self->written, id, 1);
    write_tag(from, time, key, writer_text(from->writer, text, size));
}

// Of the changes before the trace, only the last of each key counts. If that ends the key, its
// value at the start is not known.
static void search_sites(tag_reading *self, uint32_t first, int64_t until) {
    ingest *from = self->from;
    // A child of a fork that only execs inherits tags, and is to leave no mark.
    if (!from->process || from->broken) return;
    uint32_t end = from->dictionary.site_end(from->dictionary.context);
    site_key site;
    for (uint32_t id = first; id < end; id++)
        if (read_tag_site(from, id, &site) == 0) jd_map_put(&self->at_start, site.name, id);
    for (uint32_t id = first; id < end; id++) {
        int64_t time = read_tag_site(from, id, &site);
        if (time < 0 || time > until || site.look >> 24 & SITE_ENDS_TAG) continue;
        bool is_outdated = time == 0 && jd_map_get(&self->at_start, site.name) != id;
        if (!is_outdated && !jd_map_get(&self->written, id)) write_tag_site(self, id, &site, time);
    }
    self->searched = GREATER(self->searched, end);
}

static void search_new_sites(void *state, ingest *from, int64_t time) {
    tag_reading *self = state;
    self->from = from;
    search_sites(self, self->searched, time);
}

// ---- The reader

static void *start_tags(trace_writer *writer) {
    (void)writer;
    return jd_alloc(1, sizeof(tag_reading));
}

// A site may have been incomplete when a search met it.
static void finish_tags(void *state, int64_t time) {
    tag_reading *self = state;
    search_sites(self, 1, time);
    jd_map_free(&self->written);
    jd_map_free(&self->at_start);
    free(self);
}

const record_reader tag_reader = {
    .types = {[RECORD_TAG] = {take_tag, 1}},
    .start = start_tags,
    .search_dictionary = search_new_sites,
    .finish = finish_tags,
};
