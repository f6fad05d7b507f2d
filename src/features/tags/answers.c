// The tags in `judder info` and in the viewer.
#include "answers/columns.h"
#include "features/tags/tags.h"

static void put_tags(const question *asked) {
    static const table_view view = {tag_columns, .never_null = "key", .title = "",
                                    .most_in_text = ROWS_IN_OVERVIEW, .is_never_cut = true};
    tag_list list = list_tags(asked->asking);
    PUT_ARRAY(asked, "tags", &view, list.tags);
    if (list.has_more)
        jd_put_words(asked->out, "\nThere are more tags: see 'judder events --kind tag'.\n");
    tag_list_free(&list);
}

extern const struct record_reader tag_reader;

const feature tag_feature = {
    .events = {&tag_events},
    .records = &tag_reader,
    .describe_trace = put_tags,
    .add_to_info = put_tags,
};
