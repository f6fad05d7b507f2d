#include "store/events/derived.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "os/files.h"
#include "store/events/schema.h"
#include "store/trace_private.h"

// Later editions make do with a pass for so many times as long as it took.
enum { REUSE = 10 };

bool has_events_to_derive(const catalog *all) {
    for (size_t i = 0; nth_derivation(i); i++)
        if (catalog_find_schema(all, nth_derivation(i)->from->name)) return true;
    return false;
}

static void derive(query *asking, trace_writer *writer) {
    for (size_t i = 0; nth_derivation(i); i++) nth_derivation(i)->write(asking, writer);
}

void add_derived_events(trace_writer *writer, int file) {
    jd_error error;
    int readable = file_reopen_to_read(file);
    trace *written =
        readable < 0 ? NULL : trace_open_file(readable, "", (trace_options){.lazy = true}, &error);
    if (!written) return;
    query asking = query_start(written, NULL);
    derive(&asking, writer);
    query_end(&asking);
    trace_close(written);
}

// ---- For a trace that lacks them

// Only a writer that has finished has written them all.
static bool has_derived_events(trace *file) {
    const catalog *all = trace_catalog(file);
    for (size_t i = 0; i < all->schemas.count; i++) {
        const event_schema *schema = all->schemas.items[i];
        if (schema->kind.cut == CUT_DERIVES && trace_extent(file, schema->track))
            return trace_get_facts(file).complete;
    }
    return false;
}

// NULL if the query is cancelled.
static trace *derive_in_memory(query *asking) {
    int memory = memory_file();
    if (memory < 0) jd_out_of_memory();
    trace_writer *writer = writer_create(memory, (writer_options){0});
    derive(asking, writer);
    if (writer_close(writer, trace_get_facts(asking->file).duration).error) jd_out_of_memory();
    if (asking->cancelled) {
        file_close(memory);
        return NULL;
    }
    jd_error error;
    trace *made =
        trace_open_file(memory, asking->file->path, (trace_options){.lazy = true}, &error);
    if (!made) jd_out_of_memory();
    made->edition = asking->file->edition;
    return made;
}

// The lender keeps the newest that any edition has made.
static trace *borrow(query *asking, trace *lender) {
    mutex_lock(&lender->derived_lock);
    int64_t start = jd_monotonic_ns();
    trace *found = lender->derived;
    if (!found || found->edition > asking->file->edition || start >= lender->derived_expiry) {
        found = derive_in_memory(asking);
        if (found && lender->derived) trace_close(lender->derived);
        if (found) lender->derived = found;
        int64_t end = jd_monotonic_ns();
        lender->derived_expiry = found ? end + REUSE * (end - start) : 0;
    }
    if (found) atomic_fetch_add(&found->users, 1);
    mutex_unlock(&lender->derived_lock);
    return found;
}

static trace *second_trace(query *asking) {
    trace *file = asking->file;
    mutex_lock(&file->derived_lock);
    if (!file->derived)
        file->derived = file->lender && file->is_growing ? borrow(asking, file->lender)
                                                         : derive_in_memory(asking);
    trace *found = file->derived;
    mutex_unlock(&file->derived_lock);
    return found;
}

static bool is_asker_cancelled(void *asking) { return query_is_cancelled(asking); }

query *query_for_events(query *asking, const event_kind *kind) {
    if (kind->cut != CUT_DERIVES || !has_events_to_derive(trace_catalog(asking->file)))
        return asking;
    if (!asking->ignore_derived && has_derived_events(asking->file)) return asking;
    if (!asking->of_derived) {
        trace *second = second_trace(asking);
        if (!second) return asking; // which is cancelled, and so finds nothing
        asking->of_derived = jd_alloc(1, sizeof *asking->of_derived);
        *asking->of_derived = query_start(second, NULL);
        asking->of_derived->is_of_derived = true;
    }
    asking->of_derived->asker = (cancellation){is_asker_cancelled, asking};
    return asking->of_derived;
}
