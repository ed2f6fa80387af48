/* Every edition of the finger record, the card formats, and Base64 text of them. */
#include "core/maths.h"
#include "records.h"

static fpi_prints *prints;
static bytes text;

static fpi_status read_input(void) {
    return read_bytes(input.data, input.size, prints);
}

static fpi_status read_text(void) {
    return read_bytes(text.data, text.size, prints);
}

static specimen put_one(edition kind, size_t minutiae) {
    specimen view = specimen_of(minutiae, minutiae);
    put_finger_record(&input, kind, &view, 1, 197, 197);
    return view;
}

START_TEST(mixed_editions_round_trip) {
    enum { RECORDS = 120 };
    static const int RESOLUTIONS[] = {197, 394, 224, 150};
    static specimen views[RECORDS * 3];
    uint64_t seed = 1;
    size_t count = 0;
    for (int record = 0; record < RECORDS; record++) {
        size_t first = count;
        for (uint64_t left = 1 + fpi_random(&seed) % 3; left--; count++)
            views[count] = specimen_of(count, 8 + fpi_random(&seed) % 100);
        int x_per_cm = RESOLUTIONS[fpi_random(&seed) % 4];
        put_finger_record(&input, record % EDITIONS, views + first, count - first, x_per_cm,
                          RESOLUTIONS[fpi_random(&seed) % 4]);
    }
    ASSERT_OK(read_input());
    ck_assert_str_eq(notes, "");
    ck_assert_uint_eq(fpi_prints_count(prints), count);
    for (size_t i = 0; i < count; i++) {
        assert_specimen(prints, i, &views[i], 0.7F);
        assert_directions(prints, i, &views[i]);
        ck_assert_float_eq_tol(fpi_prints_get(prints, i, FPI_ATTRIBUTE_HEIGHT), SPECIMEN_HEIGHT, 2);
    }
}
END_TEST

START_TEST(qualities_are_kept_where_there_are_any) {
    for (edition kind = 0; kind < EDITIONS; kind++) {
        specimen view = specimen_of(1, 8);
        const uint8_t given[] = {1, 100, 0, 254, 255};
        for (size_t i = 0; i < sizeof given; i++)
            view.print.minutiae[i].quality = given[i];
        input.size = 0;
        put_finger_record(&input, kind, &view, 1, 197, 197);
        ASSERT_OK(read_input());
        for (size_t i = 0; i < sizeof given; i++)
            ck_assert_int_eq(fpi_prints_minutiae(prints, 0, NULL)[i].quality,
                             i < 2 && kind != ISO_2011_TERSE ? given[i] : 0);
    }
}
END_TEST

START_TEST(the_fingers_of_a_record_are_one_subject) {
    specimen views[] = {specimen_of(1, 8), specimen_of(2, 8), specimen_of(3, 8)};
    views[1].print.impression = FPI_IMPRESSION_LATENT;
    put_finger_record(&input, ANSI_2009, views, 3, 197, 197);
    put_finger_record(&input, ISO_2005, views, 2, 197, 197);
    const int64_t subjects[] = {FPI_SUBJECT_NEW, FPI_SUBJECT_NONE, FPI_SUBJECT_SAME,
                                FPI_SUBJECT_NONE, FPI_SUBJECT_NONE};
    ASSERT_OK(read_input());
    for (size_t i = 0; i < 5; i++)
        ck_assert_int_eq(fpi_prints_get(prints, i, FPI_ATTRIBUTE_SUBJECT), subjects[i]);
}
END_TEST

static void change_length(edition kind, int64_t by) {
    patch(&input, LENGTH_AT, input.size + by,
          kind == ANSI_2004        ? 2
          : kind == ANSI_2004_LONG ? 6
                                   : 4);
}

START_TEST(each_edition_may_miscount_and_be_padded) {
    for (int trial = 0; trial < EDITIONS * 5 * 2; trial++) {
        edition kind = trial % EDITIONS;
        int slip = trial / EDITIONS % 5 - 2;
        input.size = 0;
        specimen view = put_one(kind, 20);
        change_length(kind, slip);
        while (trial >= EDITIONS * 5 && input.size < 384)
            put(&input, 0, 1);
        put_one(kind, 9);
        put_text(&input, "\r\n");
        ASSERT_OK(read_input());
        ck_assert_str_eq(outline(prints), "20 9");
        assert_specimen(prints, 0, &view, 0.51F);
        ck_assert_int_eq(strstr(notes, "lengths disagree") != NULL, slip != 0);
    }
}
END_TEST

START_TEST(a_length_that_lies_is_refused) {
    const int64_t lies[] = {-100, 100, 60000, 0x7fff0000};
    for (int trial = 0; trial < EDITIONS * 4; trial++) {
        edition kind = trial % EDITIONS;
        if (kind == ANSI_2004 && lies[trial / EDITIONS] > UINT16_MAX)
            continue;
        input.size = 0;
        put_one(kind, 20);
        change_length(kind, lies[trial / EDITIONS]);
        ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "its length field says");
    }
}
END_TEST

START_TEST(padding_is_never_read_as_minutiae) {
    put_record(&input, 20, NULL, 0);
    input.size = 384;
    for (uint8_t count = 21; count < 59; count++) {
        input.data[FIRST_VIEW_AT + 3] = count;
        ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "damaged");
    }
}
END_TEST

START_TEST(an_iso_record_too_long_to_look_like_one_is_read) {
    enum { VIEWS = 27 };
    static const uint8_t vendor_area[UINT16_MAX] = {1, 0, 0xff, 0xff};
    static uint8_t whole[VIEWS << 17];
    put_view(&input, 3, vendor_area, sizeof vendor_area);
    size_t size = FIRST_VIEW_AT;
    for (int view = 0; view < VIEWS; view++, size += input.size)
        memcpy(whole + size, input.data, input.size);
    input.size = 0;
    begin_record(&input, VIEWS);
    patch(&input, LENGTH_AT, size, 4);
    memcpy(whole, input.data, FIRST_VIEW_AT);
    ASSERT_OK(read_bytes(whole, size, prints));
    ck_assert_uint_eq(fpi_prints_count(prints), VIEWS);
}
END_TEST

START_TEST(ansi_may_say_020_and_overturn_its_angles) {
    put_one(ANSI_2004, 8);
    input.data[4] = '0';
    input.data[26 + 4 + 4] = 200;
    ASSERT_OK(read_input());
    ck_assert_float_eq(fpi_prints_minutiae(prints, 0, NULL)->angle, 40);
    ASSERT_NOTED("input: record 0 at byte 0: it has angles above 179");
}
END_TEST

START_TEST(a_doubtful_resolution_is_noted_once) {
    const char *const words[] = {"500 dpi is assumed", "dots per inch"};
    for (size_t i = 0; i < 2; i++) {
        input.size = 0;
        for (int copy = 0; copy < 2; copy++) {
            size_t start = input.size;
            put_record(&input, 3, NULL, 0);
            patch(&input, start + RESOLUTION_AT, i * (500 << 16 | 500), 4);
        }
        ASSERT_OK(read_input());
        ASSERT_NOTED(words[i]);
        ck_assert_str_eq(strchr(notes, '\n'), "\n");
    }
}
END_TEST

START_TEST(the_callers_resolution_wins_and_nothing_is_clipped) {
    put_record(&input, 40, NULL, 0); /* its last y is far beyond its height */
    set_option(FPI_OPTION_RESOLUTION, 250);
    const int claims[] = {197, 0, 1};
    for (size_t i = 0; i < 3; i++) {
        patch(&input, RESOLUTION_AT, claims[i] << 16 | claims[i], 4);
        ASSERT_OK(read_input());
        ck_assert_float_eq(fpi_prints_minutiae(prints, 0, NULL)[39].y, 2 * (20 + 39 * 39));
        ck_assert_str_eq(notes, "");
    }
}
END_TEST

START_TEST(a_conversion_without_an_image_is_refused) {
    put_record(&input, 3, NULL, 0);
    patch(&input, RESOLUTION_AT - 4, 0, 8);
    for (size_t i = 0; i < 3; i++)
        patch(&input, FIRST_VIEW_AT + 4 + 6 * i, 0x40000000, 4);
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "coincident");
}
END_TEST

START_TEST(unknown_values_are_not_bad_ones) {
    specimen view = specimen_of(1, 12);
    view.finger = 0;
    for (size_t i = 0; i < view.print.count; i++)
        view.print.minutiae[i].quality = view.print.minutiae[i].type = 0;
    put_finger_record(&input, ANSI_2004, &view, 1, 197, 197); /* view 3, of quality 254 */
    ASSERT_OK(read_input());
    assert_specimen(prints, 0, &view, 0.51F);
    ck_assert_ptr_null(fpi_prints_defect(prints, 0));
}
END_TEST

START_TEST(a_named_edition_is_the_only_one_tried) {
    const char *const names[] = {"iso-2005", "ansi-2004", "ansi-2004", "ISO-2011",
                                 "iso-2011", "ansi-2009", "ansi-2009", "ansi-2009"};
    for (int trial = 0; trial < EDITIONS * EDITIONS; trial++) {
        input.size = 0;
        put_one(trial % EDITIONS, 10);
        set_format(names[trial / EDITIONS]);
        bool fits = strcasecmp(names[trial % EDITIONS], names[trial / EDITIONS]) == 0;
        ck_assert_msg((read_input() == FPI_OK) == fits, "trial %d: %s", trial, error.message);
    }
    set_format("iso");
    ASSERT_FAILS(read_input(), FPI_ERROR_ARGUMENT, "there are iso-2005");
}
END_TEST

/* Within the 25.5 mm of a compact card. */
static simulated_print small_print(uint64_t number, size_t count) {
    simulated_print print = specimen_of(number, count).print;
    for (size_t i = 0; i < print.count; i++) {
        print.minutiae[i].x = 5 + print.minutiae[i].x * 0.45F;
        print.minutiae[i].y *= 0.45F;
    }
    return print;
}

START_TEST(cards_round_trip) {
    for (int trial = 0; trial < 200; trial++) {
        bool compact = trial % 2, wrapped = trial / 2 % 2;
        simulated_print print = small_print(trial, 8 + trial / 2);
        set_format(compact ? "iso-card-compact" : "iso-card-normal");
        input.size = 0;
        for (int copy = 0; copy <= wrapped; copy++)
            (wrapped ? put_card_template : put_card)(&input, compact, &print);
        ASSERT_OK(read_input());
        ck_assert_uint_eq(fpi_prints_count(prints), 1 + wrapped);
        assert_minutiae_near(prints, wrapped, print.minutiae, print.count, compact ? 1 : 0.1F,
                             compact ? 2.82F : 0.71F);
        ck_assert_int_eq(fpi_prints_minutiae(prints, 0, NULL)->type, print.minutiae->type);
    }
}
END_TEST

START_TEST(a_sorted_card_may_wrap_and_have_unused_places) {
    simulated_print print = small_print(1, 30);
    for (size_t i = 0; i < print.count; i++)
        print.minutiae[i].y = 22.0F * (float)i;
    put_card(&input, true, &print);
    put(&input, 0xffffff000000, 6);
    set_format("iso-card-compact");
    ASSERT_OK(read_input());
    assert_minutiae_near(prints, 0, print.minutiae, print.count, 1, 2.82F);
    ASSERT_NOTED("past 25.5 mm");
}
END_TEST

START_TEST(cards_need_their_name_and_their_size) {
    simulated_print print = small_print(1, 31);
    put_card(&input, true, &print);
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "name the format: iso-card-compact");
    set_format("iso-card-normal");
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "93 bytes are no whole number");
    input.size = 5 * (FPI_MAX_MINUTIAE + 1);
    ASSERT_FAILS(read_input(), FPI_ERROR_LIMIT, "2000");
    input.size = 0;
    put_card_template(&input, false, &print);
    input.size -= 5;
    ASSERT_FAILS(read_input(), FPI_ERROR_FORMAT, "truncated");
    input.size = 0;
    put_one(ISO_2005, 11); /* a marked record is never read as a card */
    ASSERT_OK(read_input());
    ck_assert_str_eq(outline(prints), "11");
}
END_TEST

static void remove_padding(void) {
    size_t kept = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] != '=')
            text.data[kept++] = text.data[i];
    text.size = kept;
}

START_TEST(base64_reads_like_its_bytes) {
    const char *const line_ends[] = {"\n", "\r\n", "\r", " \n\n"};
    const size_t widths[] = {0, 64, 76, 50, 3};
    fpi_prints *expected = new_prints();
    for (int trial = 0; trial < 60; trial++) {
        size_t width = widths[trial % 5];
        const char *line_end = line_ends[trial % 4];
        input.size = text.size = 0;
        put_text(&text, "%s", trial % 7 ? "" : "\xef\xbb\xbf\n");
        for (edition kind = 0; kind < EDITIONS; kind++) {
            size_t start = input.size;
            put_one(kind, 8 + kind);
            if (trial % 3)
                put_base64(&text, input.data + start, input.size - start, width, line_end);
        }
        if (trial % 3 == 0)
            put_base64(&text, input.data, input.size, width, line_end);
        if (trial % 3 == 2)
            remove_padding();
        ASSERT_OK(read_bytes(input.data, input.size, expected));
        ASSERT_OK(read_text());
        assert_same_prints(prints, expected);
    }
    fpi_prints_release(expected);
}
END_TEST

START_TEST(base64_may_be_utf16_or_hold_a_transaction) {
    specimen view = specimen_of(1, 12);
    PUT_TRANSACTION(&input, type9_of(IAFIS, 1, &view, ""), TYPE14);
    put_base64(&text, input.data, input.size, 76, "\r\n");
    input.size = 0;
    put(&input, 0xfffe, 2);
    for (size_t i = 0; i < text.size; i++)
        put(&input, text.data[i] << 8, 2);
    ASSERT_OK(read_input());
    assert_specimen(prints, 0, &view, 0.1F);
}
END_TEST

START_TEST(base64_cards_end_with_their_lines) {
    set_format("iso-card-compact");
    for (size_t width = 0; width <= 64; width += 64) {
        text.size = 0;
        for (size_t count = 30; count < 34; count++) {
            simulated_print print = small_print(count, count);
            input.size = 0;
            put_card(&input, true, &print);
            put_base64(&text, input.data, input.size, width, "\r\n");
            put_text(&text, "%s", count == 32 ? "\r\n" : ""); /* its last line is full */
        }
        ASSERT_OK(read_text());
        ck_assert_str_eq(outline(prints), "30 31 32 33");
    }
    text.size = 0;
    put_base64(&text, input.data, input.size, 40, "\n");
    ASSERT_FAILS(read_text(), FPI_ERROR_FORMAT, "one card record or several");
}
END_TEST

START_TEST(bad_base64_names_its_line) {
    for (size_t count = 10; count < 14; count++) {
        input.size = 0;
        put_one(ISO_2005, count);
        put_base64(&text, input.data, input.size - (count == 12 ? 50 : 0), 0, "\n");
        if (count == 11)
            text.data[text.size - 70] = '*';
    }
    ASSERT_FAILS(read_text(), FPI_ERROR_FORMAT, "record 1 at line 2: line 2 has a character");
    set_option(FPI_OPTION_SKIP_BAD, 1);
    ASSERT_OK(read_text());
    ck_assert_str_eq(outline(prints), "10 - - 13");
    ck_assert_ptr_nonnull(strstr(fpi_prints_fault(prints, 2), "record 2 at line 3: truncated"));
}
END_TEST

#define CASE(start, status, words)                                                                 \
    { start, sizeof(start) - 1, FPI_ERROR_##status, words }

START_TEST(foreign_input_is_named) {
    const struct {
        const char *start;
        size_t size;
        fpi_status status;
        const char *words;
    } cases[] = {
        CASE("", FORMAT, "empty"),
        CASE("FMR\0 99\0\0\0\0\0\0\0\0\0", FORMAT, "unknown version"),
        CASE("\x89PNG\r\n", NO_MINUTIAE,
             "PNG image, which holds no minutiae and needs an extractor"),
        CASE("\xff\xa0\xff\xa8", NO_MINUTIAE, "WSQ image"),
        CASE("Dear colleague,\r\n", FORMAT, "found text"),
        CASE("<?xml version", FORMAT, "traditional encoding"),
        CASE("PK\3\4", FORMAT, "unpacked"),
        CASE("\3\15\0\0FMR\0 20\0", FORMAT, "PIV header"),
        CASE("\1\2\3\4", FORMAT, "unknown kind"),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(read_bytes(cases[i].start, cases[i].size, prints), cases[i].status,
                     cases[i].words);
}
END_TEST

Suite *test_suite(void) {
    prints = new_prints();
    return SUITE_OF(
        "editions", mixed_editions_round_trip, qualities_are_kept_where_there_are_any,
        the_fingers_of_a_record_are_one_subject, each_edition_may_miscount_and_be_padded,
        a_length_that_lies_is_refused, padding_is_never_read_as_minutiae,
        an_iso_record_too_long_to_look_like_one_is_read, ansi_may_say_020_and_overturn_its_angles,
        a_doubtful_resolution_is_noted_once, the_callers_resolution_wins_and_nothing_is_clipped,
        a_conversion_without_an_image_is_refused, unknown_values_are_not_bad_ones,
        a_named_edition_is_the_only_one_tried, cards_round_trip,
        a_sorted_card_may_wrap_and_have_unused_places, cards_need_their_name_and_their_size,
        base64_reads_like_its_bytes, base64_may_be_utf16_or_hold_a_transaction,
        base64_cards_end_with_their_lines, bad_base64_names_its_line, foreign_input_is_named);
}
