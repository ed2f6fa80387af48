#include "match.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void write_pairs(output_format format, const fpi_minutia_pair *pairs, size_t count,
                        char *text) {
    bool json = format == FORMAT_JSON;
    text = stpcpy(text, json ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        if (i)
            text = stpcpy(text, json ? ", " : " ");
        text += sprintf(text, json ? "[%u, %u]" : "%u=%u", pairs[i].probe, pairs[i].candidate);
    }
    stpcpy(text, json ? "]" : "");
}

void set_match(struct listing *listing, int column, const fpi_match *match,
               struct match_text *text) {
    size_t count;
    const fpi_minutia_pair *pairs = fpi_match_pairs(match, &count);
    double pose[3];
    for (int i = 0; i < 3; i++) {
        pose[i] = fpi_match_get(match, (uint32_t)(FPI_MATCH_ROTATION + i));
        if (fabs(pose[i]) < 0.05)
            pose[i] = 0; /* rather than -0.0 */
        set_number(listing, column + i, "%.2f", pose[i]);
        if (count == 0 || !isfinite(pose[i]))
            set_text(listing, column + i, NULL);
    }
    write_pairs(listing->format, pairs, count, text->pairs);
    set_text(listing, column + 3, text->pairs);
    bool mirrored = (uint32_t)fpi_match_get(match, FPI_MATCH_FLAGS) & FPI_CANDIDATE_MIRRORED;
    if (count)
        snprintf(text->pose, sizeof text->pose, "%srotation %.1f, shift (%.1f, %.1f), %zu pairs",
                 mirrored ? "mirrored, " : "", pose[0], pose[1], pose[2], count);
    else
        strcpy(text->pose, "no minutiae are paired");
}

void set_marked_rate(struct listing *listing, int column, double rate, uint32_t flags) {
    bool extrapolated = flags & FPI_CANDIDATE_EXTRAPOLATED;
    set_rate(listing, column, rate);
    set_flag(listing, column + 1, extrapolated);
    if (listing->format == FORMAT_TABLE && isfinite(rate))
        set_number(listing, column, "%.2g%c", rate, extrapolated ? '*' : ' ');
}

void explain_marks(const struct listing *listing, uint32_t flags) {
    if (listing->format == FORMAT_TABLE && flags & FPI_CANDIDATE_EXTRAPOLATED)
        puts("* extrapolated beyond the calibration's data");
}
