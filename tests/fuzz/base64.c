#include "encode.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_reader(data, size, "iso-card-compact", NULL); /* which leaves the others to their marks */
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static bytes binary, text;
    const specimen view = specimen_of(1, 8), larger = specimen_of(2, 30);
    for (int variant = 0; variant < 8; variant++) {
        binary.size = text.size = 0;
        if (variant / 2 == 0)
            put_finger_record(&binary, variant ? ISO_2011 : ANSI_2004, &view, 1, 197, 197);
        else if (variant / 2 == 1)
            PUT_TRANSACTION(&binary, type9_of(EFS, 1, &view, ""));
        else
            (variant / 2 == 2 ? put_card : put_card_template)(&binary, true, &larger.print);
        for (int copy = 0; copy < 2; copy++)
            put_base64(&text, binary.data, binary.size, variant % 2 * 64,
                       variant % 3 ? "\n" : "\r\n");
        seed(text.data, text.size);
    }
}
