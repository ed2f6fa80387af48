#include "core/sort.h"

enum { INSERTION_LIMIT = 40 };

static void insertion_sort(fpi_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        fpi_keyed moving = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].key > moving.key; place--)
            items[place] = items[place - 1];
        items[place] = moving;
    }
}

void fpi_sort(fpi_keyed *items, fpi_keyed *scratch, size_t count) {
    if (count <= INSERTION_LIMIT) {
        insertion_sort(items, count);
        return;
    }
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    fpi_keyed *from = items, *to = scratch;
    for (int shift = 0; shift < 64; shift += 8) {
        if (!(uint8_t)(varying >> shift))
            continue;
        size_t starts[257] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(uint8_t)(from[i].key >> shift) + 1]++;
        for (int digit = 1; digit < 256; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[starts[(uint8_t)(from[i].key >> shift)]++] = from[i];
        fpi_keyed *emptied = from;
        from = to;
        to = emptied;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

uint64_t fpi_select(uint64_t *keys, size_t count, size_t rank) {
    for (;;) {
        uint64_t varying = 0;
        for (size_t i = 1; i < count; i++)
            varying |= keys[i] ^ keys[0];
        if (!varying)
            return keys[0];
        int shift = varying > UINT8_MAX ? 56 - __builtin_clzll(varying) : 0;
        size_t counts[256] = {0}, digit = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[(uint8_t)(keys[i] >> shift)]++;
        for (; rank >= counts[digit]; digit++)
            rank -= counts[digit];
        for (size_t i = 0; i < count; i++) {
            keys[kept] = keys[i];
            kept += (uint8_t)(keys[i] >> shift) == digit;
        }
        count = kept;
    }
}
