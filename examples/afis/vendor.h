/* What a vendor has before it takes up fpindex: a template, a matcher and a database. */
#ifndef VENDOR_H
#define VENDOR_H

#include <stdbool.h>
#include <stdint.h>

enum { VENDOR_MOST_POINTS = 160, VENDOR_DPI = 1000, FINGERS = 10 };

typedef struct vendor_point {
    int16_t x, y;      /* from the top left */
    uint8_t direction; /* clockwise, 256 to the turn */
    uint8_t quality;
} vendor_point;

typedef struct vendor_template {
    uint32_t count;
    vendor_point points[VENDOR_MOST_POINTS];
} vendor_template;

/* Stands in for a scanner and an extractor: the prints are generated. Fingers count from 0. */
vendor_template vendor_capture(uint64_t person, uint32_t finger, uint32_t take, bool latent);

double vendor_match(const vendor_template *probe, const vendor_template *print);

typedef enum change_kind { ENROL_PERSON, KEEP_LATENT, ERASE_PERSON } change_kind;

typedef struct change {
    uint64_t subject;
    change_kind kind;
    uint32_t count;
    vendor_template templates[FINGERS];
} change;

/* The database is a file of changes, numbered from 1. Any failure ends the program. */
int database_open(const char *path);
uint64_t database_last(int database);
void database_read(int database, uint64_t number, change *entry);

/* Durable once it returns. */
void database_write(int database, uint64_t number, const change *entry);

#endif
