// The words of a stream from before the start of the trace. Of those, only the messages and the
// zones that are still open are kept, and both are put at its start.
#include "ingest/ingest_private.h"

static void keep_if_wanted(ingest_stream *stream, const uint64_t *word, uint64_t base) {
    unsigned type = jd_word_type(*word);
    uint32_t length = jd_word_length(*word);
    if (type == RECORD_GAP && length >= 3) stream->lost = (loss_count){word[2], word[3]};
    if ((type == RECORD_TEXT || type == RECORD_LOG) &&
        !ingest_take_record(stream, type, base + jd_word_ticks(*word), word + 1, length))
        ingest_break(stream->from);
}

size_t ingest_read_prologue(ingest_stream *stream, const uint64_t *words, size_t count,
                            uint64_t base) {
    size_t at = 0;
    while (at < count && timebase_ns(stream->from->time, base + jd_word_ticks(words[at])) == 0) {
        bool is_record = jd_word_kind(words[at]) >= WORD_RECORD;
        size_t size = 1 + (is_record ? jd_word_length(words[at]) : 0);
        if (size > count - at) break;
        if (is_record) keep_if_wanted(stream, &words[at], base);
        at += size;
    }
    stream->from->facts.has_past |= at > 0;
    jd_follow_zones(stream->earlier, words, at, base);
    if (at < count) ingest_end_prologue(stream);
    return at;
}

void ingest_inherit_zones(ingest_stream *stream, const open_zones *open) {
    if (stream->earlier) *stream->earlier = *open;
    stream->from->facts.has_past = true;
}

static void enter_fiber(ingest_stream *stream, const begun_zone *entry) {
    uint64_t words[FIBER_SWITCH_WORDS] = {
        (uint64_t)jd_record_tag(RECORD_FIBER, FIBER_SWITCH_WORDS - 1) << 32, (uint32_t)entry->site,
        entry->ticks};
    ingest_nest_words(stream, words, FIBER_SWITCH_WORDS, 0);
}

void ingest_end_prologue(ingest_stream *stream) {
    ingest *from = stream->from;
    open_zones *open = stream->earlier;
    stream->earlier = NULL;
    for (uint32_t depth = 0; open && depth < open->count && !from->broken; depth++) {
        const begun_zone *zone = &open->zones[depth];
        if (zone->site & FIBER_ENTRY) {
            enter_fiber(stream, zone);
            continue;
        }
        uint64_t begin =
            (zone->site % JUDDER_TAG_BEGIN_ | JUDDER_TAG_BEGIN_) << 32 | jd_word_ticks(zone->ticks);
        ingest_nest_words(stream, &begin, 1, jd_block_base(zone->ticks));
        int64_t earlier = timebase_before_start(from->time, zone->ticks);
        if (earlier && !from->broken && !stream->held.is_waiting)
            writer_event(
                from->writer, &argument_events,
                &(trace_argument){.track = stream->track,
                                  .depth = depth,
                                  .key = catalog_add_string(from->catalog, EARLIER_ARGUMENT),
                                  .type = ARGUMENT_INT,
                                  .integer = earlier});
    }
    if (open && open->deeper)
        catalog_diagnose(
            from->catalog, DIAGNOSTIC_TOO_DEEP, open->deeper,
            "of the zones that were open at the start of the trace, only the outermost "
            "%d of a thread are known",
            OPEN_ZONE_LIMIT);
    free(open);
}
