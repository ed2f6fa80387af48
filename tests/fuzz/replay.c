/*
 * Runs a target without libFuzzer. With no argument it replays the small corpus: the seeds, and
 * fixed mutations of each. With a folder, it writes the seeds there.
 */
#include "core/maths.h"
#include "fuzz.h"

#include <string.h>

enum { MUTANTS = 100 };

static const char *folder;
static size_t seeds;

static void write_seed(const void *data, size_t size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%zu", folder, seeds++);
    FILE *file = fopen(path, "wb");
    FUZZ_ASSERT(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

/* Each input has a block of its own size, so that ASan sees an overrun. */
static void replay_seed(const void *data, size_t size) {
    uint64_t state = seeds++;
    for (int mutant = 0; mutant <= MUTANTS && size; mutant++) {
        size_t kept = mutant % 4 == 1 ? 1 + fpi_random(&state) % size : size;
        uint8_t *input = malloc(kept);
        FUZZ_ASSERT(input);
        memcpy(input, data, kept);
        for (int change = 0; mutant % 4 != 1 && change < (mutant + 24) / 25; change++) {
            uint8_t *byte = &input[fpi_random(&state) % kept];
            *byte = mutant % 2 ? input[fpi_random(&state) % kept] : (uint8_t)fpi_random(&state);
        }
        LLVMFuzzerTestOneInput(input, kept);
        free(input);
    }
}

int main(int count, char **arguments) {
    folder = count > 1 ? arguments[1] : NULL;
    fuzz_seeds(folder ? write_seed : replay_seed);
    FUZZ_ASSERT(seeds > 0);
    if (!folder)
        printf("%zu passed, 0 failed, 0 skipped\n", seeds);
    return EXIT_SUCCESS;
}
