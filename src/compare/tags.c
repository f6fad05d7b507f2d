#include "compare/tags.h"

#include "compare/runs.h"
#include "features/tags/tags.h"

enum { SAME_TAGS_FOR_PEOPLE = 10, VALUES_FOR_PEOPLE = 3 };

// ---- Gathering

static bool has_value(const tag_values *one, uint32_t value) {
    for (size_t i = 0; i < one->values.count; i++)
        if (one->values.items[i] == value) return true;
    return false;
}

static tag_values *values_of(build_tags *all, side which, const char *name) {
    uint32_t key = catalog_add_string(&all->strings, name);
    size_t place = jd_map_get(&all->places, key);
    if (!place) {
        ARRAY_PUSH(all->tags, (compared_tag){.key = key});
        place = all->tags.count;
        jd_map_put(&all->places, key, place);
    }
    return &all->tags.items[place - 1].sides[which];
}

void add_run_tags(build_tags *all, side which, query *asking) {
    tag_list list = list_tags(asking);
    size_t count = ++all->runs[which];
    for (size_t i = 0; i < list.tags.count; i++) {
        const trace_tag *tag = &list.tags.items[i];
        tag_values *one =
            values_of(all, which, catalog_string(trace_catalog(asking->file), tag->key));
        uint32_t value = catalog_add_string(&all->strings, tag->value);
        if (!has_value(one, value)) ARRAY_PUSH(one->values, value);
        if (one->last_run != count) one->runs++;
        one->last_run = count;
    }
    tag_list_free(&list);
}

void build_tags_free(build_tags *all) {
    for (size_t i = 0; i < all->tags.count; i++)
        for (side which = BASE; which < SIDES; which++)
            ARRAY_FREE(all->tags.items[i].sides[which].values);
    ARRAY_FREE(all->tags);
    jd_map_free(&all->places);
    catalog_free(&all->strings);
}

// ---- Comparing

static bool some_run_lacks(const build_tags *all, const compared_tag *tag, side which) {
    return tag->sides[which].runs < all->runs[which];
}

static bool differs(const build_tags *all, const compared_tag *tag) {
    const tag_values *base = &tag->sides[BASE], *head = &tag->sides[HEAD];
    if (base->values.count != head->values.count ||
        some_run_lacks(all, tag, BASE) != some_run_lacks(all, tag, HEAD))
        return true;
    for (size_t i = 0; i < base->values.count; i++)
        if (!has_value(head, base->values.items[i])) return true;
    return false;
}

typedef struct {
    const build_tags *all;
    ARRAY(const compared_tag *) rows;
    size_t differing; // the first of those
    jd_buffer text;
} tag_table;

static tag_table sort_tags(const build_tags *all) {
    tag_table sorted = {.all = all};
    const compared_tag *tags = all->tags.items;
    for (size_t i = 0; i < all->tags.count; i++)
        if (differs(all, &tags[i])) ARRAY_PUSH(sorted.rows, &tags[i]);
    sorted.differing = sorted.rows.count;
    for (size_t i = 0; i < all->tags.count; i++)
        if (!differs(all, &tags[i])) ARRAY_PUSH(sorted.rows, &tags[i]);
    return sorted;
}

// ---- Printing

// Null stands for the runs that lack the tag.
static void put_values(jd_sink *out, const build_tags *all, const compared_tag *tag, side which) {
    const tag_values *one = &tag->sides[which];
    jd_begin_list(out, side_names[which]);
    for (size_t i = 0; i < one->values.count; i++)
        jd_put_value(out, NULL, jd_text_cell(catalog_string(&all->strings, one->values.items[i])));
    if (some_run_lacks(all, tag, which)) jd_put_value(out, NULL, optional_text_cell(NULL));
    jd_end(out);
}

static void put_tag_list(jd_sink *out, const tag_table *from) {
    jd_begin_list(out, "tags");
    for (size_t i = 0; i < from->rows.count; i++) {
        const compared_tag *tag = from->rows.items[i];
        jd_begin_object(out, NULL);
        jd_put_value(out, "key", jd_text_cell(catalog_string(&from->all->strings, tag->key)));
        jd_put_value(out, "differs", jd_number_cell(CELL_BOOLEAN, i < from->differing));
        for (side which = BASE; which < SIDES; which++) put_values(out, from->all, tag, which);
        jd_end(out);
    }
    jd_end(out);
}

static const char *join_values(tag_table *from, const compared_tag *tag, side which) {
    const tag_values *one = &tag->sides[which];
    size_t shown = LESSER(one->values.count, VALUES_FOR_PEOPLE);
    from->text.count = 0;
    for (size_t i = 0; i < shown; i++)
        jd_put_format(&from->text, "%s%s", i ? ", " : "",
                      catalog_string(&from->all->strings, one->values.items[i]));
    if (shown < one->values.count)
        jd_put_format(&from->text, " and %zu more", one->values.count - shown);
    if (some_run_lacks(from->all, tag, which))
        jd_put_format(&from->text, "%s(not set)", shown ? ", " : "");
    return from->text.count ? (const char *)from->text.items : "";
}

static table_cell tag_cell(void *context, size_t row, size_t column) {
    tag_table *from = context;
    const compared_tag *tag = from->rows.items[row];
    if (!column) return jd_text_cell(catalog_string(&from->all->strings, tag->key));
    side which = column == 1 ? BASE : HEAD;
    if (which == HEAD && row >= from->differing) return jd_text_cell("(the same)");
    return jd_text_cell(join_values(from, tag, which));
}

static void print_tag_table(const document *to, tag_table *from) {
    static const table_column columns[] = {{NULL, "tag"}, {NULL, "base"}, {NULL, "head"}};
    size_t shown = LESSER(from->rows.count, from->differing + SAME_TAGS_FOR_PEOPLE);
    if (!shown) return;
    print_table(to, NULL, &(table){columns, COUNT_OF(columns), shown, tag_cell, from});
    if (shown < from->rows.count)
        jd_print(to->out, "\nFurther tags that are the same: %zu.\n", from->rows.count - shown);
    jd_print(to->out, "\n");
}

void print_tags(const document *to, const build_tags *all) {
    tag_table sorted = sort_tags(all);
    if (to->format == AS_JSON) put_tag_list(to->sink, &sorted);
    else print_tag_table(to, &sorted);
    ARRAY_FREE(sorted.rows);
    ARRAY_FREE(sorted.text);
}
