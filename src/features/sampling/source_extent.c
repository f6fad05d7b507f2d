#include "features/sampling/source_extent.h"

#include <ctype.h>
#include <string.h>

enum {
    SEARCH_LINES = 2000, // for either end of a function
    HEAD_LINES = 2,      // by which compilers differ on the first line
    LINES_AROUND = 10
};

static size_t indent_of(const char *line) { return strspn(line, " "); }

static bool is_blank(const char *line) { return !line[indent_of(line)]; }

static bool is_name_character(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool closes_block(const char *words) {
    return *words == '}' || (strncmp(words, "end", 3) == 0 && !is_name_character(words[3]));
}

// A brace, the rest of a head, a directive, a comment or a label may stand far left in a function.
static bool may_be_outdented(const char *words) {
    bool is_label = !strchr(words, ' ') && words[strlen(words) - 1] == ':';
    return strchr("{):#/", *words) || is_label;
}

line_span extent_of_function(const source_file *file, line_span known) {
    const char *head = source_line(file, known.first);
    if (!head) return (line_span){0};
    line_span extent = {known.first, (uint32_t)LESSER(known.last, file->starts.count)};
    uint32_t start = GREATER(extent.last, extent.first + 1);
    for (uint32_t number = start; number < start + SEARCH_LINES; number++) {
        const char *line = source_line(file, number);
        if (!line) break;
        if (is_blank(line)) continue;
        size_t indent = indent_of(line);
        bool is_end = indent == indent_of(head) && closes_block(line + indent);
        if (is_end || indent > indent_of(head)) extent.last = number;
        else if (!may_be_outdented(line + indent)) break;
        if (is_end) break;
    }
    return extent;
}

// The part of "game::World::step" that its definition is sure to have. NULL if that is no plain
// name, as with an operator, a lambda or a template.
static const char *plain_name(const char *function) {
    const char *colon = strrchr(function, ':');
    const char *name = colon ? colon + 1 : function;
    for (const char *at = name; *at; at++)
        if (!is_name_character(*at)) return NULL;
    return *name ? name : NULL;
}

static bool has_word(const char *line, const char *word) {
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || !is_name_character(at[-1])) && !is_name_character(at[strlen(word)]))
            return true;
    return false;
}

// A call or a comment may have the name too, but what follows those is indented no deeper.
static bool is_head_around(const source_file *file, uint32_t head, const char *name,
                           uint32_t line) {
    const char *text = source_line(file, head);
    if (!has_word(text, name) || !strchr(text, '(')) return false;
    uint32_t last = extent_of_function(file, (line_span){head, head}).last;
    return last > head && last >= line;
}

line_span extent_around(const source_file *file, const char *function, uint32_t line) {
    if (!source_line(file, line)) return (line_span){0};
    const char *name = plain_name(function);
    for (uint32_t head = line; name && head && line - head < SEARCH_LINES; head--)
        if (is_head_around(file, head, name, line))
            return extent_of_function(file, (line_span){head, line});
    return (line_span){line > LINES_AROUND ? line - LINES_AROUND : 1,
                       (uint32_t)LESSER(line + LINES_AROUND, file->starts.count)};
}

bool may_start_at(const source_file *file, const char *function, uint32_t line) {
    const char *name = plain_name(function);
    if (!source_line(file, line)) return false;
    uint32_t first = line > HEAD_LINES ? line - HEAD_LINES : 1;
    for (uint32_t number = first; name && number <= line + HEAD_LINES; number++) {
        const char *text = source_line(file, number);
        if (text && has_word(text, name)) return true;
    }
    return !name;
}
