// The values of Perfetto's enums, which perfetto.proto has as plain numbers.
#ifndef JUDDER_FORMATS_PERFETTO_H
#define JUDDER_FORMATS_PERFETTO_H

enum { PERFETTO_PACKET_TAG = 0x0a }; // field 1 of a Trace, with a length
enum { PERFETTO_STATE_CLEARED = 1, PERFETTO_NEEDS_STATE = 2 };
enum { PERFETTO_BOOT_CLOCK = 6, PERFETTO_FIRST_OWN_CLOCK = 64, PERFETTO_LAST_OWN_CLOCK = 127 };
enum { PERFETTO_BEGIN = 1, PERFETTO_END, PERFETTO_INSTANT, PERFETTO_COUNTER };

// The categories of an export's instants that are no messages, and of the end of a zone that was
// cut.
#define FLOW_CATEGORY "judder.flow"
#define BOOKMARK_CATEGORY "judder.bookmark"
#define UNFINISHED_CATEGORY "judder.unfinished"

#endif
