#include <inttypes.h>

#include "server/json.h"
#include "server/panel_replies.h"

void reply_log(query *asking, log_filter filter, jd_buffer *out) {
    log_page page = search_log(asking, filter, LOG_PAGE_LIMIT);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"messages\": [");
    size_t listed = 0;
    for (; listed < page.messages.count && out->count < REPLY_BYTES_LIMIT; listed++) {
        const log_message *message = &page.messages.items[listed];
        jd_print(&json, "%s\n{\"time_ns\": %" PRId64 ", \"track_id\": %u", listed ? "," : "",
                 message->time, message->thread);
        json_text_field(&json, "level", level_name(message->level));
        json_text_field(&json, "text", message->text);
        jd_print(&json, "}");
    }
    bool has_more = page.has_more || listed < page.messages.count;
    jd_print(&json, "], \"more\": %s}\n", has_more ? "true" : "false");
    jd_printer_free(&json);
    log_page_free(&page);
}
