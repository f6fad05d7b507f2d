#include "sql/end_sums.h"

#include <ctype.h>
#include <sqlite3.h>
#include <string.h>

// ---- Tokens

typedef struct {
    const char *text;
    size_t size;
} token;

typedef ARRAY(token) token_array;

static bool is_word_byte(char c) {
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static size_t size_through(const char *text, size_t skipped, const char *closer) {
    const char *end = strstr(text + skipped, closer);
    return end ? (size_t)(end - text) + strlen(closer) : strlen(text);
}

static size_t blank_size(const char *text) {
    if (strncmp(text, "--", 2) == 0) return size_through(text, 2, "\n");
    if (strncmp(text, "/*", 2) == 0) return size_through(text, 2, "*/");
    return isspace((unsigned char)*text) ? 1 : 0;
}

// A doubled quote reads as two strings in a row, which does no harm here.
static size_t token_size(const char *text) {
    if (strchr("'\"`[", *text))
        return size_through(text, 1, *text == '[' ? "]" : (char[]){*text, 0});
    size_t size = strncmp(text, "->", 2) == 0 ? 1 : 0;
    size += strspn(text + size, "<>=!");
    if (size) return size;
    while (is_word_byte(text[size])) size++;
    return GREATER(size, 1);
}

static token_array split(const char *text) {
    token_array tokens = {0};
    while (*text) {
        size_t blank = blank_size(text), size = blank ? blank : token_size(text);
        if (!blank) ARRAY_PUSH(tokens, (token){text, size});
        text += size;
    }
    return tokens;
}

// Empty on either side of the query: an index below 0 wraps round.
static token token_at(const token_array *tokens, size_t index) {
    return index < tokens->count ? tokens->items[index] : (token){"", 0};
}

static bool are_same(token a, token b) {
    return a.size == b.size && sqlite3_strnicmp(a.text, b.text, (int)a.size) == 0;
}

static bool is(token word, const char *text) { return are_same(word, (token){text, strlen(text)}); }

// ---- Sums

static bool is_comparison(token word) {
    return is(word, "<") || is(word, "<=") || is(word, ">") || is(word, ">=") || is(word, "=") ||
           is(word, "==") || is(word, "BETWEEN");
}

// Whether a sum beside this token stays whole, and loses no operand to a tighter operator.
static bool binds_loosely(token word) {
    return !word.size || strchr("(),;", *word.text) || is_comparison(word) ||
           (is_word_byte(*word.text) && !is(word, "COLLATE"));
}

// The tokens from `first` to `last`, in however many parentheses.
static bool is_compared(const token_array *tokens, size_t first, size_t last) {
    if (!binds_loosely(token_at(tokens, first - 1)) || !binds_loosely(token_at(tokens, last + 1)))
        return false;
    while (is(token_at(tokens, first - 1), "(") && is(token_at(tokens, last + 1), ")"))
        first--, last++;
    return is_comparison(token_at(tokens, first - 1)) || is_comparison(token_at(tokens, last + 1));
}

static bool match_sum(const token_array *tokens, size_t plus, const char *text, end_sum *sum) {
    if (!is(token_at(tokens, plus), "+")) return false;
    size_t reach = is(token_at(tokens, plus - 2), ".") ? 3 : 1; // tokens in each operand
    if (reach == 3 && !(are_same(token_at(tokens, plus - 3), token_at(tokens, plus + 1)) &&
                        is(token_at(tokens, plus + 2), ".")))
        return false;
    token left = token_at(tokens, plus - 1), right = token_at(tokens, plus + reach);
    if (!(is(left, "start_ns") && is(right, "dur_ns")) &&
        !(is(left, "dur_ns") && is(right, "start_ns")))
        return false;
    *sum = (end_sum){(size_t)(left.text - text), (size_t)(right.text + right.size - text)};
    return is_compared(tokens, plus - reach, plus + reach);
}

// A column turns '5' into a number before it compares, and a sum does not.
static bool may_quote_number(const token_array *tokens) {
    for (size_t i = 0; i < tokens->count; i++) {
        const char *text = tokens->items[i].text;
        if (strchr("'\"", *text) &&
            isdigit((unsigned char)text[1 + strspn(text + 1, " \t\n\r\f\v+-.")]))
            return true;
    }
    return false;
}

void find_end_sums(const char *text, end_sum_array *out) {
    token_array tokens = split(text);
    end_sum sum;
    for (size_t i = may_quote_number(&tokens) ? tokens.count : 0; i < tokens.count; i++)
        if (match_sum(&tokens, i, text, &sum)) ARRAY_PUSH(*out, sum);
    ARRAY_FREE(tokens);
}
