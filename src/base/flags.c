#include "base/flags.h"

#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/units.h"

size_t jd_edit_distance(const char *a, const char *b) {
    enum { LONGEST = 32 };
    size_t row[LONGEST + 1], length = strnlen(b, LONGEST);
    for (size_t k = 0; k <= length; k++) row[k] = k;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t replaced = diagonal + (*a != b[k - 1]);
            diagonal = row[k];
            row[k] = LESSER(replaced, 1 + LESSER(row[k], row[k - 1]));
        }
    }
    return row[length];
}

static int find_choice(const char *choices, const char *value) {
    for (int place = 0;; place++) {
        size_t length = strcspn(choices, "|");
        if (length == strlen(value) && memcmp(choices, value, length) == 0) return place;
        if (!choices[length]) return -1;
        choices += length + 1;
    }
}

static bool set_field(const flag *row, void *field, const char *value, jd_error *error) {
    optional_number *number = field;
    uint64_t count;
    switch (row->type) {
    case FLAG_SWITCH: *(bool *)field = true; break;
    case FLAG_TEXT: *(const char **)field = value; break;
    case FLAG_TEXTS:
    case FLAG_WORDS: {
        text_list *list = field;
        if (list->count == TEXT_LIST_LIMIT)
            return jd_fail(error,
                           row->type == FLAG_WORDS ? "%s takes %d values at most"
                                                   : "%s may be given %d times at most",
                           row->name, TEXT_LIST_LIMIT);
        list->items[list->count++] = value;
        break;
    }
    case FLAG_CHOICE:
        if ((*(int *)field = find_choice(row->value_name, value)) < 0)
            return jd_fail(error, "%s takes %s, not '%s'", row->name, row->value_name, value);
        break;
    case FLAG_COUNT:
        if (!jd_parse_count(value, INT64_MAX, &count))
            return jd_fail(error, "%s takes a whole number, not '%s'", row->name, value);
        *number = (optional_number){true, (int64_t)count};
        break;
    case FLAG_DURATION:
        number->given = jd_parse_duration(value, &number->value);
        if (!number->given)
            return jd_fail(error,
                           "%s takes a time with a unit, such as 1500ns, 16.6ms or 2s, not '%s'",
                           row->name, value);
        break;
    }
    return true;
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name && strlen(name) == length && memcmp(name, word, length) == 0;
}

static bool refuse_unknown(const flag_group *groups, const char *name, size_t length,
                           jd_error *error) {
    char word[64];
    snprintf(word, sizeof word, "%.*s", (int)length, name);
    const char *nearest = NULL;
    size_t least = 3;
    for (const flag_group *group = groups; group->flags; group++)
        for (const flag *row = group->flags; row->name; row++) {
            size_t distance = jd_edit_distance(word, row->name);
            if (distance < least) least = distance, nearest = row->name;
        }
    if (nearest) return jd_fail(error, "unknown option '%s'; did you mean %s?", word, nearest);
    return jd_fail(error, "unknown option '%s'", word);
}

static bool is_flag(const char *word) { return word[0] == '-' && word[1]; }

// Applies the flag at `*at`, and moves on to its last value if that is a word of its own.
static bool take_flag(const flag_group *groups, char **words, int count, int *at, jd_error *error) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    for (const flag_group *group = groups; group->flags; group++)
        for (const flag *row = group->flags; row->name; row++) {
            if (!is_named(row->name, word, length) && !is_named(row->alias, word, length)) continue;
            const char *value = word[length] ? word + length + 1 : "";
            if (row->type == FLAG_SWITCH && word[length])
                return jd_fail(error, "%s takes no value", row->name);
            if (row->type != FLAG_SWITCH && !word[length]) {
                if (*at + 1 == count || (row->type == FLAG_WORDS && is_flag(words[*at + 1])))
                    return jd_fail(error, "%s needs a value: %s", word, row->value_name);
                value = words[++*at];
            }
            void *field = (char *)group->options + row->field;
            bool is_set = set_field(row, field, value, error);
            while (is_set && row->type == FLAG_WORDS && *at + 1 < count && !is_flag(words[*at + 1]))
                is_set = set_field(row, field, words[++*at], error);
            return is_set;
        }
    return refuse_unknown(groups, word, length, error);
}

int jd_parse_flags(const flag_group *groups, char **words, int count, bool first_word_ends_flags,
                   jd_error *error) {
    int kept = 0;
    bool in_flags = true;
    for (int at = 0; at < count; at++) {
        if (in_flags && strcmp(words[at], "--") == 0) {
            in_flags = false;
        } else if (in_flags && is_flag(words[at])) {
            if (!take_flag(groups, words, count, &at, error)) return -1;
        } else {
            words[kept++] = words[at];
            in_flags &= !first_word_ends_flags;
        }
    }
    return kept;
}

void jd_print_flags(jd_printer *out, const flag *flags) {
    enum { HELP_COLUMN = 24 };
    for (const flag *row = flags; row->name; row++) {
        jd_print(out, "  %s%s%s", row->alias ? row->alias : "", row->alias ? ", " : "", row->name);
        if (row->value_name) jd_print(out, " %s", row->value_name);
        if (out->length + 2 > HELP_COLUMN) jd_print(out, "\n");
        jd_print_spaces(out, HELP_COLUMN - out->length);
        jd_print(out, "%s\n", row->help);
    }
}
