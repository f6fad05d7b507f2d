// Estimates from a few runs that an outlier among them does not move.
//
// A risk is the chance that the truth lies beyond one end of an interval.
//
// A change is the Hodges-Lehmann shift, whose interval assumes only that both sides have the same
// shape of noise. One side's value, as for a budget, is a trimmed mean with an approximate
// interval. Ranks would not do there, because seven runs on their own never reach a risk under 1 in
// 128.
#ifndef JUDDER_COMPARE_STATISTICS_H
#define JUDDER_COMPARE_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum { RUN_LIMIT = 64 }; // on one side

// A number from each run. None is NaN.
typedef struct {
    double items[RUN_LIMIT];
    size_t count;
} run_values;

void sort_values(run_values *values);

// An end is NaN if the runs are too few to give it.
typedef struct {
    double value, low, high;
} estimate;

// Which of the differences between runs, counting inward from 1, is the end of an interval with at
// most this risk, by the exact distribution of the Mann-Whitney statistic. 0 if none is.
size_t shift_rank(size_t base_runs, size_t head_runs, double risk);

typedef enum { IN_UNITS, IN_PERCENT } shift_scale;

double difference_of(double base, double head, shift_scale scale);

// The Hodges-Lehmann shift: the median of the differences between each head run and each base run.
// A rise from 0 is infinite in percent. Neither side may be empty.
estimate estimate_shift(const run_values *base, const run_values *head, shift_scale scale,
                        size_t low_rank, size_t high_rank);

// What Student's t exceeds with this chance, which is below a half.
double student_quantile(size_t degrees, double risk);

// How many runs at each end may be wild: a fifth, and of three or more at least one.
size_t wild_run_limit(size_t runs);
// The trimmed mean, which is without those. NaN if there are no runs.
double level_of(run_values values);
// The same with the interval of Tukey and McLaughlin, which takes four runs.
estimate estimate_level(run_values values, double low_risk, double high_risk);

#endif
