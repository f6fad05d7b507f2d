// Makes arguments of debug annotations. What is nested gets keys such as "a.b[2]".
#include <inttypes.h>
#include <stdio.h>

#include "formats/import/perfetto/reader.h"

typedef struct {
    perfetto_reader *reader;
    const sequence *from;
    argument_maker *maker;
    int depth;
} annotating;

static void add(annotating *self, argument value) {
    draft_argument(self->reader->into, &self->maker->list, text_in(&self->maker->key), value);
}

static void add_text(annotating *self, text_view text) {
    add(self, (argument){.type = ARGUMENT_TEXT, .text = text});
}

static void add_json(annotating *self, text_view input) {
    jd_buffer *copy = &self->reader->json;
    ARRAY_RESERVE(*copy, 2 * (input.size + BYTES_PADDING));
    char *text = memset(copy->items, 0, input.size + BYTES_PADDING);
    if (input.size) memcpy(text, input.at, input.size);
    text[input.size] = ' '; // or a number would seem to be cut
    json_scanner in = {
        .at = text, .end = text + input.size + 1, .room = text + input.size + BYTES_PADDING};
    json_scanner trial = in;
    json_value(&trial);
    if (trial.fault) add_text(self, input);
    else make_arguments(self->maker, &in);
}

static void *enter(annotating *self, const ProtobufCMessageDescriptor *type,
                   ProtobufCBinaryData bytes) {
    perfetto_reader *reader = self->reader;
    if (self->depth >= IMPORT_NESTING_LIMIT)
        draft_refuse(reader->into, "nests values more than %d deep at byte %" PRIu64,
                     IMPORT_NESTING_LIMIT, bytes_offset(reader->input));
    return draft_is_refused(reader->into) ? NULL : unpack_message(reader, type, bytes);
}

// Returns what extend_key() does.
static size_t key_of_element(annotating *self, size_t index) {
    size_t before = self->maker->key.count;
    if (before < ARGUMENT_KEY_LIMIT) jd_put_format(&self->maker->key, "[%zu]", index);
    return before;
}

static void add_nested(annotating *self, ProtobufCBinaryData bytes, size_t key_size) {
    const Perfetto__Nested *value = enter(self, &perfetto__nested__descriptor, bytes);
    if (value) {
        self->depth++;
        if (value->has_integer)
            add(self, (argument){.type = ARGUMENT_INT, .integer = value->integer});
        if (value->has_real) add(self, (argument){.type = ARGUMENT_DOUBLE, .real = value->real});
        if (value->has_truth) add_text(self, text_of(value->truth ? "true" : "false"));
        if (value->has_text) add_text(self, text_of_field(value->text));
        for (size_t i = 0; i < LESSER(value->n_keys, value->n_members); i++)
            add_nested(self, value->members[i],
                       extend_key(self->maker, text_of_field(value->keys[i])));
        for (size_t i = 0; i < value->n_elements; i++)
            add_nested(self, value->elements[i], key_of_element(self, i));
        self->depth--;
    }
    self->maker->key.count = key_size;
}

static void add_scalar(annotating *self, const Perfetto__Annotation *value) {
    char digits[ID_TEXT_SIZE];
    if (value->has_truth) {
        add_text(self, text_of(value->truth ? "true" : "false"));
    } else if (value->has_integer || (value->has_natural && value->natural <= INT64_MAX)) {
        int64_t integer = value->has_integer ? value->integer : (int64_t)value->natural;
        add(self, (argument){.type = ARGUMENT_INT, .integer = integer});
    } else if (value->has_natural || value->has_pointer) {
        if (value->has_natural) snprintf(digits, sizeof digits, "%" PRIu64, value->natural);
        else snprintf(digits, sizeof digits, "0x%" PRIx64, value->pointer);
        add_text(self, text_of(digits));
    } else if (value->has_real) {
        add(self, (argument){.type = ARGUMENT_DOUBLE, .real = value->real});
    } else if (value->has_text) {
        add_text(self, text_of_field(value->text));
    } else if (value->has_text_iid) {
        add_text(self, interned_text(self->reader, self->from, INTERNED_VALUE, value->text_iid));
    } else if (value->has_json) {
        add_json(self, text_of_field(value->json));
    }
}

// `index` is SIZE_MAX for one that goes by its name. The annotation may be NULL.
static void add_annotation(annotating *self, const Perfetto__Annotation *value, size_t index) {
    const ProtobufCMessageDescriptor *type = &perfetto__annotation__descriptor;
    if (!value) return;
    text_view name = value->has_name_iid
                         ? interned_text(self->reader, self->from, INTERNED_KEY, value->name_iid)
                         : text_of_field(value->name);
    size_t key_size =
        index == SIZE_MAX ? extend_key(self->maker, name) : key_of_element(self, index);
    add_scalar(self, value);
    self->depth++;
    if (value->has_nested) add_nested(self, value->nested, self->maker->key.count);
    for (size_t i = 0; i < value->n_members; i++)
        add_annotation(self, enter(self, type, value->members[i]), SIZE_MAX);
    for (size_t i = 0; i < value->n_elements; i++)
        add_annotation(self, enter(self, type, value->elements[i]), i);
    self->depth--;
    self->maker->key.count = key_size;
}

jd_reader read_annotations(perfetto_reader *reader, const sequence *from,
                           const Perfetto__Event *event) {
    annotating self = {reader, from, &reader->arguments, 0};
    self.maker->list.count = 0;
    for (size_t i = 0; i < event->n_annotations; i++)
        add_annotation(&self, event->annotations[i], SIZE_MAX);
    return jd_read(self.maker->list.items, self.maker->list.count);
}
