// What analyses work out once and keep with a trace.
#include "store/trace_private.h"

const void *trace_remember(trace *file, const trace_memo *memo) {
    pthread_mutex_lock(&file->memo_lock);
    size_t at = 0;
    while (at < file->memos.count && file->memos.items[at].memo != memo) at++;
    if (at == file->memos.count) ARRAY_PUSH(file->memos, (kept_memo){memo, memo->make(file)});
    const void *result = file->memos.items[at].result;
    pthread_mutex_unlock(&file->memo_lock);
    return result;
}

void trace_forget_memos(trace *file) {
    for (size_t i = 0; i < file->memos.count; i++)
        file->memos.items[i].memo->release(file->memos.items[i].result);
    ARRAY_FREE(file->memos);
}
