#include "ingest/flame_chart.h"

static void write_edge(flame_chart *chart, int64_t time, uint32_t site, edge_kind kind) {
    writer_edges(chart->writer, chart->track, &(edge){time, site, kind}, 1);
}

static void end_down_to(flame_chart *chart, size_t depth) {
    while (chart->open.count > depth)
        write_edge(chart, chart->last, chart->open.items[--chart->open.count], EDGE_END);
}

void flame_chart_settle(flame_chart *chart, int64_t time) {
    if (time - chart->last > chart->slack) end_down_to(chart, 0);
}

void flame_chart_add(flame_chart *chart, int64_t time, int64_t period, const uint32_t *sites,
                     size_t depth) {
    if (time <= chart->last) return;
    period = LESSER(GREATER(period, 1), TIME_LIMIT);
    depth = LESSER(depth, DEPTH_LIMIT);
    int64_t start = GREATER(time - period, chart->last);
    // Following on stretches this sample, which after a long one could be to many times its length.
    chart->slack = LESSER(chart->slack, period / 2);
    flame_chart_settle(chart, start);
    if (chart->open.count) start = chart->last;

    size_t shared = 0;
    while (shared < LESSER(depth, chart->open.count) && chart->open.items[shared] == sites[shared])
        shared++;
    end_down_to(chart, shared);
    for (size_t i = shared; i < depth; i++) {
        write_edge(chart, start, sites[i], EDGE_BEGIN);
        ARRAY_PUSH(chart->open, sites[i]);
    }
    chart->last = time;
    // Timers jitter, but a sample that is a whole period late means that one was left out.
    chart->slack = period / 2;
}

void flame_chart_add_sample(flame_chart *chart, const stack_sample *sample) {
    catalog *all = writer_catalog(chart->writer);
    uint32_t sites[DEPTH_LIMIT], *outermost = sites + DEPTH_LIMIT;
    if (sample->mode == MODE_KERNEL) *--outermost = catalog_add_named_site(all, "[kernel]");
    else if (!sample->stack) *--outermost = catalog_add_named_site(all, "[unknown]");
    for (uint32_t at = sample->stack; at && outermost > sites;
         at = catalog_get_stack(all, at)->caller)
        *--outermost = catalog_stack_location(all, at)->site;
    flame_chart_add(chart, sample->time, sample->weight, outermost,
                    (size_t)(sites + DEPTH_LIMIT - outermost));
}

void flame_chart_finish(flame_chart *chart) {
    end_down_to(chart, 0);
    ARRAY_FREE(chart->open);
}
