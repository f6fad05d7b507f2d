// What analyses work out once and keep with a trace.
#include <stdatomic.h>

#include "base/clock.h"
#include "store/trace_private.h"

// Later editions make do with a memo for so many times as long as it took to make.
enum { REUSE = 10 };

struct kept_memo {
    const trace_memo *memo;
    void *result;
    _Atomic size_t users;
    uint32_t edition;
    int64_t expiry; // on the monotonic clock
};

static kept_memo **slot_of(memo_list *list, const trace_memo *memo) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->memo == memo) return &list->items[i];
    return NULL;
}

static void release(kept_memo *kept) {
    if (atomic_fetch_sub(&kept->users, 1) > 1) return;
    kept->memo->release(kept->result);
    free(kept);
}

static kept_memo *make(trace *file, const trace_memo *memo) {
    kept_memo *kept = jd_alloc(1, sizeof *kept);
    int64_t start = jd_monotonic_ns();
    kept->memo = memo;
    kept->result = memo->make(file);
    kept->users = 1;
    kept->edition = file->edition;
    int64_t end = jd_monotonic_ns();
    kept->expiry = end + REUSE * (end - start);
    return kept;
}

static kept_memo *borrow(trace *file, const trace_memo *memo) {
    trace *lender = file->lender;
    mutex_lock(&lender->memo_lock);
    kept_memo **newest = slot_of(&lender->lent_memos, memo), *kept;
    if (newest && (*newest)->edition <= file->edition && jd_monotonic_ns() < (*newest)->expiry) {
        kept = *newest;
    } else {
        kept = make(file, memo);
        if (newest) {
            release(*newest);
            *newest = kept;
        } else {
            ARRAY_PUSH(lender->lent_memos, kept);
        }
    }
    atomic_fetch_add(&kept->users, 1);
    mutex_unlock(&lender->memo_lock);
    return kept;
}

const void *trace_remember(trace *file, const trace_memo *memo) {
    mutex_lock(&file->memo_lock);
    kept_memo **known = slot_of(&file->memos, memo);
    bool may_borrow = file->lender && file->is_growing;
    kept_memo *kept = known ? *known : may_borrow ? borrow(file, memo) : make(file, memo);
    if (!known) ARRAY_PUSH(file->memos, kept);
    mutex_unlock(&file->memo_lock);
    return kept->result;
}

void trace_forget_memos(trace *file) {
    for (size_t i = 0; i < file->memos.count; i++) release(file->memos.items[i]);
    for (size_t i = 0; i < file->lent_memos.count; i++) release(file->lent_memos.items[i]);
    ARRAY_FREE(file->memos);
    ARRAY_FREE(file->lent_memos);
}
