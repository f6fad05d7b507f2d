#include "base/flags.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "base/units.h"

// How many characters have to change, go, come or swap with a neighbour to turn one word into
// another. Case does not count.
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[SUGGESTED_WORD_LIMIT + 1][SUGGESTED_WORD_LIMIT + 1];
    for (size_t i = 0; i <= a_length; i++) cost[i][0] = i;
    for (size_t k = 0; k <= b_length; k++) cost[0][k] = k;
    for (size_t i = 1; i <= a_length; i++)
        for (size_t k = 1; k <= b_length; k++) {
            size_t least = cost[i - 1][k - 1];
            if ((a[i - 1] | ' ') != (b[k - 1] | ' ')) least++;
            least = LESSER(least, 1 + LESSER(cost[i - 1][k], cost[i][k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                least = LESSER(least, 1 + cost[i - 2][k - 2]);
            cost[i][k] = least;
        }
    return cost[a_length][b_length];
}

void jd_consider(suggestion *best, const char *candidate, size_t length) {
    const char *typed = best->typed + strspn(best->typed, "-"),
               *name = candidate + strspn(candidate, "-");
    size_t typed_length = strlen(typed), name_length = length - (size_t)(name - candidate);
    if (typed_length > SUGGESTED_WORD_LIMIT || length > SUGGESTED_WORD_LIMIT) return;
    // A word that was cut short ranks between one slip and two.
    size_t distance = edit_distance(typed, typed_length, name, name_length), rank = 2 * distance;
    // One letter is near to every short word.
    size_t slips = typed_length > 1 ? LESSER((GREATER(typed_length, name_length) + 1) / 3, 2) : 0;
    bool is_start = typed_length > 1 && strncmp(typed, name, typed_length) == 0;
    if (is_start) rank = LESSER(rank, 3);
    else if (distance > slips) return;
    if (*best->hint && rank >= best->rank) return;
    best->rank = rank;
    snprintf(best->hint, sizeof best->hint, "; did you mean %.*s?", (int)length, candidate);
}

static bool set_choice(const flag *row, int *field, const char *value, jd_error *error) {
    suggestion nearest = {.typed = value};
    const char *choice = row->value_name;
    for (int place = 0; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && memcmp(choice, value, length) == 0) {
            *field = place;
            return true;
        }
        jd_consider(&nearest, choice, length);
        choice += choice[length] ? length + 1 : length;
    }
    return jd_fail(error, "%s takes %s, not '%s'%s", row->name, row->value_name, value,
                   nearest.hint);
}

static bool set_count(const flag *row, optional_number *field, const char *value, jd_error *error) {
    uint64_t count;
    if (jd_parse_count(value, row->most ? (uint64_t)row->most : INT64_MAX, &count) &&
        (int64_t)count >= row->least) {
        *field = (optional_number){true, (int64_t)count};
        return true;
    }
    if (!row->most) return jd_fail(error, "%s takes a whole number, not '%s'", row->name, value);
    return jd_fail(error, "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                   row->name, row->least, row->most, value);
}

bool jd_set_flag(const flag *row, void *options, const char *value, jd_error *error) {
    void *field = (char *)options + row->field;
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
    case FLAG_CHOICE: return set_choice(row, field, value, error);
    case FLAG_COUNT: return set_count(row, field, value, error);
    case FLAG_SIZE:
        if (!jd_parse_size(value, &count))
            return jd_fail(error, "%s takes a size, such as 512MB or 2GB, not '%s'", row->name,
                           value);
        *number = (optional_number){true, (int64_t)LESSER(count, INT64_MAX)};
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
    suggestion nearest = {.typed = word};
    for (const flag_group *group = groups; group->flags; group++)
        for (const flag *row = group->flags; row->name; row++)
            jd_consider(&nearest, row->name, strlen(row->name));
    return jd_fail(error, "unknown option '%s'%s", word, nearest.hint);
}

static bool is_flag(const char *word) { return word[0] == '-' && word[1]; }

// The row of "--name" or "--name=value", and its group. NULL if there is none.
static const flag *find_flag(const flag_group *groups, const char *word, const flag_group **group) {
    size_t length = strcspn(word, "=");
    for (*group = groups; (*group)->flags; ++*group)
        for (const flag *row = (*group)->flags; row->name; row++)
            if (is_named(row->name, word, length) || is_named(row->alias, word, length)) return row;
    return NULL;
}

// A value may start with a dash, as "-audio" does. But where it has been forgotten, or was an empty
// variable of the shell, what comes next must not pass for it.
static bool can_be_value(const flag_group *groups, const flag *row, const char *word) {
    if (row->type == FLAG_WORDS) return !is_flag(word);
    const flag_group *group;
    return strcmp(word, "--") != 0 && !find_flag(groups, word, &group);
}

// Applies the flag at `*at`, and moves on to its last value if that is a word of its own.
static bool take_flag(const flag_group *groups, char **words, int count, int *at, jd_error *error) {
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    const flag_group *group;
    const flag *row = find_flag(groups, word, &group);
    if (!row) return refuse_unknown(groups, word, length, error);

    const char *value = word[length] ? word + length + 1 : "";
    if (row->type == FLAG_SWITCH && word[length])
        return jd_fail(error, "%s takes no value", row->name);
    if (row->type != FLAG_SWITCH && !word[length]) {
        if (*at + 1 == count || !can_be_value(groups, row, words[*at + 1]))
            return jd_fail(error, "%s needs a value: %s", word, row->value_name);
        value = words[++*at];
    }
    bool is_set = jd_set_flag(row, group->options, value, error);
    while (is_set && row->type == FLAG_WORDS && *at + 1 < count && !is_flag(words[*at + 1]))
        is_set = jd_set_flag(row, group->options, words[++*at], error);
    return is_set;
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

void jd_print_wrapped(jd_printer *out, const char *text) {
    enum { HELP_WIDTH = 80 };
    size_t indent = out->length;
    for (const char *space = ""; *text; text += strspn(text, " "), space = " ") {
        size_t length = strcspn(text, " ");
        if (*space && out->length + 1 + length > HELP_WIDTH) {
            jd_print(out, "\n");
            jd_print_spaces(out, indent);
            space = "";
        }
        jd_print(out, "%s%.*s", space, (int)length, text);
        text += length;
    }
    jd_print(out, "\n");
}

void jd_print_flags(jd_printer *out, const flag *flags) {
    enum { HELP_COLUMN = 24 };
    for (const flag *row = flags; row->name; row++) {
        jd_print(out, "  %s%s%s", row->alias ? row->alias : "", row->alias ? ", " : "", row->name);
        if (row->value_name) jd_print(out, " %s", row->value_name);
        if (out->length + 2 > HELP_COLUMN) jd_print(out, "\n");
        jd_print_spaces(out, HELP_COLUMN - out->length);
        jd_print_wrapped(out, row->help);
    }
}
