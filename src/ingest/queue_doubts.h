// What is in doubt about the results of GPU queues: by how much their times may be off, and the
// gaps in which results are missing. Verdicts read both.
//
// A gap runs from the end of the queue's last result to the start of the first batch that was
// submitted after the loss was reported. It reaches at most a second to either side of the report.
#ifndef JUDDER_INGEST_QUEUE_DOUBTS_H
#define JUDDER_INGEST_QUEUE_DOUBTS_H

#include "store/writer.h"

typedef struct {
    int64_t told_error;  // by the program, most recently
    int64_t least_error; // the most by which a result was impossible

    uint32_t gaps;    // the track; 0 until the queue has had both a result and a loss
    bool has_batches; // otherwise its zones stand for them
    int64_t last_end; // of its results and gaps
    bool is_in_gap;   // whose begin has been written, if there is a track
    int64_t gap_start;
    int64_t last_loss;
} queue_doubt;

// Zeroed, it is empty.
typedef struct {
    ARRAY(queue_doubt) queues;
    jd_map places; // from a queue's key to 1 + an index
} queue_doubts;

// Valid until the next call.
queue_doubt *find_queue_doubt(queue_doubts *all, uint64_t key);
// Ends the gaps that are open at `time`, and frees what the state holds.
void queue_doubts_finish(queue_doubts *all, trace_writer *writer, int64_t time);

// ---- Error bounds. Each is a sample on `track`, and holds until the next.

void tell_error(queue_doubt *doubt, trace_writer *writer, uint32_t track, trace_sample told);
// A result was off by so much. Others may be too without showing it, so that holds from then on.
void prove_error(queue_doubt *doubt, trace_writer *writer, uint32_t track, trace_sample miss);

// ---- Gaps
//
// A loss is reported when the work is issued or when it is read back. Either way the work ran after
// the results so far, and before the first batch that was submitted after the report.

void note_loss(queue_doubt *doubt, trace_writer *writer, int64_t time);
// `submitted` is a batch's submission, or a zone's start.
void note_result(queue_doubt *doubt, trace_writer *writer, int64_t submitted, time_range ran);
void give_gap_track(queue_doubt *doubt, trace_writer *writer, uint32_t track);

#endif
