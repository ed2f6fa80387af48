/* Reads and alters files knowing only doc/format.md: nothing here comes from lib/. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

enum { PART = 1, MODEL, SUMMARY, ROSTER, RECORDS, DATA, SUBJECTS, REMOVALS, SETTINGS, STATE };
enum { PIECE = 2097152, SLOT = 4096, TABLE_HEAD = 256, EXTENT = 32 };

static image file;

static uint64_t get(uint64_t at, int width) {
    ck_assert(at + width <= file.size);
    uint64_t value = 0;
    while (width-- > 0)
        value = value << 8 | file.bytes[at + width];
    return value;
}

static void put(uint64_t at, int width, uint64_t value) {
    for (int i = 0; i < width; i++)
        file.bytes[at + i] = (uint8_t)(value >> 8 * i);
}

static uint64_t stir(uint64_t state, uint64_t word) {
    uint64_t p = (state + word) * 0x9E3779B97F4A7C15U;
    return (p << 32 | p >> 32) * 0xBB67AE8584CAA73BU;
}

static uint64_t hash(uint64_t seed, const uint8_t *bytes, uint64_t size) {
    uint64_t lanes[] = {1, 2, 3, 4}, h = stir(seed, size);
    for (uint64_t i = 0; i < size / 8; i++) {
        uint64_t *state = i < size / 32 * 4 ? &lanes[i % 4] : &h, word;
        memcpy(&word, bytes + 8 * i, 8);
        *state = stir(*state, word);
    }
    for (int i = 0; i < 4; i++)
        h = stir(h, lanes[i]);
    return h;
}

/* An extent is known by the place of its 32 bytes. */
static uint64_t start_of(uint64_t extent) {
    return get(extent + 8, 8);
}

static uint64_t size_of(uint64_t extent) {
    return get(extent + 16, 8);
}

static uint64_t end_of(uint64_t extent) {
    return (start_of(extent) + size_of(extent) + 63) / 64 * 64;
}

static uint64_t extent_checksum(uint64_t extent) {
    uint64_t sum = 0, end = end_of(extent);
    for (uint64_t at = start_of(extent), next; at < end; at = next) {
        next = (at / PIECE + 1) * PIECE < end ? (at / PIECE + 1) * PIECE : end;
        sum += hash(at, file.bytes + at, next - at);
    }
    return sum;
}

static uint64_t header_checksum(void) {
    return hash(get(0, 8), file.bytes + 16, SLOT - 16);
}

static uint64_t sections[64], section_count, covered;

/* Sections and tables follow one another with no gap. */
static void check_extent(uint64_t extent) {
    ck_assert_uint_eq(start_of(extent), covered);
    ck_assert_uint_eq(get(extent + 24, 8), extent_checksum(extent));
    covered = end_of(extent);
}

static void read_table(uint64_t extent) {
    uint64_t start = start_of(extent);
    if (size_of(start) != 0)
        read_table(start);
    section_count = 0;
    for (uint64_t entry = start + TABLE_HEAD; entry < start + size_of(extent); entry += EXTENT) {
        if (start_of(entry) >= covered)
            check_extent(entry);
        sections[section_count++] = entry;
    }
    check_extent(extent);
}

static void decode(const char *from, const char *magic, uint64_t commits) {
    file = read_image(from);
    ck_assert_mem_eq(file.bytes, magic, 8);
    ck_assert_mem_eq(file.bytes, file.bytes + SLOT, SLOT);
    ck_assert_uint_eq(get(8, 8), header_checksum());
    ck_assert_uint_eq(get(16, 4), 1);
    ck_assert_uint_eq(get(24, 8), commits);
    covered = 2 * SLOT;
    read_table(32);
    ck_assert_uint_eq(covered, file.size);
}

static uint64_t section(uint64_t number, uint32_t type, uint32_t part) {
    ck_assert_uint_lt(number, section_count);
    ck_assert_uint_eq(get(sections[number], 4), type);
    ck_assert_uint_eq(get(sections[number] + 4, 4), part);
    return start_of(sections[number]);
}

static void check_label_and_model(uint32_t sample) {
    uint64_t label = section(0, PART, 0);
    ck_assert_uint_eq(size_of(sections[0]), 128);
    ck_assert_str_eq((const char *)file.bytes + label, "toy");
    ck_assert_str_eq((const char *)file.bytes + label + 32, "default");
    ck_assert_uint_eq(get(label + 64, 4), toy_backend.version);
    ck_assert_uint_eq(get(section(1, MODEL, 0) + offsetof(toy_model, sample), 4), sample);
}

/* Of print `number` in a roster of `count`. */
static uint64_t record_checksum(uint64_t record, uint64_t roster, uint64_t count, uint64_t number) {
    uint64_t seed = 0, points = get(record + 8, 2) + get(record + 12, 1);
    for (uint64_t column = 0; column < 3; column++)
        seed = stir(seed, get(roster + 8 * (column * count + number), 8));
    uint64_t rest = 6 * get(record + 10, 2) + get(record + 22, 2) + 1;
    return hash(seed, file.bytes + record + 8, 24 + 8 * points + (rest + 7) / 8 * 8);
}

static void check_segment(uint64_t at, uint32_t first, uint32_t count) {
    uint64_t summary = section(at, SUMMARY, 0), roster = section(at + 1, ROSTER, 0);
    uint64_t minutiae = 0, digest = 0, sum = 0;
    ck_assert_uint_eq(size_of(sections[at + 1]), 35 * count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = get(roster + 8 * i, 8);
        uint64_t record = section(at + 3, RECORDS, 0) + get(roster + 24 * count + 8 * i, 8);
        ck_assert(i == 0 || id > get(roster + 8 * i - 8, 8));
        ck_assert_uint_eq(get(record, 8), record_checksum(record, roster, count, i));
        minutiae += get(record + 8, 2);
        digest = stir(digest, get(record, 8));
        sum += id - id_of(first + i);
    }
    ck_assert_uint_eq(sum, 0);
    ck_assert_uint_eq(get(summary, 4), count);
    ck_assert_uint_eq(get(summary + 16, 8), minutiae);
    ck_assert_uint_eq(get(summary + 24, 8), get(roster, 8));
    ck_assert_uint_eq(get(summary + 32, 8), get(roster + 8 * count - 8, 8));
    ck_assert_uint_eq(get(summary + 40, 8), digest);
    section(at + 2, SUBJECTS, 0);
    section(at + 4, DATA, 0);
    section(at + 5, DATA, 0);
}

START_TEST(the_examples_of_the_hash_are_right) {
    uint8_t bytes[40];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)i;
    ck_assert_uint_eq(hash(0, bytes, 0), 0x74CD3DBA7C346864U);
    ck_assert_uint_eq(hash(7, bytes, 40), 0x689232E4D599F0FFU);
}
END_TEST

START_TEST(an_index_and_its_centroids_are_as_specified) {
    set_ballast("700001"); /* sections that span pieces, and need padding */
    set_option(FPI_OPTION_SEGMENT_PRINTS, 7);
    build_index(13);
    fpi_writer *writer = open_writer();
    ASSERT_OK(add_prints(writer, 13, 1));
    ASSERT_OK(fpi_writer_remove(writer, &(uint64_t){id_of(0)}, 1, &error));
    fpi_writer_set_sequence(writer, 77);
    commit_and_release(writer);
    decode(path, "\211FPINDEX", 2);
    ck_assert_uint_eq(section_count, 3 + 3 * 6 + 2);
    check_label_and_model(13);
    ck_assert_str_eq((const char *)file.bytes + section(2, SETTINGS, 0) + 32, "700001");
    check_segment(3, 0, 7);
    check_segment(9, 7, 6);
    uint64_t removals = section(15, REMOVALS, 0), state = section(22, STATE, 0);
    ck_assert_uint_eq(get(removals, 8), start_of(sections[3]));
    ck_assert_uint_eq(get(removals + 8, 4), 1);
    ck_assert_uint_eq(get(removals + 32, 8), 1);
    ck_assert_uint_eq(get(removals + 40, 4), 0);
    ck_assert_uint_eq(get(sections[15] + 16, 8), 44);
    check_segment(16, 13, 1);
    ck_assert_uint_eq(get(state, 8), 77);
    ck_assert_uint_eq(get(state + 8, 8), file_figure(FPI_INDEX_NEXT_ID));
    ck_assert_uint_eq(get(state + 16, 8), 2);
    ck_assert_uint_eq(get(state + 32, 8), 13 + (1ULL << 32));
    free(file.bytes);

    fpi_index *index = open_index();
    fpi_centroids *centroids;
    ASSERT_OK(fpi_index_centroids(index, &centroids, &error));
    ASSERT_OK(fpi_centroids_save(centroids, scratch_path("centroids"), NULL, &error));
    decode(scratch_path("centroids"), "\211FPICENT", 1);
    ck_assert_uint_eq(section_count, 2);
    check_label_and_model(13);
    free(file.bytes);
    fpi_centroids_release(centroids);
    fpi_index_release(index);
}
END_TEST

START_TEST(a_record_is_as_specified_even_if_unsearchable) {
    const fpi_minutia minutiae[] = {{258, -2, 90, 77, FPI_MINUTIA_BIFURCATION, 0}, {.x = 3}};
    fpi_prints *print = make_prints(0, 0);
    ASSERT_OK(fpi_prints_append(print, minutiae, 2, &error));
    ASSERT_OK(fpi_prints_set_cores(print, &(fpi_core){5, 6, 180, 1}, 1, &error));
    ASSERT_OK(fpi_prints_set_ridge_counts(print, &(fpi_ridge_count){1, 0, 12}, 1, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_FINGER, 9, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_SUBJECT, 1000, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_TAGS, 5, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_TILT, 258, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_MIRRORING, FPI_MIRRORED_POSSIBLY, &error));
    ASSERT_OK(fpi_prints_set_label(print, 0, "ab", &error));
    fpi_writer *writer = create_writer();
    ASSERT_OK(fpi_writer_add(writer, print, &(uint64_t){42}, &error));
    commit_and_release(writer);
    decode(path, "\211FPINDEX", 1);
    const uint8_t wanted[][8] = {{2, 0, 1, 0, 1, FPI_IMPRESSION_UNKNOWN, 9, 1},
                                 {0, 0, 2, 1, 180, 2, 2},
                                 {1},
                                 {2, 1, 0xFE, 0xFF, 0, 0x40, 77, 2},
                                 {3},
                                 {5, 0, 6, 0, 0, 0x80, 0, 1},
                                 {1, 0, 0, 0, 12, 0, 'a', 'b'},
                                 {0}};
    uint64_t roster = section(4, ROSTER, 0), record = section(6, RECORDS, 0);
    ck_assert_uint_eq(size_of(sections[6]), 8 + sizeof wanted);
    ck_assert_mem_eq(file.bytes + record + 8, wanted, sizeof wanted);
    ck_assert_uint_eq(get(record, 8), record_checksum(record, roster, 1, 0));
    const uint64_t row[] = {42, 1000, 5, 0,
                            1 << 9 | 1 << 12 | 1 << 13 | FPI_IMPRESSION_UNKNOWN << 16};
    ck_assert_mem_eq(file.bytes + roster, row, 35);
    ck_assert_uint_eq(size_of(sections[5]), 4);
    ck_assert_uint_eq(get(section(3, SUMMARY, 0) + 4, 4), 1);
    free(file.bytes);
    fpi_prints_release(print);
}
END_TEST

/* Changes one field of a one-commit file and mends every checksum, as a faulty writer would. */
static fpi_status open_and_verify_with(uint64_t at, int width, uint64_t value) {
    uint64_t run = get(sections[3], 4) == SUMMARY ? 3 : 4;
    uint64_t summary = section(run, SUMMARY, 0), count = get(summary, 4);
    uint64_t roster = section(run + 1, ROSTER, 0), record = section(run + 3, RECORDS, 0);
    image sound = read_image(path);
    put(at, width, value);
    put(record, 8, record_checksum(record, roster, count, 0));
    if (count == 1)
        put(summary + 40, 8, stir(0, get(record, 8)));
    for (uint64_t i = 0; i < section_count; i++)
        if (at < sections[i] || at >= sections[i] + EXTENT)
            put(sections[i] + 24, 8, extent_checksum(sections[i]));
    if (at < 32 || at >= 64)
        put(32 + 24, 8, extent_checksum(32));
    put(8, 8, header_checksum());
    memcpy(file.bytes + SLOT, file.bytes, SLOT);
    fpi_index *index;
    fpi_status status = fpi_index_open_buffer(context, file.bytes, file.size, &index, &error);
    if (status == FPI_OK)
        status = fpi_index_verify(index, NULL, &error);
    fpi_index_release(index);
    free(file.bytes);
    file = sound;
    return status;
}

START_TEST(a_newer_file_is_called_newer) {
    build_index(2);
    decode(path, "\211FPINDEX", 1);
    ASSERT_FAILS(open_and_verify_with(16, 4, 2), FPI_ERROR_VERSION, "format version is 2");
    ASSERT_FAILS(open_and_verify_with(sections[3], 4, 77), FPI_ERROR_VERSION, "unknown type 77");
    free(file.bytes);

    use_toy_with(0);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 2);
    path = scratch_path("with verifier");
    build_index(2);
    decode(path, "\211FPINDEX", 1);
    uint64_t label = section(2, PART, 1);
    ck_assert_str_eq((const char *)file.bytes + label, "verifier");
    section(section_count - 2, DATA, 1);
    ASSERT_FAILS(open_and_verify_with(label + 64, 4, 1000), FPI_ERROR_VERSION,
                 "version 1000 of verifier");
    free(file.bytes);
}
END_TEST

START_TEST(nonsense_under_good_checksums_is_damage) {
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, 1);
    fpi_prints *prints = make_prints(0, 2);
    ASSERT_OK(fpi_prints_set(prints, 0, FPI_ATTRIBUTE_SUBJECT, 3, &error));
    fpi_writer *writer = create_writer();
    ASSERT_OK(fpi_writer_add(writer, prints, NULL, &error));
    commit_and_release(writer);
    writer = open_writer();
    ASSERT_OK(fpi_writer_replace(writer, prints, (uint64_t[]){0, 2}, &error));
    commit_and_release(writer);
    fpi_prints_release(prints);
    decode(path, "\211FPINDEX", 2);
    uint64_t table = start_of(32), summary = section(3, SUMMARY, 0), roster = section(4, ROSTER, 0);
    uint64_t record = section(6, RECORDS, 0), removals = section(21, REMOVALS, 0);
    uint64_t state = section(28, STATE, 0);
    const struct {
        uint64_t at;
        int width;
        uint64_t value;
        const char *words;
    } faults[] = {
        {32 + 8, 8, UINT64_MAX - 63, "the table"},
        {32 + 16, 8, 8, "the table"},
        {table + 8, 8, table, "the table"},
        {sections[6] + 8, 8, start_of(sections[6]) + 8, "the table"},
        {sections[8] + 16, 8, UINT64_MAX, "the table"},
        {sections[28] + 16, 8, 65, "the table"},
        {sections[4], 4, RECORDS, "should be a run's roster"},
        {sections[3] + 16, 8, 8, "wrong size"},
        {sections[7] + 16, 8, 16, "run 0, part toy: the toy sections"},
        {sections[28], 4, DATA, "no state"},
        {summary, 4, 2, "cannot hold 2 prints"},
        {summary + 16, 8, 1, "the summary disagrees"},
        {roster + 24, 8, UINT64_MAX - 7, "print 0 of run 0"},
        {roster + 32, 2, 2, "the roster disagrees"},
        {section(5, SUBJECTS, 0), 4, 1, "the list of subjects"},
        {record + 32, 2, 20000, "impossible"},
        {record + 15, 1, 2, "impossible"},
        {record + 16, 2, 1 << 11, "impossible"},
        {removals, 8, 64, "fit no run"},
        {removals + 32, 8, 3, "fit no run"},
        {removals + 40, 4, 1, "fit no run"},
        {removals + 32, 8, 0, "the tally of removals"},
        {state + 8, 8, 2, "above the highest"},
        {section(8, DATA, 0) + 2, 1, 0, "ballast has shifted"},
    };
    ASSERT_OK(open_and_verify_with(summary, 4, 1));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        ASSERT_FAILS(open_and_verify_with(faults[i].at, faults[i].width, faults[i].value),
                     FPI_ERROR_DAMAGED, faults[i].words);
    free(file.bytes);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("file format", the_examples_of_the_hash_are_right,
                       an_index_and_its_centroids_are_as_specified,
                       a_record_is_as_specified_even_if_unsearchable, a_newer_file_is_called_newer,
                       nonsense_under_good_checksums_is_damage);
}
