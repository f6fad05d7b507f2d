// The names of C++ functions with their classes and namespaces, from where their DWARF entries
// lie. GCC gives no mangled name to a function that other files cannot call, such as a lambda.
#ifndef JUDDER_RECORD_SYMBOLS_LINUX_SCOPED_NAMES_H
#define JUDDER_RECORD_SYMBOLS_LINUX_SCOPED_NAMES_H

#include <elfutils/libdw.h>

#include "base/map.h"
#include "base/memory.h"

// Those found so far. A zeroed one is empty.
typedef struct {
    jd_map places; // from the address of an entry to 1 + an index
    ARRAY(char *) texts;
} scoped_names;

// It lasts as long as `known`. NULL if the function has no name.
const char *scoped_name_of(scoped_names *known, Dwarf_Die *function);

#endif
