#include "encode.h"
#include "fuzz.h"

#include <string.h>

/* Few mutations keep a record's length true, so an input is also tried as the fields of one. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static bytes out;
    static char fields[1 << 16];
    if (size < 2 || size >= sizeof fields || memcmp(data, "9.", 2) != 0) {
        fuzz_reader(data, size, NULL, NULL);
        return 0;
    }
    memcpy(fields, data, size);
    fields[size] = '\0';
    out.size = 0;
    PUT_TRANSACTION(&out, TYPE14, fields);
    fuzz_reader(out.data, out.size, NULL, NULL);
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static const char *const MARKUPS[BLOCKS] = {
        "9.006:2|3", "9.003:4;9.018:00000000|40000000|40004000;9.020:20", "9.130:0",
        "9.300:900~900~5~5~0,0-900,0-900,900;9.301:-30~10;9.302:2~DST|28;9.315:U"};
    static bytes out;
    const specimen view = specimen_of(1, 8);
    for (block kind = 0; kind < BLOCKS; kind++) {
        const char *fields = type9_of(kind, 1, &view, MARKUPS[kind]);
        seed(fields, strlen(fields));
        out.size = 0;
        PUT_TRANSACTION(&out, "2.002:0", "4.2", fields, TYPE14, "9.002:2;9.031:x");
        PUT_TRANSACTION(&out, "9.002:1;9.006:28;9.012:1~1250125011231");
        seed(out.data, out.size);
    }
}
