/* Lays sorted records out as the sections that searches scan. */
#ifndef FPI_MCC_PACKING_H
#define FPI_MCC_PACKING_H

#include "backends/mcc/postings.h"

typedef struct fpi_sorted_records {
    const fpi_mcc_profile *profile;
    const uint8_t *records;
    const uint32_t *order; /* each posting's record */
    size_t count;
} fpi_sorted_records;

size_t fpi_blocked_bytes(const fpi_mcc_profile *profile, size_t postings);

/* Writes the sections that follow the directory. */
fpi_status fpi_pack(const fpi_host *host, const fpi_sorted_records *sorted, fpi_sink *sink,
                    fpi_error *error);

#endif
