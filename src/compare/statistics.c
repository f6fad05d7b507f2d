#include "compare/statistics.h"

#include <math.h>

#include "base/memory.h"

#define HALF_PI 1.57079632679489661923

static int by_value(const void *a, const void *b) {
    return ORDER(*(const double *)a, *(const double *)b);
}

void sort_values(run_values *values) {
    jd_sort(values->items, values->count, sizeof *values->items, by_value);
}

static double sort_for_median(double *values, size_t count) {
    jd_sort(values, count, sizeof *values, by_value);
    return count ? values[(count - 1) / 2] / 2 + values[count / 2] / 2 : NAN;
}

// ---- A shift between two sides

size_t shift_rank(size_t base_runs, size_t head_runs, double risk) {
    // ways[b][u] counts the orders of b base runs and the head runs so far in which u pairs have
    // the base run above the head run. The greatest run is either a head run, which adds no such
    // pair, or a base run, which adds one for each head run.
    size_t width = base_runs * head_runs + 1;
    double *ways = jd_alloc((base_runs + 1) * width, sizeof *ways);
    for (size_t b = 0; b <= base_runs; b++) ways[b * width] = 1;
    for (size_t h = 1; h <= head_runs; h++)
        for (size_t b = 1; b <= base_runs; b++)
            for (size_t u = h; u <= b * h; u++)
                ways[b * width + u] += ways[(b - 1) * width + u - h];

    const double *counts = &ways[base_runs * width];
    double all = 0, tail = 0;
    for (size_t u = 0; u < width; u++) all += counts[u];
    size_t rank = 0;
    while (rank < width && (tail += counts[rank]) / all <= risk) rank++;
    free(ways);
    return rank;
}

double difference_of(double base, double head, shift_scale scale) {
    if (scale == IN_UNITS || head == base) return head - base;
    return base != 0 ? (head - base) * 100 / fabs(base) : copysign(INFINITY, head);
}

estimate estimate_shift(const run_values *base, const run_values *head, shift_scale scale,
                        size_t low_rank, size_t high_rank) {
    double pairs[RUN_LIMIT * RUN_LIMIT];
    size_t count = 0;
    for (size_t b = 0; b < base->count; b++)
        for (size_t h = 0; h < head->count; h++)
            pairs[count++] = difference_of(base->items[b], head->items[h], scale);
    estimate shift = {sort_for_median(pairs, count), NAN, NAN};
    if (low_rank && low_rank <= count) shift.low = pairs[low_rank - 1];
    if (high_rank && high_rank <= count) shift.high = pairs[count - high_rank];
    return shift;
}

// ---- The level of one side

// The chance that |t| is below sqrt(degrees) * tan(angle). For whole degrees it is a finite series
// in the cosine, of the odd powers or of the even ones.
static double student_central(size_t degrees, double angle) {
    bool is_odd = degrees % 2;
    double cosine = cos(angle), term = is_odd ? cosine : 1, sum = 0;
    for (size_t power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / HALF_PI : sin(angle) * sum;
}

double student_quantile(size_t degrees, double risk) {
    double low = 0, high = HALF_PI;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (low + high) / 2;
        *(student_central(degrees, middle) < 1 - 2 * risk ? &low : &high) = middle;
    }
    return sqrt((double)degrees) * tan(high);
}

size_t wild_run_limit(size_t runs) { return runs < 3 ? 0 : GREATER(runs / 5, 1); }

// It sums distances from the median, so that equal runs give exactly their value.
static double sort_for_level(run_values *values) {
    double median = sort_for_median(values->items, values->count), sum = 0;
    size_t cut = wild_run_limit(values->count);
    for (size_t i = cut; i < values->count - cut; i++) sum += values->items[i] - median;
    return median + sum / (double)GREATER(values->count - 2 * cut, 1);
}

double level_of(run_values values) { return sort_for_level(&values); }

estimate estimate_level(run_values values, double low_risk, double high_risk) {
    double level = sort_for_level(&values), sum = 0, squares = 0;
    size_t count = values.count, cut = wild_run_limit(count), kept = count - 2 * cut;
    if (count < 4) return (estimate){level, NAN, NAN};
    // The runs that were cut count towards the variance as copies of the nearest that were kept.
    for (size_t i = 0; i < count; i++) {
        double distance = values.items[LESSER(GREATER(i, cut), count - cut - 1)] - level;
        sum += distance;
        squares += distance * distance;
    }
    double error = sqrt(fmax(squares - sum * sum / (double)count, 0) / (double)(kept * (kept - 1)));
    return (estimate){level, level - error * student_quantile(kept - 1, low_risk),
                      level + error * student_quantile(kept - 1, high_risk)};
}
