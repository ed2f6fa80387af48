/* .xyt, .min and tables of minutiae, and the export of whatever they give. */
#include "fuzz.h"

#include <string.h>

static fpi_context *context;

static fpi_options *options_with(const char *format) {
    fpi_options *options;
    FUZZ_ASSERT(fpi_options_create(context, &options, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_options_set_text(options, FPI_OPTION_FORMAT, format, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_options_set_text(options, FPI_OPTION_CONVENTION, "iso", NULL) == FPI_OK);
    return options;
}

static fpi_status read_prints(const void *data, size_t size, const char *format,
                              fpi_prints **prints) {
    fpi_options *options = options_with(format);
    fpi_reader *reader;
    FUZZ_ASSERT(fpi_prints_create(context, prints, NULL) == FPI_OK);
    FUZZ_ASSERT(fpi_reader_open_buffer(context, data, size, NULL, options, &reader, NULL) ==
                FPI_OK);
    fpi_status status = fpi_reader_read(reader, *prints, SIZE_MAX, NULL);
    fpi_reader_release(reader);
    fpi_options_release(options);
    return status;
}

/* What an exporter accepts can be read again. TSV accepts all, and keeps labels and ids. */
static void export_and_read(const fpi_prints *prints, const char *format) {
    fpi_options *options = options_with(format);
    fpi_exporter *exporter;
    int is_tsv = strcmp(format, "tsv") == 0;
    FUZZ_ASSERT(fpi_exporter_create(context, NULL, options, &exporter, NULL) == FPI_OK);
    fpi_status status = fpi_exporter_add(exporter, prints, NULL);
    FUZZ_ASSERT(status == FPI_OK || (status == FPI_ERROR_LIMIT && !is_tsv));
    if (fpi_exporter_commit(exporter, NULL) == FPI_OK) {
        size_t size, count, back_count;
        const void *bytes = fpi_exporter_take(exporter, &size);
        fpi_prints *back;
        FUZZ_ASSERT(read_prints(bytes, size, format, &back) == FPI_OK);
        FUZZ_ASSERT(fpi_prints_count(back) == fpi_prints_count(prints));
        for (size_t i = 0; is_tsv && i < fpi_prints_count(back); i++) {
            fpi_prints_minutiae(prints, i, &count);
            fpi_prints_minutiae(back, i, &back_count);
            FUZZ_ASSERT(count == back_count);
            FUZZ_ASSERT(strcmp(fpi_prints_label(back, i), fpi_prints_label(prints, i)) == 0);
            FUZZ_ASSERT(fpi_prints_get(back, i, FPI_ATTRIBUTE_ID) ==
                        fpi_prints_get(prints, i, FPI_ATTRIBUTE_ID));
        }
        fpi_prints_release(back);
    }
    fpi_exporter_release(exporter);
    fpi_options_release(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const conventions[] = {NULL, "nbis", "nbis-m1"};
    static const char *const formats[] = {"tsv", "iso-2005", "tsv", "ansi-2004"};
    if (!context)
        FUZZ_ASSERT(fpi_context_create(NULL, 1, &context, NULL) == FPI_OK);
    fuzz_reader(data, size, size % 2 ? "csv" : NULL, conventions[size % 3]);
    fpi_prints *prints;
    read_prints(data, size, "csv", &prints);
    if (fpi_prints_count(prints))
        export_and_read(prints, formats[size % 4]);
    fpi_prints_release(prints);
    return 0;
}

void fuzz_seeds(fuzz_seed_fn seed) {
    static const char *const texts[] = {
        "10 90 236 5\n10 20 11 6\n30 40 349 7\n",
        "Image (w,h) 800 768\n\n2 Minutiae Detected\n\n"
        "0 : 50, 263 : 3 : 0.141 :RIG : DIS : 1 : 61, 361; 4\n1 : 61, 361 : 31 : 0.9 :BIF : APP : "
        "4\n",
        "\xef\xbb\xbfTitle\r\nsep=;\r\n# remark\r\nFinger;Impression;X;Y;Theta;dpi\r\n"
        "a;4;1,5;2;3e1;500\r\n;;\"4\";5;6;\r\nleft ring;latent;7;8;9;1000\r\n",
        "print,x,y,angle,type,quality,convention,id,subject,finger,impression,tags,label,tilt,"
        "mirroring,width,region,cores,deltas,ridge_counts\n"
        "0,1.25,-2,3,ending,4,iso,5,(new),6,7,0x8,'=a\\x09,9,1,10,[1 2][3 4][5 6],[1 2 3],"
        "[1 2 3 4 5],[1 2]\n0,4,5,6,B\n1,,,,,,nbis,,(same),,,,\"b\n\"\"\"\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        seed(texts[i], strlen(texts[i]));
    static const char wide[] = "\xff\xfex\0|\0y\0|\0t\0|\0\x3d\xd8\x00\xde\r\0"
                               "1\0|\0"
                               "2\0|\0"
                               "3\0";
    seed(wide, sizeof wide - 1);
}
