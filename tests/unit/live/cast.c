#include "cast.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRAINING_PRINTS = 12 };

static const char LABEL_START[] = "cast member ";

static void draw(uint32_t number, member *drawn) {
    simulated_print print;
    simulate_print(number, 0, SIMULATED_PLAIN, &print);
    drawn->count = COUNT_OF(drawn->minutiae) - number % 4;
    for (size_t i = 0; i < drawn->count; i++) {
        drawn->minutiae[i] = print.minutiae[i];
        drawn->minutiae[i].x = rintf(print.minutiae[i].x);
        drawn->minutiae[i].y = rintf(print.minutiae[i].y);
    }
    /* Subjects and tags fill their eight bytes, so that a file holds them only on purpose. */
    uint64_t person = (number / 3 + 1) * 0x9E3779B97F4A7C15U >> 2;
    drawn->subject = number % 7 == 6 ? (uint64_t)FPI_SUBJECT_NONE : person;
    drawn->tags = (number + 1) * 0xBB67AE8584CAA73BU;
    drawn->finger = number % 11;
    drawn->impression = number / 2 % FPI_IMPRESSION_LATENT;
    snprintf(drawn->label, sizeof drawn->label, "%s%u.", LABEL_START, number);
}

const member *member_of(uint32_t number) {
    static member cast[CAST_SIZE];
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (number >= CAST_SIZE)
        ck_abort_msg("the cast has no member %u", number);
    pthread_mutex_lock(&lock);
    if (cast[number].count == 0)
        draw(number, &cast[number]);
    pthread_mutex_unlock(&lock);
    return &cast[number];
}

uint32_t number_in_label(const char *label) {
    if (strncmp(label, LABEL_START, strlen(LABEL_START)) != 0)
        ck_abort_msg("\"%s\" is nobody's label", label);
    return (uint32_t)strtoul(label + strlen(LABEL_START), NULL, 10);
}

fpi_status append_member(fpi_prints *prints, uint32_t number, fpi_error *cause) {
    const member *who = member_of(number);
    size_t place = fpi_prints_count(prints);
    FPI_TRY(fpi_prints_append(prints, who->minutiae, who->count, cause));
    FPI_TRY(fpi_prints_set(prints, place, FPI_ATTRIBUTE_SUBJECT, who->subject, cause));
    FPI_TRY(fpi_prints_set(prints, place, FPI_ATTRIBUTE_TAGS, who->tags, cause));
    FPI_TRY(fpi_prints_set(prints, place, FPI_ATTRIBUTE_FINGER, who->finger, cause));
    FPI_TRY(fpi_prints_set(prints, place, FPI_ATTRIBUTE_IMPRESSION, who->impression, cause));
    return fpi_prints_set_label(prints, place, who->label, cause);
}

fpi_status list_members(fpi_context *owner, uint32_t first, size_t count, fpi_prints **prints,
                        fpi_error *cause) {
    FPI_TRY(fpi_prints_create(owner, prints, cause));
    for (uint32_t i = 0; i < count; i++)
        FPI_TRY(append_member(*prints, first + i, cause));
    return FPI_OK;
}

fpi_prints *members(uint32_t first, size_t count) {
    fpi_prints *prints;
    ASSERT_OK(list_members(context, first, count, &prints, &error));
    return prints;
}

static bool same_minutia(const fpi_minutia *a, const fpi_minutia *b) {
    return a->x == b->x && a->y == b->y && fabsf(remainderf(a->angle - b->angle, 360)) < 0.01F &&
           a->quality == b->quality && a->type == b->type;
}

bool is_member(const fpi_prints *prints, size_t place, uint32_t number) {
    const member *who = member_of(number);
    size_t count;
    const fpi_minutia *minutiae = fpi_prints_minutiae(prints, place, &count);
    bool same = count == who->count;
    for (size_t i = 0; same && i < count; i++)
        same = same_minutia(&minutiae[i], &who->minutiae[i]);
    return same && strcmp(fpi_prints_label(prints, place), who->label) == 0 &&
           fpi_prints_get(prints, place, FPI_ATTRIBUTE_SUBJECT) == who->subject &&
           fpi_prints_get(prints, place, FPI_ATTRIBUTE_TAGS) == who->tags &&
           fpi_prints_get(prints, place, FPI_ATTRIBUTE_FINGER) == who->finger &&
           fpi_prints_get(prints, place, FPI_ATTRIBUTE_IMPRESSION) == who->impression;
}

fpi_status search_member(fpi_index *index, uint32_t number, const fpi_options *how,
                         fpi_results **results, fpi_error *cause) {
    const member *who = member_of(number);
    fpi_prints *probe;
    FPI_TRY(fpi_prints_create(context, &probe, cause));
    fpi_status status = fpi_prints_append(probe, who->minutiae, who->count, cause);
    if (status == FPI_OK)
        status = fpi_search_batch(index, probe, how, results, cause);
    fpi_prints_release(probe);
    return status;
}

fpi_centroids *train_centroids(void) {
    fpi_prints *sample = members(CAST_SIZE - TRAINING_PRINTS, TRAINING_PRINTS);
    fpi_centroids *centroids;
    ASSERT_OK(fpi_centroids_train(context, sample, options, &centroids, &error));
    fpi_prints_release(sample);
    return centroids;
}
