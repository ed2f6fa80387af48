/* Manifests and mates files. Their calls take paths, so the input goes into a file in memory. */
#include "fuzz.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Fixed descriptors, so that a manifest can name the prints as "101". */
#define TABLE "/proc/self/fd/100"
#define PRINTS "/proc/self/fd/101"
enum { TABLE_FILE = 100, PRINTS_FILE = 101, PRINT_COUNT = 2 };

static fpi_context *context;

static void fill(int descriptor, const void *data, size_t size) {
    int file = memfd_create("fuzz", 0);
    FUZZ_ASSERT(write(file, data, size) == (ssize_t)size && dup2(file, descriptor) == descriptor);
    close(file);
}

static void check(fpi_status status, const fpi_error *error) {
    FUZZ_ASSERT(status == FPI_OK || status == FPI_ERROR_FORMAT || status == FPI_ERROR_LIMIT);
    FUZZ_ASSERT(status == FPI_OK || strstr(error->message, TABLE));
}

static void read_with_manifest(int skip_bad) {
    const char *path = PRINTS;
    fpi_options *options;
    fpi_prints *prints;
    fpi_reader *reader;
    fpi_error error;
    FUZZ_ASSERT(fpi_options_create(context, &options, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_options_set(options, FPI_OPTION_SKIP_BAD, skip_bad, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_prints_create(context, &prints, NULL) == FPI_OK);
    fpi_status status = fpi_reader_open_many(context, &path, 1, TABLE, options, &reader, &error);
    if (status == FPI_OK) {
        status = fpi_reader_read(reader, prints, SIZE_MAX, &error);
        FUZZ_ASSERT(status == FPI_OK ? fpi_prints_count(prints) == PRINT_COUNT : !skip_bad);
    }
    check(status, &error);
    fpi_reader_release(reader);
    fpi_prints_release(prints);
    fpi_options_release(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char two_prints[] =
        "print finger x y t convention\n0 1 1 1 1 iso\n1 2 2 2 2 iso\n";
    if (!context) {
        FUZZ_ASSERT(fpi_context_create(NULL, 1, &context, NULL) == FPI_OK);
        fill(PRINTS_FILE, two_prints, sizeof two_prints - 1);
    }
    fill(TABLE_FILE, data, size);
    read_with_manifest((int)(size % 2));
    fpi_array *mates;
    fpi_error error;
    check(fpi_mates_load(context, TABLE, &mates, &error), &error);
    fpi_array_release(mates);
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static const char *const texts[] = {
        ("file,view,id,subject,finger,impression,tags,label\n101,,,4\n"
         "101,0,10,,right thumb,latent,0xff,\"a,\nb\"\n.\\101,1,1.1e+01,5,2,1,6,'=\\x09\n"),
        "\xef\xbb\xbfTitle\r\nsep=;\r\nPrint;ID;Note\r\n1;=\"07\"\r\n;\r\n0;8,0\r\n0;8\r\n",
        "# query id\n0 10\n# remark\n2 12\n",
        "Mates\n\n0\t10\n2\t12.0\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        seed(texts[i], strlen(texts[i]));
}
