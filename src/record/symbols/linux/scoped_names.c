#include "record/symbols/linux/scoped_names.h"

#include <dwarf.h>
#include <string.h>

#include "base/bytes.h"

enum { NESTING_LIMIT = 64 }; // the references of a corrupt file may go in a circle

// Only that lies inside the scope. A definition or an inlined call refers to it.
static Dwarf_Die declaration_of(Dwarf_Die entry) {
    for (int i = 0; i < NESTING_LIMIT; i++) {
        Dwarf_Attribute room;
        Dwarf_Attribute *link = dwarf_attr(&entry, DW_AT_abstract_origin, &room);
        if (!link) link = dwarf_attr(&entry, DW_AT_specification, &room);
        if (!link) link = dwarf_attr(&entry, DW_AT_signature, &room);
        Dwarf_Die target;
        if (!dwarf_formref_die(link, &target)) break;
        entry = target;
    }
    return entry;
}

// An entry has no link to its parent, but lies between that and the parent's next sibling. Returns
// false if nothing but blocks and the unit is around it.
static bool find_scope(Dwarf_Die *entry, Dwarf_Die *scope) {
    bool is_found = false;
    Dwarf_Die at;
    if (!dwarf_diecu(entry, &at, NULL, NULL)) return false;
    while (dwarf_child(&at, &at) == 0) {
        for (Dwarf_Die next; dwarf_siblingof(&at, &next) == 0 && next.addr <= entry->addr;)
            at = next;
        if (at.addr >= entry->addr) break;
        if (dwarf_tag(&at) == DW_TAG_lexical_block) continue;
        *scope = at;
        is_found = true;
    }
    return is_found;
}

static bool is_lambda(Dwarf_Die *type) {
    Dwarf_Die member;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        const char *name = dwarf_diename(&member);
        if (name && strncmp(name, "operator()", strlen("operator()")) == 0) return true;
    }
    return false;
}

// They are spelt as the demangler does. But DWARF lacks the number that it gives a lambda.
static void put_own_name(jd_buffer *out, Dwarf_Die *entry, int line) {
    const char *name = dwarf_diename(entry);
    if (name && (*name != '<' || dwarf_tag(entry) == DW_TAG_subprogram))
        jd_put_format(out, "%s", name);
    else if (dwarf_tag(entry) == DW_TAG_namespace) jd_put_format(out, "(anonymous namespace)");
    else if (!is_lambda(entry)) jd_put_format(out, "{unnamed type}");
    else if (line) jd_put_format(out, "{lambda at line %d}", line);
    else jd_put_format(out, "{lambda}");
}

// Its symbol has no namespace, whichever it is declared in.
static bool has_c_linkage(Dwarf_Die *entry, Dwarf_Die *scope) {
    const char *name = dwarf_diename(entry);
    return dwarf_tag(entry) == DW_TAG_subprogram && dwarf_tag(scope) == DW_TAG_namespace &&
           dwarf_hasattr(entry, DW_AT_external) && !dwarf_hasattr(entry, DW_AT_linkage_name) &&
           name && !strchr(name, '<');
}

// NOLINTNEXTLINE(misc-no-recursion)
static const char *name_with_scopes(scoped_names *known, Dwarf_Die entry, int line, int nesting) {
    entry = declaration_of(entry);
    uint64_t place = jd_map_get(&known->places, (uintptr_t)entry.addr);
    if (place) return known->texts.items[place - 1];
    dwarf_decl_line(&entry, &line);
    jd_buffer text = {0};
    Dwarf_Die scope;
    if (nesting < NESTING_LIMIT && find_scope(&entry, &scope) && !has_c_linkage(&entry, &scope))
        jd_put_format(&text, "%s::", name_with_scopes(known, scope, line, nesting + 1));
    put_own_name(&text, &entry, line);
    ARRAY_PUSH(known->texts, (char *)text.items);
    jd_map_put(&known->places, (uintptr_t)entry.addr, known->texts.count);
    return ARRAY_LAST(known->texts);
}

const char *scoped_name_of(scoped_names *known, Dwarf_Die *function) {
    return dwarf_diename(function) ? name_with_scopes(known, *function, 0, 0) : NULL;
}
