#include "encode.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"iso-2005", "iso-2011", "ansi-2004", "ansi-2009"};
    fuzz_reader(data, size, size % 16 < 4 ? NAMES[size % 16] : NULL, NULL);
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static bytes out;
    const specimen views[] = {specimen_of(1, 8), specimen_of(2, 9)};
    for (edition kind = 0; kind < EDITIONS; kind++) {
        out.size = 0;
        put_finger_record(&out, kind, views, 2, 197, 394);
        put_finger_record(&out, kind, views, 1, 197, 197);
        put(&out, 0, (int)(20 - out.size % 16)); /* to a size at which no format is named */
        seed(out.data, out.size);
    }
}
