/* Writes generated prints to standard output as ISO 19794-2:2005 records. */
#include "fingers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: simulate rolled|plain|latent COUNT STEP TAKE\n"
    "           impression TAKE of the generated fingers 0, STEP, 2 STEP and so on\n"
    "       simulate cut COUNT STEP INPUT...\n"
    "           latents cut from the prints 0, STEP, 2 STEP and so on of the input\n";

static void put_big_endian(unsigned long value, int bytes) {
    while (bytes--)
        putchar((int)(value >> 8 * bytes & 0xff));
}

static unsigned long whole_pixel(float coordinate) {
    return (unsigned long)lroundf(fminf(fmaxf(coordinate, 0), FPI_MAX_COORDINATE));
}

static void put_record(const simulated_print *print) {
    const unsigned long side = 1024, pixels_per_cm = 197;
    fwrite("FMR\0 20", 1, 8, stdout);
    put_big_endian(30 + 6 * print->count, 4);
    put_big_endian(0, 2); /* no particular device */
    put_big_endian(side << 16 | side, 4);
    put_big_endian(pixels_per_cm << 16 | pixels_per_cm, 4);
    put_big_endian(1 << 8, 2); /* one view */
    put_big_endian(print->impression, 2);
    put_big_endian(print->count, 2);
    for (size_t i = 0; i < print->count; i++) {
        const fpi_minutia *minutia = &print->minutiae[i];
        put_big_endian((unsigned long)minutia->type << 14 | whole_pixel(minutia->x), 2);
        put_big_endian(whole_pixel(minutia->y), 2);
        put_big_endian((unsigned long)lroundf(minutia->angle * 256 / 360), 1);
        put_big_endian(minutia->quality, 1);
    }
    put_big_endian(0, 2); /* no extended data */
}

struct selection {
    uint64_t count, step, seen;
};

static fpi_status cut_from_reader(fpi_reader *reader, fpi_prints *prints,
                                  struct selection *selection, fpi_error *error) {
    while (selection->seen < selection->count * selection->step) {
        fpi_prints_clear(prints);
        fpi_status status = fpi_reader_read(reader, prints, 1, error);
        if (status != FPI_OK || fpi_prints_count(prints) == 0)
            return status;
        if (selection->seen++ % selection->step != 0)
            continue;
        size_t count;
        const fpi_minutia *minutiae = fpi_prints_minutiae(prints, 0, &count);
        simulated_print latent = {.impression = FPI_IMPRESSION_LATENT};
        if (count)
            simulate_latent_of(minutiae, count, selection->seen, &latent);
        put_record(&latent);
    }
    return FPI_OK;
}

static int cut_latents(struct selection selection, char **paths) {
    fpi_error error;
    fpi_context *context;
    fpi_prints *prints = NULL;
    fpi_status status = fpi_context_create(NULL, 1, &context, &error);
    if (status == FPI_OK)
        status = fpi_prints_create(context, &prints, &error);
    for (; status == FPI_OK && *paths; paths++) {
        fpi_reader *reader;
        status = fpi_reader_open(context, *paths, NULL, &reader, &error);
        if (status == FPI_OK)
            status = cut_from_reader(reader, prints, &selection, &error);
        fpi_reader_release(reader);
    }
    fpi_prints_release(prints);
    fpi_context_release(context);
    if (status != FPI_OK)
        fprintf(stderr, "simulate: %s\n", error.message);
    return status == FPI_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int generate(struct selection selection, const char *kind_name, uint32_t take) {
    static const char *const names[] = {
        [SIMULATED_ROLLED] = "rolled", [SIMULATED_PLAIN] = "plain", [SIMULATED_LATENT] = "latent"};
    for (simulated_kind kind = SIMULATED_ROLLED; kind <= SIMULATED_LATENT; kind++) {
        if (strcmp(kind_name, names[kind]) != 0)
            continue;
        for (uint64_t i = 0; i < selection.count; i++) {
            simulated_print print;
            simulate_print(i * selection.step, take, kind, &print);
            put_record(&print);
        }
        return EXIT_SUCCESS;
    }
    fputs(USAGE, stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs(USAGE, stderr);
        return EXIT_FAILURE;
    }
    struct selection selection = {strtoull(argv[2], NULL, 10), strtoull(argv[3], NULL, 10), 0};
    int status = strcmp(argv[1], "cut") == 0
                     ? cut_latents(selection, argv + 4)
                     : generate(selection, argv[1], (uint32_t)strtoul(argv[4], NULL, 10));
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    perror("simulate: standard output");
    return EXIT_FAILURE;
}
