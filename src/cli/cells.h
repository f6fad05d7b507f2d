// Table cells for what a trace may lack.
#ifndef JUDDER_CLI_CELLS_H
#define JUDDER_CLI_CELLS_H

#include "base/table.h"
#include "store/catalog.h"

static inline table_cell string_cell(const catalog *all, uint32_t id) {
    return id ? jd_text_cell(catalog_string(all, id)) : (table_cell){0};
}

static inline table_cell cell_if(bool is_known, cell_type type, int64_t value) {
    return (table_cell){is_known ? type : CELL_NULL, .integer = value};
}

#endif
