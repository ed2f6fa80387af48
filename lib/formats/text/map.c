#include "formats/text/map.h"

#include "core/buffer.h"
#include "core/maths.h"

static uint64_t stirred(uint64_t value) {
    return fpi_random(&value);
}

uint64_t fpi_hash_text(uint64_t hash, const char *text) {
    do
        hash = stirred(hash ^ (uint8_t)*text);
    while (*text++);
    return hash;
}

static fpi_map_slot *slot_for(const fpi_map *map, fpi_map_key key) {
    for (uint64_t place = stirred(stirred(key.high) ^ key.low);; place++) {
        fpi_map_slot *slot = &map->slots[place & (map->capacity - 1)];
        if (!slot->value || (slot->key.high == key.high && slot->key.low == key.low))
            return slot;
    }
}

uint64_t fpi_map_get(const fpi_map *map, fpi_map_key key) {
    return map->count ? slot_for(map, key)->value : 0;
}

fpi_status fpi_map_add(const fpi_host *host, fpi_map *map, fpi_map_key key, uint64_t value,
                       fpi_error *error) {
    if (4 * map->count >= 3 * map->capacity) {
        fpi_map grown = {.count = map->count, .capacity = FPI_MAX(2 * map->capacity, (size_t)16)};
        grown.slots = fpi_host_zeroed(host, grown.capacity * sizeof *grown.slots, error);
        if (!grown.slots)
            return FPI_ERROR_MEMORY;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].value)
                *slot_for(&grown, map->slots[i].key) = map->slots[i];
        fpi_map_release(host, map);
        *map = grown;
    }
    *slot_for(map, key) = (fpi_map_slot){key, value};
    map->count++;
    return FPI_OK;
}

void fpi_map_release(const fpi_host *host, fpi_map *map) {
    host->release(host, map->slots);
    *map = (fpi_map){0};
}
