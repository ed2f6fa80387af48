#include "index/id_set.h"

#include "core/buffer.h"
#include "core/error.h"
#include "store/checksum.h"

enum { LEAST_CAPACITY = 64 };

static fpi_id_group *find_group(const fpi_id_set *set, uint64_t number) {
    for (size_t place = fpi_stir(0, number) >> 32;; place++) {
        fpi_id_group *group = &set->groups[place & (set->capacity - 1)];
        if (group->members == 0 || group->number == number)
            return group;
    }
}

static fpi_status grow(const fpi_host *host, fpi_id_set *set, fpi_error *error) {
    fpi_id_set grown = {.count = set->count,
                        .capacity = FPI_MAX(2 * set->capacity, LEAST_CAPACITY)};
    grown.groups = fpi_host_zeroed(host, grown.capacity * sizeof *grown.groups, error);
    if (!grown.groups)
        return FPI_ERROR_MEMORY;
    for (size_t i = 0; i < set->capacity; i++)
        if (set->groups[i].members != 0)
            *find_group(&grown, set->groups[i].number) = set->groups[i];
    host->release(host, set->groups);
    *set = grown;
    return FPI_OK;
}

bool fpi_id_set_has(const fpi_id_set *set, uint64_t id) {
    return set->groups && find_group(set, id / 64)->members >> id % 64 & 1;
}

fpi_status fpi_id_set_add(const fpi_host *host, fpi_id_set *set, uint64_t id, fpi_error *error) {
    if (4 * set->count >= 3 * set->capacity)
        FPI_TRY(grow(host, set, error));
    fpi_id_group *group = find_group(set, id / 64);
    uint64_t member = (uint64_t)1 << id % 64;
    set->count += group->members == 0;
    *group = (fpi_id_group){id / 64, group->members | member};
    return FPI_OK;
}

void fpi_id_set_release(const fpi_host *host, fpi_id_set *set) {
    host->release(host, set->groups);
    *set = (fpi_id_set){0};
}
