#include "support.h"

void assert_same_results(const fpi_results *a, const fpi_results *b, const char *file, int line) {
    size_t count = fpi_results_count(a);
    if (fpi_results_status(a) != fpi_results_status(b) || count != fpi_results_count(b))
        ck_abort_msg("%s:%d: %zu candidates (%s) against %zu (%s)", file, line, count,
                     fpi_status_text(fpi_results_status(a)), fpi_results_count(b),
                     fpi_status_text(fpi_results_status(b)));
    const uint64_t *ids[] = {fpi_results_ids(a), fpi_results_ids(b)};
    const double *scores[] = {fpi_results_scores(a), fpi_results_scores(b)};
    for (size_t i = 0; i < count; i++)
        if (ids[0][i] != ids[1][i] || scores[0][i] != scores[1][i])
            ck_abort_msg("%s:%d: rank %zu has id %ju (%.17g) against id %ju (%.17g)", file, line,
                         i + 1, (uintmax_t)ids[0][i], scores[0][i], (uintmax_t)ids[1][i],
                         scores[1][i]);
}
