#include "formats/import/chrome/json.h"

#include "base/utf8.h"

enum { STRAY_QUOTE_REACH = 4096 }; // bytes in which a string has to end after one

void json_fail(json_scanner *in, json_fault fault) {
    if (!in->fault) in->fault = in->at >= in->end && fault == JSON_SYNTAX ? JSON_SHORT : fault;
}

static inline bool is_space(char letter) { return (unsigned char)(letter - 1) < ' '; }

static inline const char *after_space(const char *at) {
    while (is_space(*at)) at++;
    return at;
}

static char peek_slowly(json_scanner *in) {
    while (!in->fault) {
        const char *at = in->at = after_space(in->at);
        if (at + (*at == '/') >= in->end) in->fault = JSON_SHORT;
        if (*at != '/' || (at[1] != '/' && at[1] != '*')) break;
        const char *closer = at[1] == '/' ? "\n" : "*/";
        const char *found = text_find(text_between(at + 2, in->end), closer);
        if (found) in->at = found + strlen(closer);
        else in->fault = JSON_SHORT;
    }
    if (in->fault) return 0;
    return *in->at;
}

static inline char peek(json_scanner *in) {
    char next = *in->at;
    if (LIKELY(next > ' ' && next != '/' && !in->fault)) return next;
    return peek_slowly(in);
}

char json_peek(json_scanner *in) { return peek(in); }

// ---- Strings

// The first quote, backslash or zero byte, eight at a time.
static inline const char *find_special(const char *at) {
    const uint64_t ones = 0x0101010101010101, highs = ones << 7;
    for (uint64_t word;; at += sizeof word) {
        memcpy(&word, at, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        uint64_t found =
            ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) | (word - ones);
        found &= ~word & highs;
        if (found) return at + __builtin_ctzll(found) / 8;
    }
}

static bool read_hex(const char *at, uint32_t *code) {
    *code = 0;
    for (int i = 0; i < 4; i++) {
        char lower = (char)(at[i] | 0x20);
        if (!is_digit(at[i]) && (lower < 'a' || lower > 'f')) return false;
        *code = *code << 4 | (uint32_t)(is_digit(at[i]) ? at[i] - '0' : lower - 'a' + 10);
    }
    return true;
}

static char *put_utf8(char *out, uint32_t code) {
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    *out++ = (char)(more ? 0xff80U >> more | code >> 6 * more : code);
    while (more--) *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    return out;
}

size_t json_unescape(const char *at, char **out) {
    static const char letters[] = "\"\\/'bfnrt", meanings[] = "\"\\/'\b\f\n\r\t";
    const char *known = at[1] ? strchr(letters, at[1]) : NULL;
    if (known) {
        *(*out)++ = meanings[known - letters];
        return 2;
    }
    uint32_t code, low;
    if (at[1] != 'u' || !read_hex(at + 2, &code)) return 0;
    bool is_pair = code >> 10 == 0x36 && at[6] == '\\' && at[7] == 'u' && read_hex(at + 8, &low) &&
                   low >> 10 == 0x37;
    if (is_pair) code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    *out = put_utf8(*out, code >> 11 == 0x1b ? UTF8_REPLACEMENT : code);
    return is_pair ? 12 : 6;
}

static bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }

static inline bool may_follow_string(char next) {
    return next == ',' || next == ':' || next == '}' || next == ']';
}

// What follows a quote looks like `,"key`.
static bool precedes_key(const char *quote) {
    const char *comma = after_space(quote + 1),
               *key = after_space(*comma == ',' ? comma + 1 : comma);
    return *comma == ',' && key[0] == '"' && is_letter(key[1]);
}

static bool precedes_closer(const char *quote) {
    char next = *after_space(quote + 1);
    return next == '}' || next == ']';
}

// One backslash that is no escape shows that its writer escapes nothing, so all are then kept.
// Returns the closing quote, or NULL if the window has none.
static const char *find_end(json_scanner *in, const char *start, bool *is_raw) {
    bool is_path = is_letter(start[0]) && start[1] == ':' && start[2] == '\\' && start[3] != '\\';
    *is_raw = is_path && in->expects_raw_paths;
    for (const char *at = start; (at = find_special(at)) < in->end;) {
        if (*at == '"') return at;
        char decoded[4], *out = decoded;
        size_t size = *at ? json_unescape(at, &out) : 1;
        // Read as an escape, the first of these would be no JSON at all.
        bool ends_path =
            *at && at[1] == '"' && (precedes_key(at + 1) || (*is_raw && precedes_closer(at + 1)));
        *is_raw |= !size || ends_path;
        at += size && !ends_path ? size : 1;
    }
    return NULL;
}

// `quote` is followed by something that no string can be. Returns a later one that ends the string
// better, or else the same.
static const char *pass_stray_quotes(json_scanner *in, const char *quote) {
    if (quote[-1] == '{') return quote; // the string was torn off, and another event begins
    const char *at = in->unclosed && in->unclosed > quote ? in->unclosed : quote + 1;
    for (; at < quote + STRAY_QUOTE_REACH && *at != '\n'; at++) {
        if (at >= in->end) return NULL;
        if (*at != '"' || !(precedes_key(at) || precedes_closer(at))) continue;
        in->has_raw_quote = true;
        return at;
    }
    in->unclosed = at;
    return quote;
}

static text_view scan_string_slowly(json_scanner *in, bool is_key) {
    const char *start = in->at + 1;
    bool is_raw;
    const char *end = find_end(in, start, &is_raw), *next = end ? after_space(end + 1) : NULL;
    if (end && !is_key && !may_follow_string(*next) && *next != '/')
        end = pass_stray_quotes(in, end);
    if (!end) {
        json_fail(in, JSON_SHORT);
        return (text_view){0};
    }
    in->at = end + 1;
    in->has_raw_backslash |= is_raw;
    if (is_raw || !memchr(start, '\\', (size_t)(end - start))) return text_between(start, end);

    char *decoded = in->room;
    while (start < end) {
        size_t size = *start == '\\' ? json_unescape(start, &in->room) : 0;
        if (size) start += size;
        else *in->room++ = *start++;
    }
    return text_between(decoded, in->room);
}

static inline text_view scan_string(json_scanner *in, bool is_key) {
    const char *start = in->at + 1, *end = find_special(start);
    if (UNLIKELY(*end != '"' || !(is_key || may_follow_string(end[1]))))
        return scan_string_slowly(in, is_key);
    in->at = end + 1;
    return text_between(start, end);
}

// ---- Structure

void json_enter(json_scanner *in) {
    if (++in->depth > IMPORT_NESTING_LIMIT) json_fail(in, JSON_TOO_DEEP);
    if (!in->fault) in->at++;
}

// Returns the byte after any commas, or 0 if that was `closer`.
static inline char step(json_scanner *in, char closer) {
    char next;
    while ((next = peek(in)) == ',') in->at++;
    if (!next) json_fail(in, JSON_SYNTAX);
    if (next != closer) return next;
    in->at++;
    in->depth--;
    return 0;
}

__attribute__((noinline)) static bool scan_member(json_scanner *in, text_view *key) {
    char next = step(in, '}');
    if (UNLIKELY(next != '"')) {
        bool is_fraction = is_digit(next) && in->at[-1] == ',' && is_digit(in->at[-2]);
        if (next) json_fail(in, is_fraction ? JSON_DECIMAL_COMMA : JSON_SYNTAX);
        return false;
    }
    *key = scan_string(in, true);
    if (LIKELY(peek(in) == ':')) in->at++;
    else json_fail(in, JSON_SYNTAX);
    return !in->fault;
}

// Most members are `,"key":` with no more to it.
bool json_member(json_scanner *in, text_view *key) {
    const char *quote = *in->at == ',' ? in->at + 1 : in->at;
    if (UNLIKELY(*quote != '"' || in->fault)) return scan_member(in, key);
    const char *end = find_special(quote + 1);
    if (UNLIKELY(memcmp(end, "\":", 2) != 0)) return scan_member(in, key);
    *key = text_between(quote + 1, end);
    in->at = end + 2;
    return true;
}

static bool json_element(json_scanner *in) { return step(in, ']') != 0; }

static inline text_view scan_word(json_scanner *in) {
    static const bool ends_word[256] = {[','] = true, [':'] = true, ['{'] = true, ['}'] = true,
                                        ['['] = true, [']'] = true, ['"'] = true, ['/'] = true};
    const char *start = in->at, *end = start;
    while ((unsigned char)*end > ' ' && !ends_word[(unsigned char)*end]) end++;
    in->at = end;
    if (end == start || end >= in->end) json_fail(in, JSON_SYNTAX);
    return text_between(start, end);
}

__attribute__((noinline)) static text_view scan_container(json_scanner *in, char next) {
    const char *start = in->at;
    char *room = in->room;
    json_enter(in);
    for (text_view key; next == '{' ? json_member(in, &key) : json_element(in);) json_value(in);
    in->room = room;
    return text_between(start, in->at);
}

text_view json_value(json_scanner *in) {
    char next = peek(in);
    if (next == '"') return scan_string(in, false);
    if (in->fault) return (text_view){0};
    return next == '{' || next == '[' ? scan_container(in, next) : scan_word(in);
}
