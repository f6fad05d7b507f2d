#include "formats/import/chrome/arguments.h"

size_t extend_key(argument_maker *maker, text_view name) {
    size_t before = maker->key.count;
    if (before >= ARGUMENT_KEY_LIMIT) return before;
    if (before) ARRAY_PUSH(maker->key, '.');
    jd_put_bytes(&maker->key, name.at, LESSER(name.size, ARGUMENT_KEY_LIMIT));
    return before;
}

static text_view without_space(jd_buffer *out, text_view input) {
    out->count = 0;
    ARRAY_RESERVE(*out, input.size);
    bool in_string = false, is_escaped = false;
    for (const char *at = input.at; at < input.at + input.size; at++) {
        if (in_string || (unsigned char)*at > ' ') out->items[out->count++] = (uint8_t)*at;
        in_string ^= *at == '"' && !is_escaped;
        is_escaped = *at == '\\' && !is_escaped;
    }
    return text_in(out);
}

// A whole number that is too large for an integer keeps its digits, as text.
static argument read_word(text_view word) {
    argument value = {.type = ARGUMENT_INT};
    if (text_to_integer(word, &value.integer)) return value;
    size_t digits = word.at[0] == '-';
    while (digits < word.size && is_digit(word.at[digits])) digits++;
    value.type = ARGUMENT_DOUBLE;
    if (digits < word.size && text_to_double(word, &value.real)) return value;
    return (argument){.type = ARGUMENT_TEXT, .text = word};
}

void make_arguments(argument_maker *maker, json_scanner *in) {
    char first = json_peek(in);
    if (first == '{') {
        json_enter(in);
        for (text_view key; json_member(in, &key);) {
            size_t before = extend_key(maker, key);
            make_arguments(maker, in);
            maker->key.count = before;
        }
        return;
    }
    argument value = {.type = ARGUMENT_TEXT, .text = json_value(in)};
    if (in->fault || (!maker->key.count && text_is(value.text, "null"))) return;
    if (first == '[') value.text = without_space(&maker->text, value.text);
    else if (first != '"') value = read_word(value.text);
    draft_argument(maker->into, &maker->list,
                   maker->key.count ? text_in(&maker->key) : text_of("args"), value);
}

void argument_maker_free(argument_maker *maker) {
    ARRAY_FREE(maker->list);
    ARRAY_FREE(maker->key);
    ARRAY_FREE(maker->text);
}
