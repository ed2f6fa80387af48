/* What is kept of an ANSI/NIST-ITL transaction while its images go by. */
#ifndef FPI_FORMATS_BINARY_CONTENTS_H
#define FPI_FORMATS_BINARY_CONTENTS_H

#include "formats/binary/type9.h"

typedef struct fpi_transaction {
    fpi_buffer types;  /* a byte for each record after the first */
    fpi_buffer images; /* fpi_image */
    fpi_buffer type9s; /* their text, one after another */
    fpi_buffer ends;   /* a size_t for each: where it ends in `type9s` */
    double native_dpi;
    uint32_t headers_passed; /* under FPI_OPTION_SKIP_BAD: more than one is another transaction's */
} fpi_transaction;

bool fpi_starts_transaction(const fpi_stream *stream);

/* Reads the transaction at the start of the window into an empty `transaction`. */
fpi_status fpi_transaction_load(fpi_source *source, fpi_transaction *transaction, fpi_error *error);

/* Moves on by `count` bytes, or to the end of the input, without holding them all at once. */
fpi_status fpi_transaction_pass(fpi_source *source, fpi_transaction *transaction, uint64_t count,
                                fpi_error *error);

#endif
