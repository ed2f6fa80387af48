#include "progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const double QUIET_SECONDS = 0.4, REDRAW_SECONDS = 0.1;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static bool is_due(struct progress *line, const char *stage, double fraction) {
    double now = seconds_now();
    if (!line->stage)
        line->next_draw = now + QUIET_SECONDS;
    if (!line->stage || strcmp(stage, line->stage) != 0 || fraction < line->fraction)
        line->stage_began = now;
    line->stage = stage;
    line->fraction = fraction;
    if (now < line->next_draw)
        return false;
    line->next_draw = now + REDRAW_SECONDS;
    line->visible = isatty(STDERR_FILENO);
    return line->visible;
}

static void estimate(char *text, size_t size, double elapsed, double fraction) {
    if (elapsed < QUIET_SECONDS || fraction < 1e-6)
        return;
    long seconds = (long)(elapsed * (1 - fraction) / fraction) + 1;
    if (seconds < 100)
        snprintf(text, size, "  about %ld s left", seconds);
    else if (seconds < 100 * 60)
        snprintf(text, size, "  about %ld min left", (seconds + 30) / 60);
    else
        snprintf(text, size, "  about %.1f h left", (double)seconds / 3600);
}

void progress_show(struct progress *line, const char *stage, double fraction) {
    static const char full[] = "####################";
    const int width = sizeof full - 1;
    if (!is_due(line, stage, fraction))
        return;
    char left[48] = "";
    estimate(left, sizeof left, seconds_now() - line->stage_began, fraction);
    fprintf(stderr, "\r%-9s [%-*.*s] %3d%%%s\033[K", stage, width, (int)(fraction * width), full,
            (int)(fraction * 100), left);
    fflush(stderr);
}

void progress_count(struct progress *line, const char *stage, uint64_t prints) {
    if (!is_due(line, stage, 0))
        return;
    fprintf(stderr, "\r%-9s %" PRIu64 " prints so far\033[K", stage, prints);
    fflush(stderr);
}

void progress_hide(struct progress *line) {
    if (line->visible) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
        line->next_draw = 0;
    }
    line->visible = false;
}

int32_t progress_callback(void *user, const char *stage, double fraction) {
    progress_show(user, stage, fraction);
    return 0;
}
