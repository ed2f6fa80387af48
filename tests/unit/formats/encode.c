#include "encode.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void patch(bytes *out, size_t place, uint64_t value, int width) {
    for (; width--; value >>= 8)
        out->data[place + (size_t)width] = (uint8_t)value;
}

void put(bytes *out, uint64_t value, int width) {
    patch(out, out->size, value, width);
    out->size += (size_t)width;
}

void put_bytes(bytes *out, const void *data, size_t size) {
    for (size_t i = 0; i < size; i++)
        put(out, ((const uint8_t *)data)[i], 1);
}

void put_text(bytes *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    out->size += (size_t)vsnprintf((char *)out->data + out->size, sizeof out->data - out->size,
                                   format, arguments);
    va_end(arguments);
}

specimen specimen_of(uint64_t number, size_t most) {
    float shift = (float)(number % 50);
    specimen made = {.finger = (uint8_t)(1 + number % 10),
                     .core = {500 + shift, 480, 90, 1},
                     .delta = {600, 700 + shift, {90, 180, 270}, 1}};
    simulate_print(number, 0, SIMULATED_ROLLED, &made.print);
    made.print.count = made.print.count < most ? made.print.count : most;
    for (size_t i = 0; i < SPECIMEN_RIDGE_COUNTS; i++)
        made.ridge_counts[i] = (fpi_ridge_count){i, i + 2, 1 + (number + i) % 14};
    return made;
}

typedef struct units {
    double x, y; /* for each pixel at 500 dpi */
    int turn;
    bool is_ansi;
} units;

static void put_place(bytes *out, units unit, uint32_t flags, float x, float y) {
    put(out, flags << 14 | (uint64_t)lround(x * unit.x), 2);
    put(out, lround(y * unit.y), 2);
}

static long angle_in(int turn, float degrees) {
    return (lround(degrees * (double)turn / 360) % turn + turn) % turn;
}

static void put_extended_data(bytes *out, units unit, const specimen *view) {
    enum { RIDGE_AREA = 5 + 3 * SPECIMEN_RIDGE_COUNTS, CORE_AREA = 4 + 6 + 8 };
    put(out, RIDGE_AREA + CORE_AREA, 2);
    put(out, (uint64_t)1 << 24 | RIDGE_AREA << 8, 5);
    for (const fpi_ridge_count *c = view->ridge_counts;
         c < view->ridge_counts + SPECIMEN_RIDGE_COUNTS; c++)
        put(out, (c->from + 1) << 16 | (c->to + 1) << 8 | c->count, 3);
    put(out, 2 << 16 | CORE_AREA, 4);
    put(out, unit.is_ansi << 6 | 1, 1);
    put_place(out, unit, !unit.is_ansi, view->core.x, view->core.y);
    put(out, angle_in(unit.turn, view->core.angle), 1);
    put(out, unit.is_ansi << 6 | 1, 1);
    put_place(out, unit, !unit.is_ansi, view->delta.x, view->delta.y);
    for (int i = 0; i < 3; i++)
        put(out, angle_in(unit.turn, view->delta.angles[i]), 1);
}

static void put_minutiae(bytes *out, units unit, const simulated_print *print, bool qualities) {
    for (const fpi_minutia *m = print->minutiae; m < print->minutiae + print->count; m++) {
        put_place(out, unit, m->type, m->x, m->y);
        put(out, angle_in(unit.turn, m->angle), 1);
        put(out, m->quality, qualities);
    }
}

static void put_view_header(bytes *out, edition kind, units unit, uint32_t resolution,
                            const specimen *view) {
    if (kind <= ANSI_2004_LONG) {
        put(out, view->finger << 16 | 3 << 12 | view->print.impression << 8 | 254, 3);
    } else if (kind >= ANSI_2009) {
        put(out, view->finger << 24 | 3 << 16 | view->print.impression << 8 | 254, 4);
        put(out, 0x00330001, 4);
        put_place(out, unit, 0, SPECIMEN_WIDTH, SPECIMEN_HEIGHT);
        put(out, resolution, 4);
    } else {
        put(out, 0, 4 + 9 + 5); /* length, date and device */
        put(out, kind == ISO_2011 ? 0x015a00330001 : 0, kind == ISO_2011 ? 6 : 1);
        put(out, 0x01004001, kind == ISO_2011 ? 4 : 0);
        put(out, view->finger << 8 | 3, 2);
        put(out, resolution, 4);
        put(out, view->print.impression, 1);
        put_place(out, unit, 0, SPECIMEN_WIDTH, SPECIMEN_HEIGHT);
        put(out, kind == ISO_2011 ? 0x60 : 0x50, 1);
    }
    put(out, view->print.count, 1);
}

static double per_pixel(int per_cm) {
    return per_cm % 197 ? per_cm * 2.54 / 500 : per_cm / 197.0;
}

void put_finger_record(bytes *out, edition kind, const specimen *views, size_t count, int x_per_cm,
                       int y_per_cm) {
    bool is_2011 = kind == ISO_2011 || kind == ISO_2011_TERSE,
         is_ansi = kind != ISO_2005 && !is_2011;
    units unit = {per_pixel(x_per_cm), per_pixel(y_per_cm), is_ansi ? 180 : 256, is_ansi};
    uint32_t resolution = (uint32_t)x_per_cm << 16 | (uint32_t)y_per_cm;
    size_t start = out->size;
    int length_width = kind == ANSI_2004 ? 2 : kind == ANSI_2004_LONG ? 6 : 4;
    put_bytes(out, "FMR", 4);
    put_bytes(out, kind <= ANSI_2004_LONG ? " 20" : kind == ANSI_2009_AM1 ? "035" : "030", 4);
    put(out, 0, length_width);
    put(out, 0x00330502, is_ansi ? 4 : 0); /* vendor and product */
    put(out, 0, is_2011 ? 0 : kind == ANSI_2009 || kind == ANSI_2009_AM1 ? 3 : 2);
    if (kind <= ANSI_2004_LONG) {
        put_place(out, unit, 0, SPECIMEN_WIDTH, SPECIMEN_HEIGHT);
        put(out, resolution, 4);
    }
    put(out, count << 8 | (kind == ISO_2011), is_2011 ? 3 : 2);
    for (const specimen *view = views; view < views + count; view++) {
        size_t view_start = out->size;
        put_view_header(out, kind, unit, resolution, view);
        put_minutiae(out, unit, &view->print, kind != ISO_2011_TERSE);
        put_extended_data(out, unit, view);
        patch(out, view_start, out->size - view_start, is_2011 ? 4 : 0);
    }
    patch(out, start + 8, out->size - start, length_width);
}

void put_card(bytes *out, bool compact, const simulated_print *print) {
    if (!compact)
        put_minutiae(out, (units){5.08, 5.08, 256, false}, print, false);
    for (const fpi_minutia *m = print->minutiae; compact && m < print->minutiae + print->count;
         m++) {
        put(out, lround(m->x * 0.508), 1);
        put(out, lround(m->y * 0.508), 1);
        put(out, m->type << 6 | angle_in(64, m->angle), 1);
    }
}

static void put_object_length(bytes *out, size_t length) {
    put(out, length < 128 ? 0 : length < 256 ? 0x81 : 0x82, length >= 128);
    put(out, length, length < 256 ? 1 : 2);
}

void put_card_template(bytes *out, bool compact, const simulated_print *print) {
    size_t size = print->count * (compact ? 3 : 5);
    put(out, 0x7f2e, 2);
    put_object_length(out, size + 2 + (size >= 128) + (size >= 256));
    put(out, 0x81, 1);
    put_object_length(out, size);
    put_card(out, compact, print);
}

void put_base64(bytes *out, const void *data, size_t size, size_t width, const char *line_end) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *source = data;
    size_t length = (size + 2) / 3 * 4;
    for (size_t i = 0; i < length; i++) {
        size_t at = i * 6 / 8;
        unsigned pair = (at < size ? source[at] << 8 : 0) | (at + 1 < size ? source[at + 1] : 0);
        put(out, at < size ? DIGITS[pair >> (10 - i * 6 % 8) & 63] : '=', 1);
        if (i + 1 == length || (width && (i + 1) % width == 0))
            put_text(out, "%s", line_end);
    }
}

static void put_type9_place(bytes *out, block kind, float x, float y) {
    if (kind == M1)
        put_text(out, "%ld~%ld", lroundf(x), lroundf(y));
    else if (kind == EFS)
        put_text(out, "%ld~%ld", lround(x * 5.08) - 200, lround(y * 5.08) - 100);
    else
        put_text(out, "%04ld%04ld", lround(x * 5.08),
                 lround((kind == STANDARD ? SPECIMEN_HEIGHT - y : y) * 5.08));
}

static void put_type9_angle(bytes *out, block kind, const char *before, float degrees) {
    put_text(out, "%s%03ld", before,
             angle_in(kind == M1 ? 180 : 360, degrees + (kind == STANDARD ? 180 : 0)));
}

static void put_type9_minutia(bytes *out, block kind, const specimen *view, size_t i) {
    const fpi_minutia *m = &view->print.minutiae[i];
    put_text(out, "%s", i ? "|" : "");
    if (kind != EFS)
        put_text(out, "%03zu~", i + 1);
    put_type9_place(out, kind, m->x, m->y);
    put_type9_angle(out, kind, kind >= M1 ? "~" : "", m->angle);
    const fpi_ridge_count *count = i < SPECIMEN_RIDGE_COUNTS ? &view->ridge_counts[i] : NULL;
    int to = count ? count->to + 1 : 255, ridges = count ? count->count : 15;
    if (kind == M1)
        put_text(out, "~%d~%d", m->type, m->quality);
    else if (kind == EFS)
        put_text(out, "~%c", "XEB"[m->type]);
    else if (kind == IAFIS)
        put_text(out, "~00~%c~25515~%03d%02d~10110011", "CAB"[m->type], to, ridges);
    else
        put_text(out, "~0~%c~0,0~%d,%d", "DAB"[m->type], to, ridges);
}

static void put_type9_extras(bytes *out, block kind, const specimen *view) {
    static const int CORES[] = {8, 21, 139, 320};
    put_text(out, ";9.%03d:", CORES[kind]);
    put_type9_place(out, kind, view->core.x, view->core.y);
    if (kind != STANDARD)
        put_type9_angle(out, kind, "~", view->core.angle);
    put_text(out, ";9.%03d:", CORES[kind] + 1);
    put_type9_place(out, kind, view->delta.x, view->delta.y);
    for (int i = 0; kind != STANDARD && i < 3; i++)
        put_type9_angle(out, kind, kind == M1 && i == 1 ? ";9.141:" : "~", view->delta.angles[i]);
    put_text(out, "%s", kind == M1 ? ";9.138:2~0~0|1~255~15|" : kind == EFS ? ";9.333:" : "");
    for (size_t i = 0; kind >= M1 && i < SPECIMEN_RIDGE_COUNTS; i++) {
        const fpi_ridge_count *c = &view->ridge_counts[i];
        put_text(out, "%s%d~%d~%d", i ? "|" : "", c->from + 1, c->to + 1, c->count);
    }
}

const char *type9_of(block kind, int idc, const specimen *view, const char *more_fields) {
    static const int FINGER[] = {6, 14, 134, 302}, COUNT[] = {10, 15, 136},
                     LIST[] = {12, 23, 137, 331};
    static char texts[8][16 << 10];
    static size_t calls;
    static bytes out;
    out.size = 0;
    /* The caller's fields come first, where they take the place of those below. */
    put_text(&out, "9.002:%02d%s%s;9.003:%d;9.%03d:%d", idc, *more_fields ? ";" : "", more_fields,
             view->print.impression, FINGER[kind], view->finger);
    if (kind == EFS)
        put_text(&out, ";9.300:5000~5500~200~100");
    else
        put_text(&out, ";9.%03d:%zu", COUNT[kind], view->print.count);
    if (kind == M1)
        put_text(&out, ";9.128:1100;9.129:1200;9.130:2;9.131:197;9.132:197");
    put_type9_extras(&out, kind, view);
    put_text(&out, ";9.%03d:", LIST[kind]);
    for (size_t i = 0; i < view->print.count; i++)
        put_type9_minutia(&out, kind, view, i);
    return memcpy(texts[calls++ % 8], out.data, out.size + 1);
}

static void put_tagged(bytes *out, long type, const char *fields) {
    int start = snprintf(NULL, 0, "%ld.001:00000000;", type);
    put_text(out, "%ld.001:%08zu\x1d", type, (size_t)start + strlen(fields) + 1);
    for (; *fields; fields++)
        put(out,
            *fields == ';'   ? 0x1d
            : *fields == '|' ? 0x1e
            : *fields == '~' ? 0x1f
                             : *fields,
            1);
    put(out, 0x1c, 1);
}

static void put_type4(bytes *out, long idc) {
    put(out, 18 + 4, 4);
    put(out, (uint64_t)idc << 8 | 1, 2);
    put(out, 0x02ffffffffff00, 7); /* the finger, and the flag for 500 dpi */
    put(out, (uint64_t)SPECIMEN_WIDTH << 24 | SPECIMEN_HEIGHT << 8, 5);
    put(out, 0x1c1d1e1f, 4);
}

void put_transaction(bytes *out, const char *const *records) {
    static bytes header;
    size_t count = 0;
    while (records[count])
        count++;
    header.size = 0;
    put_text(&header, "1.002:0201;1.011:00.00;1.012:00.00;1.003:1~%zu", count);
    for (size_t i = 0; i < count; i++)
        put_text(&header, "|%ld~%zu", strtol(records[i], NULL, 10), i);
    put_tagged(out, 1, (const char *)header.data);
    for (size_t i = 0; i < count; i++) {
        char *rest;
        long type = strtol(records[i], &rest, 10);
        if (type == 4)
            put_type4(out, strtol(rest + 1, NULL, 10));
        else
            put_tagged(out, type, records[i]);
    }
}
