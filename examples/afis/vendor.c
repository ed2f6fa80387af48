#include "vendor.h"

#include "fingers.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

vendor_template vendor_capture(uint64_t person, uint32_t finger, uint32_t take, bool latent) {
    simulated_print print;
    simulate_print(person * FINGERS + finger, take, latent ? SIMULATED_LATENT : SIMULATED_ROLLED,
                   &print);
    vendor_template made = {.count = (uint32_t)print.count};
    for (size_t i = 0; i < print.count; i++) {
        fpi_minutia seen = print.minutiae[i];
        made.points[i] = (vendor_point){(int16_t)(seen.x * VENDOR_DPI / 500),
                                        (int16_t)(seen.y * VENDOR_DPI / 500),
                                        (uint8_t)lroundf(-seen.angle * 256 / 360), seen.quality};
    }
    return made;
}

/* How well the probe's points land on the print's, with `from` laid on `to`. */
static double overlap(const vendor_template *probe, const vendor_template *print, vendor_point from,
                      vendor_point to) {
    uint8_t turn = (uint8_t)(to.direction - from.direction);
    double cosine = cos(turn * M_PI / 128), sine = sin(turn * M_PI / 128), sum = 0;
    for (const vendor_point *a = probe->points; a < probe->points + probe->count; a++) {
        double x = to.x + (a->x - from.x) * cosine - (a->y - from.y) * sine;
        double y = to.y + (a->x - from.x) * sine + (a->y - from.y) * cosine, best = 0;
        for (const vendor_point *b = print->points; b < print->points + print->count; b++) {
            double fit = 1 - ((b->x - x) * (b->x - x) + (b->y - y) * (b->y - y)) / (40 * 40);
            if (fit > best && abs((int8_t)(b->direction - a->direction - turn)) < 16)
                best = fit;
        }
        sum += best;
    }
    return sum;
}

double vendor_match(const vendor_template *probe, const vendor_template *print) {
    double best = 0;
    for (uint32_t i = 0; i < probe->count; i++)
        for (uint32_t j = 0; j < print->count; j++)
            best = fmax(best, overlap(probe, print, probe->points[i], print->points[j]));
    return best;
}

int database_open(const char *path) {
    int database = open(path, O_RDWR | O_CREAT, 0600), folder = open(".", O_RDONLY);
    if (database < 0 || flock(database, LOCK_EX) != 0 || fsync(folder) != 0)
        err(1, "%s", path);
    close(folder);
    return database;
}

/* A change that a crash cut short does not count, and the next one overwrites it. */
uint64_t database_last(int database) {
    return (uint64_t)lseek(database, 0, SEEK_END) / sizeof(change);
}

static off_t place_of(uint64_t number) {
    return (off_t)((number - 1) * sizeof(change));
}

void database_read(int database, uint64_t number, change *entry) {
    bool sound = pread(database, entry, sizeof *entry, place_of(number)) == sizeof *entry &&
                 entry->kind <= ERASE_PERSON && entry->count <= FINGERS;
    for (int i = 0; sound && i < FINGERS; i++)
        sound = entry->templates[i].count <= VENDOR_MOST_POINTS;
    if (!sound)
        errx(1, "change %llu of the database is damaged", (unsigned long long)number);
}

void database_write(int database, uint64_t number, const change *entry) {
    if (pwrite(database, entry, sizeof *entry, place_of(number)) != sizeof *entry ||
        fsync(database) != 0)
        err(1, "cannot write to the database");
}
