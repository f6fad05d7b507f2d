// The kinds of diagnostic. Code can raise only those that are listed here, and the manual's page
// about them is made from their table.
#ifndef JUDDER_STORE_DIAGNOSTICS_H
#define JUDDER_STORE_DIAGNOSTICS_H

// Files hold the names and not these numbers, so a new kind may go anywhere.
typedef enum {
    // Mistakes of instrumentation
    DIAGNOSTIC_MISSING_END,
    DIAGNOSTIC_SURPLUS_END,
    DIAGNOSTIC_UNFINISHED,
    DIAGNOSTIC_STRAY_ARGUMENT,
    DIAGNOSTIC_UNKNOWN_SYSTEM,
    DIAGNOSTIC_DEADLOCK,
    DIAGNOSTIC_DOUBLE_FREE,
    DIAGNOSTIC_MISSING_FREE,
    DIAGNOSTIC_MISSING_IMAGE,

    // Losses while recording
    DIAGNOSTIC_LOST_ZONES,
    DIAGNOSTIC_LOST_EVENTS,
    DIAGNOSTIC_PROCESS_NOT_RECORDED,
    DIAGNOSTIC_CORRUPT_SEGMENT,
    DIAGNOSTIC_CUT_SHORT,
    DIAGNOSTIC_DAMAGED,
    DIAGNOSTIC_CONNECTION_REFUSED,
    DIAGNOSTIC_STARTED_EARLIER,

    // Limits
    DIAGNOSTIC_TOO_DEEP,
    DIAGNOSTIC_TOO_MANY_THREADS,
    DIAGNOSTIC_TOO_MANY_SPANS,
    DIAGNOSTIC_TOO_MANY_LANES,
    DIAGNOSTIC_TOO_MANY_NAMES,
    DIAGNOSTIC_TOO_MANY_COLORS,
    DIAGNOSTIC_TOO_MANY_SYSTEMS,
    DIAGNOSTIC_TOO_MANY_LOCKS,
    DIAGNOSTIC_TOO_MANY_LEVELS,
    DIAGNOSTIC_TOO_MANY_GPUS,
    DIAGNOSTIC_DICTIONARY_FULL,
    DIAGNOSTIC_RING_DICTIONARY_FULL,
    DIAGNOSTIC_CATALOG_FULL,
    DIAGNOSTIC_TEXT_CUT,

    // GPU results
    DIAGNOSTIC_GPU_UNTIMED,
    DIAGNOSTIC_GPU_BAD_CLOCK,
    DIAGNOSTIC_GPU_BAD_TIME,
    DIAGNOSTIC_GPU_UNCALIBRATED,
    DIAGNOSTIC_GPU_NOT_A_QUEUE,

    // Native stacks
    DIAGNOSTIC_SAMPLING_REFUSED,
    DIAGNOSTIC_NO_FRAME_POINTERS,
    DIAGNOSTIC_LOST_SAMPLES,
    DIAGNOSTIC_MISSING_SYMBOLS,

    // What an import mends or leaves out
    DIAGNOSTIC_OVERLAP,
    DIAGNOSTIC_UNMATCHED_FLOW,
    DIAGNOSTIC_RAW_BACKSLASH,
    DIAGNOSTIC_RAW_QUOTE,
    DIAGNOSTIC_NOT_UTF8,
    DIAGNOSTIC_BAD_TIME,
    DIAGNOSTIC_BAD_DURATION,
    DIAGNOSTIC_BAD_VALUE,
    DIAGNOSTIC_BAD_LINE,
    DIAGNOSTIC_WRONG_TRACK,
    DIAGNOSTIC_LOST_STATE,
    DIAGNOSTIC_UNKNOWN_CLOCK,
    DIAGNOSTIC_SKIPPED_EVENTS,

    DIAGNOSTIC_KINDS
} diagnostic_kind;

// What a trace with the diagnostic lacks, for those who compare it with another.
typedef enum {
    LOSES_NOTHING,
    LOSES_SAMPLES, // which are no part of the zones of threads
    LOSES_EVENTS,
} diagnostic_loss;

typedef struct {
    const char *name;    // a promise to users
    const char *meaning; // whole sentences, in Markdown
    diagnostic_loss loss;
} diagnostic_definition;

extern const diagnostic_definition diagnostic_kinds[DIAGNOSTIC_KINDS];

// By a name from a file, which a later release may have written.
diagnostic_loss loss_of_diagnostic(const char *name);

#endif
