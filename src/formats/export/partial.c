#include "formats/export/export.h"

#include "store/process_end.h"

bool is_partial(const export_job *job) {
    const catalog *all = trace_catalog(job->asking->file);
    for (uint32_t id = 1; id < catalog_end(all, TABLE_PROCESSES); id++)
        if (process_crashed(catalog_process_end(catalog_get_process(all, id)))) return true;
    trace_facts facts = trace_get_facts(job->asking->file);
    return !facts.complete || facts.lost_zones;
}
