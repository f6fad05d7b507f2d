// Leaked zones: those whose ends never came, as after a skipped JUDDER_END or a jump that the
// library did not see.
//
// While events come in, a leaked zone looks open, and all that follows nests in it. Only the whole
// trace shows that its end never came. A copy then has it as an unfinished zone of no length, and
// what had nested in it belongs to its parent.
//
// A zone counts as leaked once one around it has ended. With none around it, it is still open when
// its thread ends, as are the zones in which a program exits or crashes. It then counts as leaked
// if one of these holds for its call site:
//
// - Another of its zones has been leaked, or a longjmp that the client saw has left it.
// - It is scoped, and its first or second use was followed by such a use of a site further out on
//   the stack, or by the same call again.
// - It stayed open over two frame marks, which the same call had made before at the same height of
//   the stack with fewer zones open. For a JUDDER_BEGIN, three have to be open.
// - It is open 1,000 times, and the program exited with 0, or did not crash and had never finished
//   a recursion of it.
#ifndef JUDDER_FORMATS_CUT_LEAKS_H
#define JUDDER_FORMATS_CUT_LEAKS_H

#include "store/block.h"
#include "store/events/builtin.h"
#include "store/trace.h"

typedef struct leak_list leak_list;

// Reads all zones of the threads. Returns NULL if none was leaked.
leak_list *leaks_find(trace *file);
// Takes each block of that trace once, and those of one track in order.
void leaks_mend_block(leak_list *leaks, block *content);
void leaks_mend_argument(const leak_list *leaks, trace_argument *argument);
// Replaces what the diagnostics say of those zones. The new texts last as long as the list.
void leaks_restate(leak_list *leaks, diagnostic_array *diagnostics);
void leaks_free(leak_list *leaks);

#endif
