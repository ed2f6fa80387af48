/* Adding, replacing and removing, in any mix, and what a snapshot then shows. */
#include "fixture.h"

#include "core/host.h"
#include "index/segment.h"

#include <stdio.h>
#include <string.h>

enum { IDS = 300, SUBJECTS = 40 };

/* Each id's print, from which its subject, tags and label follow. 0 is none. */
static uint32_t plain[IDS];

static uint64_t subject_of(uint32_t number) {
    return number % 3 ? number % SUBJECTS : FPI_NO_SUBJECT;
}

static fpi_status put(fpi_writer *writer, uint64_t id, uint32_t number) {
    char label[16];
    snprintf(label, sizeof label, "%u", number);
    fpi_prints *print = make_prints(number, 1);
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_SUBJECT, subject_of(number), &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_TAGS, number, &error));
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_IMPRESSION, number % 5, &error));
    ASSERT_OK(fpi_prints_set_label(print, 0, label, &error));
    fpi_status status =
        (plain[id] ? fpi_writer_replace : fpi_writer_add)(writer, print, &id, &error);
    fpi_prints_release(print);
    plain[id] = number;
    return status;
}

static void change_at_random(fpi_writer *writer, uint64_t *state) {
    uint64_t id = next_random(state) % IDS, turn = next_random(state) % 20;
    if (!plain[id] || turn < 10) {
        ASSERT_OK(put(writer, id, 1 + (uint32_t)(next_random(state) % 100000)));
    } else if (turn < 19 || subject_of(plain[id]) == FPI_NO_SUBJECT) {
        ASSERT_OK(fpi_writer_remove(writer, &id, 1, &error));
        plain[id] = 0;
    } else {
        uint64_t subject = subject_of(plain[id]);
        ASSERT_OK(fpi_writer_remove_subject(writer, subject, &error));
        for (id = 0; id < IDS; id++)
            plain[id] = subject_of(plain[id]) == subject ? 0 : plain[id];
    }
}

static void assert_subjects_match(const fpi_snapshot *snapshot) {
    fpi_hosting hosting;
    fpi_hosting_init(&hosting, context, NULL, NULL);
    fpi_buffer slots = {0};
    size_t wanted = 0;
    for (uint64_t subject = 0; subject < SUBJECTS; subject++) {
        size_t first = slots.size / sizeof(uint32_t);
        ASSERT_OK(fpi_snapshot_find_subject(snapshot, subject, &hosting.host, &slots, &error));
        for (size_t i = first; i < slots.size / sizeof(uint32_t); i++)
            if (subject_of(plain[fpi_snapshot_id(snapshot, ((uint32_t *)slots.data)[i])]) !=
                subject)
                ck_abort_msg("a print of another subject was found");
    }
    for (uint64_t id = 0; id < IDS; id++)
        wanted += subject_of(plain[id]) != FPI_NO_SUBJECT;
    ck_assert_uint_eq(slots.size / sizeof(uint32_t), wanted);
    fpi_buffer_release(&hosting.host, &slots);
}

static void assert_matches_the_list(fpi_index *index) {
    fpi_snapshot *snapshot;
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    uint64_t live[256], prints = 0, minutiae = 0, latents = 0, kept = 0;
    ck_assert_uint_le(fpi_snapshot_slot_count(snapshot), 8 * sizeof live);
    memset(live, 0xFF, sizeof live);
    fpi_snapshot_drop_removed(snapshot, live);
    const fpi_bitmap kept_slots = {live, NULL, FPI_LENGTH(live)};
    for (uint32_t id = 0, slot; id < IDS; id++) {
        fpi_enrolled found = {0};
        if (fpi_snapshot_find(snapshot, id, &slot) && fpi_bitmap_has(kept_slots, slot))
            (void)fpi_snapshot_enrolled(snapshot, slot, &found, NULL);
        if (found.particulars.tags != plain[id])
            ck_abort_msg("id %u has print %u, not %u", id, (unsigned)found.particulars.tags,
                         plain[id]);
        prints += plain[id] != 0;
        minutiae += plain[id] ? 5 + plain[id] % 5 : 0;
        latents += plain[id] % 5 == FPI_IMPRESSION_LATENT;
    }
    for (uint32_t slot = 0; slot < fpi_snapshot_slot_count(snapshot); slot++)
        kept += fpi_bitmap_has(kept_slots, slot);
    ck_assert_uint_eq(kept, prints);
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), prints);
    ck_assert_uint_eq(figure(index, FPI_INDEX_REMOVED), fpi_snapshot_slot_count(snapshot) - prints);
    ck_assert_uint_eq(figure(index, FPI_INDEX_MINUTIAE), minutiae);
    ck_assert_uint_eq(figure(index, FPI_INDEX_LATENTS), latents);
    assert_subjects_match(snapshot);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    fpi_snapshot_release(snapshot);
}

START_TEST(any_mix_of_changes_does_what_it_does_to_a_plain_list) {
    const uint32_t flags[] = {0, FPI_BACKEND_LEARNS, FPI_BACKEND_FINAL_SCORES};
    set_option(FPI_OPTION_REPLACE_FILE, 1);
    for (uint64_t layout = 0, state = 1; layout < 6; layout++) {
        use_toy_with(flags[layout % 3]);
        set_option(FPI_OPTION_SEGMENT_PRINTS, layout < 3 ? 0 : 70);
        memset(plain, 0, sizeof plain);
        fpi_index *index = NULL;
        for (int round = 0; round < 16; round++) {
            fpi_writer *writer = index ? open_writer() : create_writer();
            for (uint64_t left = round % 5 ? next_random(&state) % 30 : 350; left > 0; left--)
                change_at_random(writer, &state);
            uint64_t expected;
            ASSERT_OK(fpi_writer_get(writer, FPI_INDEX_PRINTS, &expected, &error));
            commit_and_release(writer);
            if (round == 12)
                ASSERT_OK(fpi_compact(context, path, options, &error));
            index = index ? index : open_index();
            ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), expected);
            assert_matches_the_list(index);
        }
        fpi_index_release(index);
    }
}
END_TEST

START_TEST(removing_what_is_not_there_ends_the_transaction) {
    build_index(3);
    const uint64_t twice[] = {id_of(1), id_of(1)};
    fpi_writer *writer = open_writer();
    ASSERT_FAILS(fpi_writer_remove(writer, twice, 2, &error), FPI_ERROR_NOT_FOUND, "not enrolled");
    ASSERT_FAILS(fpi_writer_commit(writer, &error), FPI_ERROR_ARGUMENT, "only be released");
    fpi_writer_release(writer);
    writer = open_writer();
    ASSERT_OK(add_prints(writer, 3, 1));
    ASSERT_FAILS(fpi_writer_remove_subject(writer, FPI_NO_SUBJECT, &error), FPI_ERROR_NOT_FOUND,
                 "subject");
    fpi_writer_release(writer);
    assert_holds(3);
}
END_TEST

static void append_with_subject(fpi_prints *prints, int64_t subject) {
    ASSERT_OK(fpi_prints_append(prints, NULL, 0, &error));
    ASSERT_OK(fpi_prints_set(prints, fpi_prints_count(prints) - 1, FPI_ATTRIBUTE_SUBJECT,
                             (uint64_t)subject, &error));
}

START_TEST(ids_and_subjects_are_numbered_across_calls_and_gaps) {
    const uint64_t numbered = 9000000000000000000U, stored[] = {0, 50, 51, 53};
    fpi_prints *prints = make_prints(0, 0);
    fpi_writer *writer = create_writer();
    append_with_subject(prints, FPI_SUBJECT_NEW);
    ASSERT_OK(fpi_writer_add(writer, prints, NULL, &error));
    fpi_prints_clear(prints);
    append_with_subject(prints, FPI_SUBJECT_NONE);
    ASSERT_OK(fpi_prints_set(prints, 0, FPI_ATTRIBUTE_ID, 50, &error));
    append_with_subject(prints, FPI_SUBJECT_SAME);
    ASSERT_OK(fpi_prints_append_gap(prints, "bad", &error));
    append_with_subject(prints, FPI_SUBJECT_SAME);
    ASSERT_OK(fpi_prints_append_gap(prints, "bad", &error));
    uint64_t ids[5], subjects[4];
    ASSERT_OK(fpi_writer_next_ids(writer, prints, ids, &error));
    ck_assert_mem_eq(ids, ((uint64_t[]){50, 51, 52, 53, 54}), sizeof ids);
    ASSERT_OK(fpi_writer_add(writer, prints, NULL, &error));
    commit_and_release(writer);

    uint64_t next_id = 1, last_subject = numbered, given[5];
    ASSERT_OK(fpi_prints_number(prints, &next_id, &last_subject, &error));
    ck_assert(next_id == 55 && last_subject == FPI_NO_SUBJECT);
    ASSERT_OK(fpi_prints_get_many(prints, 0, 5, FPI_ATTRIBUTE_ID, given, &error));
    ck_assert_mem_eq(given, ids, sizeof ids);
    ck_assert_uint_eq(fpi_prints_get(prints, 1, FPI_ATTRIBUTE_SUBJECT), numbered);
    ck_assert_uint_eq(fpi_prints_get(prints, 3, FPI_ATTRIBUTE_SUBJECT), numbered + 53);

    fpi_index *index = open_index();
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), 4);
    ck_assert_uint_eq(figure(index, FPI_INDEX_NEXT_ID), 55);
    fpi_prints_clear(prints);
    ASSERT_FAILS(fpi_index_read(index, ids, 5, prints, &error), FPI_ERROR_NOT_FOUND, "id 52");
    ck_assert_uint_eq(fpi_prints_count(prints), 0);
    ASSERT_OK(fpi_index_read(index, stored, 4, prints, &error));
    ASSERT_OK(fpi_prints_get_many(prints, 0, 4, FPI_ATTRIBUTE_SUBJECT, subjects, &error));
    ck_assert_mem_eq(subjects, ((uint64_t[]){numbered, FPI_NO_SUBJECT, numbered, numbered + 53}),
                     sizeof subjects);
    fpi_index_release(index);
    fpi_prints_release(prints);
}
END_TEST

START_TEST(numbering_never_wraps_round) {
    fpi_prints *print = make_prints(0, 1);
    fpi_writer *writer = create_writer();
    ASSERT_OK(fpi_writer_add(writer, print, &(uint64_t){UINT64_MAX}, &error));
    ASSERT_FAILS(fpi_writer_add(writer, print, NULL, &error), FPI_ERROR_LIMIT, "no id is left");
    fpi_writer_release(writer);
    writer = create_writer();
    ASSERT_OK(fpi_prints_set(print, 0, FPI_ATTRIBUTE_SUBJECT, (uint64_t)FPI_SUBJECT_NEW, &error));
    ASSERT_FAILS(fpi_writer_add(writer, print, &(uint64_t){UINT64_MAX - 9}, &error),
                 FPI_ERROR_LIMIT, "give a subject");
    fpi_writer_release(writer);
    fpi_prints *two = make_prints(0, 2);
    uint64_t next_id = UINT64_MAX - 1, last_subject = FPI_NO_SUBJECT;
    ASSERT_FAILS(fpi_prints_number(two, &next_id, &last_subject, &error), FPI_ERROR_LIMIT, "no id");
    ck_assert(next_id == UINT64_MAX - 1 && !fpi_prints_get(two, 0, FPI_ATTRIBUTE_HAS_ID));
    fpi_prints_release(two);
    fpi_prints_release(print);
}
END_TEST

START_TEST(single_adds_leave_a_short_tail_and_few_segments) {
    use_toy_with(0);
    build_index(FPI_SMALL_GALLERY);
    fpi_index *index = open_index();
    ck_assert_uint_eq(figure(index, FPI_INDEX_TAIL), FPI_SMALL_GALLERY);
    ck_assert_uint_eq(figure(index, FPI_INDEX_SEGMENTS), 0);
    uint64_t longest = 0, most = 0;
    for (uint32_t number = FPI_SMALL_GALLERY; number < 450; number++) {
        append_prints(number, 1);
        longest = FPI_MAX(longest, figure(index, FPI_INDEX_TAIL));
        most = FPI_MAX(most, figure(index, FPI_INDEX_SEGMENTS));
    }
    ck_assert_uint_eq(longest, FPI_TAIL_PRINTS);
    ck_assert_uint_eq(most, 2);
    ck_assert_uint_eq(figure(index, FPI_INDEX_PRINTS), 450);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    fpi_index_release(index);
}
END_TEST

START_TEST(each_call_of_a_writer_has_the_control_last_given) {
    fpi_cancellation *cancellation;
    ASSERT_OK(fpi_cancellation_create(context, &cancellation, &error));
    fpi_options_set_cancellation(options, cancellation);
    fpi_writer *writer = create_writer();
    fpi_cancellation_request(cancellation);
    fpi_cancellation_release(cancellation);
    fpi_writer_set_control(writer, NULL);
    ASSERT_OK(add_prints(writer, 0, 1));
    fpi_writer_set_control(writer, options);
    fpi_options_set_cancellation(options, NULL);
    ASSERT_FAILS(fpi_writer_commit(writer, &error), FPI_ERROR_CANCELLED, path);
    fpi_writer_release(writer);
    ck_assert_int_eq(files_in_scratch(), 0);
}
END_TEST

/* Over many words, after a segment that ends inside one. */
START_TEST(scattered_removals_hide_just_those_prints_and_take_little_room) {
    enum { SEGMENT = 20011, PRINTS = 2 * SEGMENT };
    static bool gone[PRINTS];
    static uint64_t live[PRINTS / 64 + 1];
    use_toy_with(FPI_BACKEND_FINAL_SCORES);
    set_option(FPI_OPTION_SEGMENT_PRINTS, SEGMENT);
    build_index(PRINTS);
    for (uint64_t round = 0, state = 5; round < 40; round++) {
        uint32_t number = next_random(&state) % PRINTS;
        uint64_t before = file_figure(FPI_INDEX_BYTES);
        remove_prints(number, !gone[number]);
        gone[number] = true;
        ck_assert_uint_lt(file_figure(FPI_INDEX_BYTES) - before, SEGMENT / 8);
    }
    fpi_index *index = open_index();
    fpi_snapshot *snapshot;
    ASSERT_OK(fpi_snapshot_acquire(index, &snapshot, &error));
    fpi_snapshot_drop_removed(snapshot, memset(live, 0xFF, sizeof live));
    uint32_t hidden = 0, shown = 0;
    for (uint32_t number = 0, slot; number < PRINTS; number++) {
        if (fpi_snapshot_find(snapshot, id_of(number), &slot) == gone[number] ||
            !(gone[number] || live[slot / 64] >> slot % 64 & 1))
            ck_abort_msg("print %u is wrongly %s", number, gone[number] ? "shown" : "hidden");
        hidden += gone[number];
        shown += live[number / 64] >> number % 64 & 1;
    }
    ck_assert_uint_eq(hidden + shown, PRINTS);
    ASSERT_OK(fpi_index_verify(index, NULL, &error));
    fpi_snapshot_release(snapshot);
    fpi_index_release(index);
}
END_TEST

Suite *test_suite(void) {
    return INDEX_SUITE("changes", any_mix_of_changes_does_what_it_does_to_a_plain_list,
                       scattered_removals_hide_just_those_prints_and_take_little_room,
                       removing_what_is_not_there_ends_the_transaction,
                       ids_and_subjects_are_numbered_across_calls_and_gaps,
                       numbering_never_wraps_round, single_adds_leave_a_short_tail_and_few_segments,
                       each_call_of_a_writer_has_the_control_last_given);
}
