/* Writes simulated rolled prints in a binary format: encode_samples FORMAT COUNT */
#include "encode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool encode(bytes *out, const char *format, const specimen *view) {
    static const char *const EDITION_NAMES[EDITIONS] = {
        [ANSI_2004] = "ansi-2004", [ISO_2011] = "iso-2011", [ANSI_2009] = "ansi-2009"};
    static const char *const BLOCK_NAMES[BLOCKS] = {[STANDARD] = "ansi-nist-standard",
                                                    [IAFIS] = "ansi-nist-iafis",
                                                    [M1] = "ansi-nist-m1",
                                                    [EFS] = "ansi-nist-efs"};
    out->size = 0;
    for (edition kind = 0; kind < EDITIONS; kind++)
        if (EDITION_NAMES[kind] && strcmp(format, EDITION_NAMES[kind]) == 0)
            put_finger_record(out, kind, view, 1, 197, 197);
    for (block kind = 0; kind < BLOCKS; kind++)
        if (strcmp(format, BLOCK_NAMES[kind]) == 0)
            PUT_TRANSACTION(out, type9_of(kind, 1, view, ""));
    bool compact = strcmp(format, "iso-card-compact") == 0;
    if (compact || strcmp(format, "iso-card-normal") == 0)
        put_card_template(out, compact, &view->print);
    return out->size > 0;
}

int main(int argc, char **argv) {
    static bytes out;
    if (argc != 3)
        return EXIT_FAILURE;
    for (uint64_t number = 0; number < strtoull(argv[2], NULL, 10); number++) {
        specimen view = specimen_of(number, UINT8_MAX);
        if (!encode(&out, argv[1], &view) || !fwrite(out.data, out.size, 1, stdout))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
