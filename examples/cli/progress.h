/* One line on standard error that says how long the work will take, on a terminal only. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* All zero is a line that has not been used. */
struct progress {
    const char *stage;
    double fraction;
    double stage_began, next_draw;
    bool visible;
};

double seconds_now(void);

/* A `fraction` that falls starts the stage again. */
void progress_show(struct progress *line, const char *stage, double fraction);

/* For input of unknown length. */
void progress_count(struct progress *line, const char *stage, uint64_t prints);

/* Call before writing anything else. */
void progress_hide(struct progress *line);

/* An fpi_progress_fn whose `user` is the line. */
int32_t progress_callback(void *user, const char *stage, double fraction);

#endif
