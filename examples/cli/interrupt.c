#include "interrupt.h"

#include <signal.h>
#include <stddef.h>
#include <unistd.h>

/* A pipe that has stalled never reaches the next check. */
enum { GRACE_SECONDS = 3 };

static volatile sig_atomic_t deferred;

bool interrupted(void) {
    return deferred != 0;
}

void obey_interrupt(void) {
    if (deferred)
        raise(deferred); /* its handler was reset on delivery */
}

static void end_grace(int number) {
    (void)number;
    obey_interrupt();
}

static void defer(int number) {
    deferred = number;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = end_grace}, NULL);
    alarm(GRACE_SECONDS);
}

void defer_interrupts(void) {
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = defer, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &once, NULL);
    }
}
