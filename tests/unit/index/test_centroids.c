#include "fixture.h"

#include "index/centroids.h"

#include <stdlib.h>
#include <sys/stat.h>

static fpi_centroids *train_on(uint32_t count) {
    fpi_prints *sample = make_prints(0, count);
    fpi_centroids *centroids;
    ASSERT_OK(fpi_centroids_train(context, sample, options, &centroids, &error));
    fpi_prints_release(sample);
    return centroids;
}

static void assert_index_embeds(fpi_centroids *wanted) {
    fpi_index *index = open_index();
    fpi_centroids *embedded;
    ASSERT_OK(fpi_index_centroids(index, &embedded, &error));
    fpi_index_release(index);
    ck_assert_str_eq(fpi_centroids_settings(embedded), fpi_centroids_settings(wanted));
    ck_assert(fpi_centroids_equal(embedded, wanted));
    fpi_centroids_release(embedded);
}

START_TEST(centroids_are_saved_loaded_and_embedded) {
    set_ballast("17");
    fpi_centroids *trained = train_on(10), *other = train_on(11), *loaded;
    const char *file = scratch_path("centroids");
    ASSERT_OK(fpi_centroids_save(trained, file, NULL, &error));
    ASSERT_FAILS(fpi_centroids_save(other, file, NULL, &error), FPI_ERROR_EXISTS, file);
    struct stat facts;
    ck_assert(stat(file, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    ASSERT_OK(fpi_centroids_load(context, file, &loaded, &error));
    ck_assert(fpi_centroids_equal(loaded, trained) && !fpi_centroids_equal(loaded, other));
    ck_assert_str_eq(fpi_centroids_backend(loaded), "toy");
    ck_assert_str_eq(fpi_centroids_profile(loaded), "default");
    ck_assert_str_eq(fpi_centroids_settings(loaded), "ballast=17 sample=10");

    fpi_writer *writer;
    ASSERT_OK(fpi_writer_create(context, path, loaded, NULL, &writer, &error));
    fpi_centroids_release(loaded);
    ASSERT_OK(add_prints(writer, 0, 30));
    commit_and_release(writer);
    assert_index_embeds(trained);

    set_option(FPI_OPTION_REPLACE_FILE, 1);
    ASSERT_OK(fpi_centroids_save(other, file, options, &error));
    ASSERT_OK(fpi_centroids_load(context, file, &loaded, &error));
    ck_assert(fpi_centroids_equal(loaded, other));
    fpi_centroids_release(loaded);
    fpi_centroids_release(other);
    fpi_centroids_release(trained);
}
END_TEST

START_TEST(a_build_trains_on_its_first_20000_prints_however_they_come) {
    static const struct {
        uint32_t prints, batch, segment;
    } builds[] = {{50, 7, 4}, {20000, 20000, 0}, {20010, 6670, 3000}};
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    for (size_t i = 0; i < FPI_LENGTH(builds); i++) {
        uint32_t prints = builds[i].prints;
        set_option(FPI_OPTION_SEGMENT_PRINTS, builds[i].segment);
        fpi_writer *writer = create_writer();
        for (uint32_t first = 0; first < prints; first += builds[i].batch)
            ASSERT_OK(add_prints(writer, first, FPI_MIN(builds[i].batch, prints - first)));
        commit_and_release(writer);
        fpi_centroids *wanted = train_on(FPI_MIN(prints, 20000));
        assert_index_embeds(wanted);
        assert_holds(prints);
        fpi_centroids_release(wanted);
    }
}
END_TEST

START_TEST(options_that_disagree_are_refused_at_once) {
    fpi_centroids *centroids = train_on(3);
    fpi_writer *writer;
    set_ballast("3");
    ASSERT_OK(fpi_writer_create(context, path, centroids, options, &writer, &error));
    commit_and_release(writer);
    set_ballast("33");
    const char *fresh = scratch_path("fresh");
    ASSERT_FAILS(fpi_writer_create(context, fresh, centroids, options, &writer, &error),
                 FPI_ERROR_ARGUMENT, "ballast=33");
    ASSERT_FAILS(fpi_writer_open(context, path, options, &writer, &error), FPI_ERROR_ARGUMENT,
                 "ballast=33");
    set_ballast("heavy");
    ASSERT_FAILS(fpi_writer_create(context, fresh, NULL, options, &writer, &error),
                 FPI_ERROR_ARGUMENT, "heavy");
    ASSERT_OK(fpi_options_set_text(options, FPI_OPTION_PROFILE, "paper", &error));
    ASSERT_FAILS(fpi_writer_create(context, fresh, centroids, options, &writer, &error),
                 FPI_ERROR_BACKEND, "toy (default), not toy (paper)");
    ASSERT_FAILS(fpi_writer_create(context, fresh, NULL, options, &writer, &error),
                 FPI_ERROR_BACKEND, "known ones are toy (default)");
    ck_assert_int_eq(files_in_scratch(), 1);
    fpi_centroids_release(centroids);
}
END_TEST

START_TEST(the_two_kinds_of_file_are_told_apart) {
    fpi_centroids *centroids = train_on(3), *loaded;
    const char *file = scratch_path("centroids");
    ASSERT_OK(fpi_centroids_save(centroids, file, NULL, &error));
    build_index(3);
    fpi_index *index;
    ASSERT_FAILS(fpi_index_open(context, file, &index, &error), FPI_ERROR_FORMAT,
                 "is a centroids file, not an index");
    ASSERT_FAILS(fpi_centroids_load(context, path, &loaded, &error), FPI_ERROR_FORMAT,
                 "is an index, not a centroids file");
    image saved = read_image(file);
    for (size_t at = FPI_HEADERS_SIZE; at < saved.size; at += 29) {
        saved.bytes[at] ^= 4;
        write_image(file, saved.bytes, saved.size);
        saved.bytes[at] ^= 4;
        ASSERT_FAILS(fpi_centroids_load(context, file, &loaded, &error), FPI_ERROR_DAMAGED, file);
    }
    free(saved.bytes);
    fpi_centroids_release(centroids);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("centroids", centroids_are_saved_loaded_and_embedded,
                       a_build_trains_on_its_first_20000_prints_however_they_come,
                       options_that_disagree_are_refused_at_once,
                       the_two_kinds_of_file_are_told_apart);
}
