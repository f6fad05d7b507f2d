#include "event/function_names.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { BINDING_LIMIT = 32 };

typedef struct {
    const char *at, *end;
} signature_part;

// One "T = int" of the list in square brackets at the end of a signature.
typedef struct {
    signature_part parameter, value;
    bool is_shown; // already, among the arguments of a class
} template_binding;

typedef struct {
    char *text;
    size_t size;
    bool is_too_long, is_of_gcc, has_lambda, has_reached_typedefs;
    size_t binding_count;
    template_binding bindings[BINDING_LIMIT];
} name_in_making;

// ---- Scanning

static size_t size_of_part(signature_part part) { return (size_t)(part.end - part.at); }

static bool part_starts(signature_part part, const char *text) {
    return size_of_part(part) >= strlen(text) && memcmp(part.at, text, strlen(text)) == 0;
}

static bool part_takes(signature_part *part, const char *text) {
    if (!part_starts(*part, text)) return false;
    part->at += strlen(text);
    return true;
}

static bool are_equal_parts(signature_part a, signature_part b) {
    return size_of_part(a) == size_of_part(b) && memcmp(a.at, b.at, size_of_part(a)) == 0;
}

static bool is_in_identifier(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter & 0x80;
}

// Past an identifier, a pair of brackets or one other character. Within other brackets, < and > may
// be operators, and are not counted.
static const char *after_token(signature_part part) {
    const char *at = part.at;
    while (at < part.end && is_in_identifier(*at)) at++;
    if (at > part.at) return at;
    size_t angles = 0, others = 0;
    for (; at < part.end; at++) {
        if (*at == '\'' && part.end - at > 2 && at[2] == '\'') at += 2;
        else if (strchr("([{", *at)) others++;
        else if (others && strchr(")]}", *at)) others--;
        else if (!others && *at == '<') angles++;
        else if (!others && angles && *at == '>') angles--;
        if (!angles && !others) return at + 1;
    }
    return at;
}

static signature_part take_token(signature_part *rest) {
    signature_part token = {rest->at, after_token(*rest)};
    rest->at = token.end;
    return token;
}

// Up to a separator outside brackets, which is passed over.
static signature_part take_item(signature_part *rest, const char *separator) {
    signature_part item = {rest->at, rest->at};
    while (rest->at < rest->end && !part_takes(rest, separator)) item.end = take_token(rest).end;
    return item;
}

// Returns whether the function that has just had its parameters is only the scope of another.
static bool goes_on(signature_part *rest) {
    while (part_takes(rest, " const") || part_takes(rest, " volatile") ||
           part_takes(rest, " mutable") || part_takes(rest, " static") || part_takes(rest, " &") ||
           part_takes(rest, "&"))
        continue;
    return part_starts(*rest, "::");
}

// ---- Template arguments

static bool part_ends(signature_part part, const char *text) {
    size_t size = strlen(text);
    return size_of_part(part) >= size && memcmp(part.end - size, text, size) == 0;
}

// Other names that end in _t may be parameters, without which instances would share a name.
static bool is_standard_typedef(signature_part declared) {
    static const char *const names[] = {
        "size_t",  "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t", "int8_t",  "int16_t",
        "int32_t", "int64_t", "uint8_t",   "uint16_t", "uint32_t",  "uint64_t"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (size_of_part(declared) == strlen(names[i]) && part_starts(declared, names[i]))
            return true;
    return false;
}

// GCC lists the typedefs of the signature too, after the parameters. The list is cut at the first
// that can be told from a parameter.
static bool is_typedef(signature_part declared, signature_part identifier) {
    if (part_starts(declared, "decltype ") && part_ends(declared, ")")) return true;
    // An alias such as "Handle<T>", unless it is a parameter without a name.
    if (part_ends(declared, ">"))
        return !part_starts(declared, "<") && !part_ends(declared, "<anonymous>");
    if (identifier.at - declared.at >= 2 && memcmp(identifier.at - 2, "::", 2) == 0) return true;
    return is_standard_typedef(declared);
}

static void add_binding(name_in_making *name, signature_part item) {
    signature_part declared = take_item(&item, " = ");
    if (item.at == item.end) return;
    signature_part parameter = {declared.end, declared.end};
    while (parameter.at > declared.at && is_in_identifier(parameter.at[-1])) parameter.at--;
    if (name->is_of_gcc && is_typedef(declared, parameter)) name->has_reached_typedefs = true;
    if (name->has_reached_typedefs) return;
    bool is_pack = size_of_part(item) >= 2 && *item.at == (name->is_of_gcc ? '{' : '<') &&
                   after_token(item) == item.end;
    if (is_pack) item = (signature_part){item.at + 1, item.end - 1};
    // Those beyond the limit are shown as they stand, so that instances stay apart.
    if (name->binding_count == BINDING_LIMIT)
        name->bindings[BINDING_LIMIT - 1].value.end = item.end;
    else name->bindings[name->binding_count++] = (template_binding){parameter, item, false};
}

// Returns the signature without the list.
static signature_part read_bindings(name_in_making *name, signature_part signature) {
    if (signature.at == signature.end || signature.end[-1] != ']') return signature;
    const char *start = signature.end - 1;
    for (size_t depth = 1; depth && start > signature.at;) {
        start--;
        if (*start == ']') depth++;
        if (*start == '[') depth--;
    }
    if (start == signature.at) return signature;
    signature_part list = {start + 1, signature.end - 1};
    name->is_of_gcc = part_takes(&list, "with ");
    while (list.at < list.end) add_binding(name, take_item(&list, name->is_of_gcc ? "; " : ", "));
    return (signature_part){signature.at, start};
}

// ---- Writing

static void put_part(name_in_making *name, signature_part part) {
    if (size_of_part(part) >= FUNCTION_NAME_SIZE - name->size) {
        name->is_too_long = true;
        return;
    }
    memcpy(name->text + name->size, part.at, size_of_part(part));
    name->size += size_of_part(part);
}

static void put_literal(name_in_making *name, const char *text) {
    put_part(name, (signature_part){text, text + strlen(text)});
}

static bool takes_unnamed_namespace(signature_part *rest) {
    return part_takes(rest, "{anonymous}::") || part_takes(rest, "(anonymous namespace)::") ||
           part_takes(rest, "`anonymous-namespace'::");
}

// A local type, such as a lambda's, comes with the parameters of its function. They are left out.
static void put_type(name_in_making *name, signature_part rest) {
    while (rest.at < rest.end) {
        if (takes_unnamed_namespace(&rest)) continue;
        signature_part after = {*rest.at == '(' ? after_token(rest) : rest.at + 1, rest.end};
        if (*rest.at == '(' && goes_on(&after)) rest = after;
        put_part(name, (signature_part){rest.at, rest.at + 1});
        rest.at++;
    }
}

// What has been written was the return type.
static void start_name_over(name_in_making *name) {
    name->size = 0;
    name->is_too_long = name->has_lambda = false;
    for (size_t i = 0; i < name->binding_count; i++) name->bindings[i].is_shown = false;
}

// GCC writes a class with its parameters, as "Box<T>".
static void put_with_values(name_in_making *name, signature_part rest) {
    while (rest.at < rest.end) {
        if (takes_unnamed_namespace(&rest)) continue;
        signature_part word = {rest.at,
                               is_in_identifier(*rest.at) ? after_token(rest) : rest.at + 1};
        rest.at = word.end;
        for (size_t i = 0; i < name->binding_count; i++) {
            if (!are_equal_parts(name->bindings[i].parameter, word)) continue;
            name->bindings[i].is_shown = true;
            word = name->bindings[i].value;
            if (!part_takes(&rest, " ...")) part_takes(&rest, "...");
            break;
        }
        put_type(name, word);
    }
}

// Clang writes it with its arguments, as "Box<int>", and lists those first.
static void note_shown_values(name_in_making *name, signature_part brackets) {
    signature_part rest = {brackets.at + 1, brackets.end};
    for (size_t i = 0; i < name->binding_count && rest.at < rest.end; i++) {
        template_binding *binding = &name->bindings[i];
        if (binding->is_shown) continue;
        size_t size = size_of_part(binding->value);
        if (size >= size_of_part(rest) || memcmp(rest.at, binding->value.at, size) != 0) return;
        binding->is_shown = true;
        rest.at += size;
        if (!part_takes(&rest, ", ")) return;
    }
}

static void put_class_arguments(name_in_making *name, signature_part brackets) {
    if (name->is_of_gcc) {
        put_with_values(name, brackets);
        return;
    }
    note_shown_values(name, brackets);
    put_type(name, brackets);
}

static void put_function_arguments(name_in_making *name) {
    bool has_any = false;
    for (size_t i = 0; i < name->binding_count; i++) {
        const template_binding *binding = &name->bindings[i];
        // GCC lists the function's parameters, then those of its class, and then typedefs.
        if (binding->is_shown && name->is_of_gcc) break;
        if (binding->is_shown || binding->value.at == binding->value.end) continue;
        // Or an instance of operator< would read as operator<<.
        if (!has_any && name->size && name->text[name->size - 1] == '<') put_literal(name, " ");
        put_literal(name, has_any ? ", " : "<");
        put_type(name, binding->value);
        has_any = true;
    }
    if (has_any) put_literal(name, ">");
}

// ---- The qualified name

static bool takes_call_operator(signature_part *rest) {
    return part_takes(rest, "::operator()") || part_takes(rest, "::operator ()");
}

static bool is_lambda(signature_part token, signature_part *rest) {
    if (part_starts(token, "<lambda")) {
        takes_call_operator(rest);
        return true;
    }
    bool is_unnamed = part_starts(token, "(anonymous class") || part_starts(token, "(lambda");
    return is_unnamed && takes_call_operator(rest);
}

// Its symbol, or the type that it converts to, reaches up to the parameters.
static void put_operator(name_in_making *name, signature_part *rest) {
    if (part_takes(rest, "()") || part_takes(rest, " ()")) {
        put_literal(name, "()");
        return;
    }
    signature_part symbol = {rest->at, rest->at};
    bool is_word = part_starts(*rest, " ");
    while (rest->at < rest->end && *rest->at != '(') {
        if (is_word) take_token(rest);
        else rest->at++;
    }
    symbol.end = rest->at;
    if (name->is_of_gcc) put_with_values(name, symbol);
    else put_part(name, symbol);
}

static bool name_so_far_is(const name_in_making *name, const char *text) {
    return name->size == strlen(text) && memcmp(name->text, text, name->size) == 0;
}

// A class without a name is written in them too, but is part of a name.
static bool is_in_parentheses(signature_part token) {
    return *token.at == '(' && !part_starts(token, "(anonymous ") &&
           !part_starts(token, "(unnamed ");
}

static bool is_of_return_type(const name_in_making *name, signature_part token) {
    if (is_in_parentheses(token)) return !name->size || name_so_far_is(name, "decltype");
    return strchr(" *&", *token.at) != NULL;
}

// Returns false if it finds no parameters.
static bool put_qualified_name(name_in_making *name, signature_part rest) {
    while (rest.at < rest.end) {
        if (takes_unnamed_namespace(&rest)) continue;
        // The name lies within the type of a pointer that it returns.
        if (!name->size && (part_takes(&rest, "(*") || part_takes(&rest, "(&"))) continue;
        signature_part token = take_token(&rest);
        if (is_lambda(token, &rest)) {
            put_literal(name, "lambda");
            name->has_lambda = true;
            if (!part_starts(rest, "(") && !goes_on(&rest)) return true;
        } else if (size_of_part(token) == strlen("operator") && part_starts(token, "operator")) {
            put_part(name, token);
            put_operator(name, &rest);
        } else if (is_of_return_type(name, token)) {
            start_name_over(name);
        } else if (*token.at == '<') {
            put_class_arguments(name, token);
        } else if (!is_in_parentheses(token)) {
            put_part(name, token);
        } else if (!goes_on(&rest)) {
            return true;
        }
    }
    return false;
}

const char *jd_function_name(char name[FUNCTION_NAME_SIZE], const char *signature, uint32_t line) {
    name_in_making made = {.text = name};
    signature_part whole = {signature, signature + strlen(signature)};
    if (!put_qualified_name(&made, read_bindings(&made, whole))) return signature;
    if (made.has_lambda) {
        char number[16];
        snprintf(number, sizeof number, ":%" PRIu32, line);
        put_literal(&made, number);
    }
    put_function_arguments(&made);
    name[made.size] = 0;
    return made.is_too_long ? signature : name;
}
