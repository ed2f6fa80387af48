#include "core/fetch.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MANY_SECTORS = 8 * 4096 / 512 };

long fpi_disk_reads(void) {
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_inblock;
}

bool fpi_cache_is_cold(long *reads) {
    long before = *reads;
    *reads = fpi_disk_reads();
    return *reads - before >= MANY_SECTORS;
}

void fpi_fetch(const void *bytes, size_t size) {
    size_t into_page = (uintptr_t)bytes % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise((char *)bytes - into_page, into_page + size, MADV_WILLNEED);
}
