#include <inttypes.h>

#include "analysis/short_zones.h"
#include "server/json.h"
#include "server/replies.h"

void reply_highlight(query *asking, const track_list *tracks, const site_set *sites,
                     time_range window, uint32_t width, jd_buffer *out) {
    const catalog *all = trace_catalog(asking->file);
    stretch_array found = {0};
    bool is_whole = find_short_zones(asking, tracks, sites, tile_grid_for(window, width),
                                     HIGHLIGHT_LIMIT, &found);
    jd_printer json = json_printer(out);
    jd_print(&json, "{\"runs\": [");
    size_t listed = 0;
    for (; listed < found.count && out->count < TILE_BYTES_LIMIT; listed++) {
        const zone_stretch *stretch = &found.items[listed];
        const catalog_site *site = catalog_get_site(all, stretch->site);
        jd_print(&json,
                 "%s\n{\"track_id\": %u, \"depth\": %u, \"from_ns\": %" PRId64
                 ", \"to_ns\": %" PRId64 ", \"max_ns\": %" PRId64 ", \"color\": %u",
                 listed ? "," : "", stretch->track, stretch->depth, stretch->start, stretch->end,
                 stretch->longest, site->color);
        json_text_field(&json, "name", catalog_site_name(all, stretch->site));
        json_text_field(&json, "system", catalog_string(all, site->system));
        jd_print(&json, "}");
    }
    jd_print(&json, "], \"more\": %s}\n", is_whole && listed == found.count ? "false" : "true");
    jd_printer_free(&json);
    ARRAY_FREE(found);
}
