#include "index/bitmap.h"

#include "core/error.h"

enum { BYTES_PER_WORD = sizeof(uint64_t) + sizeof(uint32_t) };

bool fpi_bitmap_has(fpi_bitmap bitmap, uint32_t bit) {
    if (bitmap.count == 0)
        return false;
    uint32_t word = bitmap.places ? 0 : bit / 64;
    for (uint32_t left = bitmap.places ? bitmap.count : 0; left > 1; left -= left / 2)
        word += bitmap.places[word + left / 2] <= bit / 64 ? left / 2 : 0;
    return fpi_bitmap_place(bitmap, word) == bit / 64 && bitmap.words[word] >> bit % 64 & 1;
}

fpi_bitmap fpi_bitmap_spread(fpi_bitmap bitmap, uint64_t *words, uint32_t bits) {
    for (uint32_t i = 0; i < bitmap.count; i++)
        words[fpi_bitmap_place(bitmap, i)] = bitmap.words[i];
    return (fpi_bitmap){words, NULL, fpi_bitmap_words(bits)};
}

fpi_status fpi_bitmap_write(fpi_output *output, fpi_bitmap bitmap, fpi_error *error) {
    for (uint32_t i = 0; i < bitmap.count; i++)
        if (bitmap.words[i])
            FPI_TRY(fpi_output_write(output, &bitmap.words[i], sizeof *bitmap.words, error));
    for (uint32_t i = 0; i < bitmap.count; i++)
        if (bitmap.words[i])
            FPI_TRY(fpi_output_write(output, &(uint32_t){fpi_bitmap_place(bitmap, i)},
                                     sizeof(uint32_t), error));
    return FPI_OK;
}

bool fpi_bitmap_read(fpi_section written, uint32_t bits, fpi_bitmap *bitmap) {
    uint64_t count = written.size / BYTES_PER_WORD;
    if (count == 0 || written.size % BYTES_PER_WORD != 0 || count > fpi_bitmap_words(bits))
        return false;
    const uint64_t *words = (const uint64_t *)written.bytes;
    const uint32_t *places = (const uint32_t *)(words + count);
    for (uint32_t i = 1; i < count; i++)
        if (places[i] <= places[i - 1])
            return false;
    *bitmap = (fpi_bitmap){words, places, (uint32_t)count};
    uint64_t highest =
        (uint64_t)places[count - 1] * 64 + 63 - __builtin_clzll(words[count - 1] | 1);
    return highest < bits;
}
