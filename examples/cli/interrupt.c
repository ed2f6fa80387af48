#include "interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <unistd.h>

/* A pipe that has stalled never reaches the next check. */
enum { GRACE_SECONDS = 2 };

static _Atomic(fpi_cancellation *) switch_to_throw;
static atomic_int cause;
static atomic_bool patient;

int interruption(void) {
    return cause;
}

void await_library(bool writing) {
    patient = writing;
}

static void request_stop(int number) {
    cause = number;
    fpi_cancellation_request(switch_to_throw);
    alarm(GRACE_SECONDS);
}

static void on_alarm(int number) {
    static const char message[] = "fpindex: the deadline passed\n";
    if (!cause)
        request_stop(number);
    else if (!patient && cause != SIGALRM)
        raise(cause); /* its handler was reset on delivery */
    else if (!patient)
        _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 1 : EXIT_DEADLINE);
}

void catch_interrupts(fpi_cancellation *cancellation, uint64_t deadline) {
    switch_to_throw = cancellation;
    if (!cancellation)
        return;
    const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = request_stop,
                                   .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
    struct timeval delay = {(time_t)(deadline / 1000), (suseconds_t)(deadline % 1000 * 1000)};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = delay}, NULL);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(numbers[i], &once, NULL);
    }
}
