// A feed: the editions of a trace that may still be growing.
//
// An edition is an ordinary trace, as of one checkpoint, and never changes. So a query runs on the
// one that it began with, however long it takes, and holds up nothing. Making the next edition
// reads only what has been appended, and no memory grows with the length of the recording but the
// catalog.
#ifndef JUDDER_STORE_FEED_H
#define JUDDER_STORE_FEED_H

#include "store/trace.h"

typedef struct trace_feed trace_feed;

// Follows a file that a recorder is writing, or is about to. NULL if there is no such recorder.
trace_feed *feed_follow(const char *path);
// A feed whose only edition is this trace, which it takes over.
trace_feed *feed_of(trace *file);

// Any thread may call these three.
// Whether feed_advance() may have something to do. It costs two system calls.
bool feed_has_news(trace_feed *feed);
// Makes a new edition if there is a new checkpoint, and the last one once the recorder has gone.
void feed_advance(trace_feed *feed);
// The newest edition, for the caller to close.
trace *feed_take(trace_feed *feed);

// Frees the feed, and leaves its newest edition to the caller.
trace *feed_end(trace_feed *feed);

#endif
