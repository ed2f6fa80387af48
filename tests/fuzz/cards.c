#include "encode.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_reader(data, size, "iso-card-compact", NULL);
    fuzz_reader(data, size, "iso-card-normal", NULL);
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static bytes out;
    for (int variant = 0; variant < 4; variant++) {
        const specimen small = specimen_of(1, 12), large = specimen_of(2, 60);
        out.size = 0;
        (variant < 2 ? put_card : put_card_template)(&out, variant % 2, &small.print);
        if (variant >= 2)
            put_card_template(&out, variant % 2, &large.print);
        seed(out.data, out.size);
    }
}
