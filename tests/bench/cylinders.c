/*
 * Hands the codes of mcc-cluster to another nearest-neighbour index, and feeds what that finds into
 * the same vote and cascade, through the profile "replay". One gallery and one thread at a time.
 */
#include "backends/builtin.h"
#include "backends/mcc/tuned/tuned.h"
#include "core/error.h"
#include "core/host.h"
#include "index/centroids.h"
#include "print/geometry.h"
#include "print/prints.h"

/* faiss_peer.py has the same layout. */
typedef struct cylinder {
    fpi_mcc_tuned_record record;
    uint32_t slot, cluster;
} cylinder;

typedef struct staged_vote {
    uint32_t slot, place, mark, asker;
} staged_vote;

static struct {
    fpi_backend table;
    fpi_hosting hosting;
    const fpi_mcc_model *model;
    fpi_mcc_plan plan;
    fpi_buffer gallery, asked, votes;
    fpi_vote_box *box;
} replay;

static const fpi_host *const host = &replay.hosting.host;

fpi_status fpi_replay_register(fpi_context *context, fpi_error *error);
fpi_status fpi_replay_encode(const fpi_centroids *centroids, const fpi_prints *prints,
                             const void **cylinders, size_t *count, fpi_error *error);
fpi_status fpi_replay_ask(const fpi_prints *prints, size_t number, uint32_t rotation,
                          const void **cylinders, size_t *count, fpi_error *error);
fpi_status fpi_replay_stage(const int64_t *neighbours, size_t each, fpi_error *error);

static void cast_staged(void *argument, const fpi_segment *segment, size_t first, size_t end,
                        fpi_ballot *ballot, uint32_t worker) {
    (void)argument, (void)worker;
    enum { BATCH = 256, SLACK = 16 };
    const staged_vote *votes = replay.votes.data;
    uint32_t places[BATCH + SLACK] = {0}, marks[BATCH + SLACK] = {0};
    while (first < end) {
        uint32_t asker = votes[first].asker, count = 0;
        for (; first < end && count < BATCH && votes[first].asker == asker; first++) {
            uint32_t print = votes[first].slot - segment->first_slot;
            places[count] = votes[first].place | print;
            marks[count] = votes[first].mark;
            count += print < segment->print_count;
        }
        const fpi_mcc_asker *voter = (const fpi_mcc_asker *)replay.plan.askers.data + asker;
        fpi_votes_cast(ballot, voter->x, voter->y, places, marks, count);
    }
}

static fpi_status prepare(const fpi_host *searcher, const void *model, const fpi_probe *probe,
                          void **query, fpi_error *error) {
    (void)searcher, (void)model, (void)probe, (void)query, (void)error;
    return FPI_OK;
}

static fpi_status search(const fpi_host *searcher, const void *model, void *query,
                         const fpi_gallery *gallery, uint32_t wanted, const fpi_hit **hits,
                         size_t *hit_count, fpi_error *error) {
    (void)searcher, (void)model, (void)query;
    fpi_poll poll = {replay.votes.size / sizeof(staged_vote),
                     cast_staged,
                     NULL,
                     replay.plan.shift_tolerance,
                     replay.plan.turn_tolerance,
                     MCC_NATS_PER_WEIGHT};
    return fpi_votes_collect(host, &replay.box, &poll, gallery, wanted, hits, hit_count, error);
}

fpi_status fpi_replay_register(fpi_context *context, fpi_error *error) {
    fpi_hosting_init(&replay.hosting, context, NULL, "replaying");
    replay.table = fpi_mcc_tuned_backend;
    replay.table.profile = "replay";
    replay.table.prepare = prepare;
    replay.table.search = search;
    return fpi_context_register(context, &replay.table, error);
}

fpi_status fpi_replay_encode(const fpi_centroids *centroids, const fpi_prints *prints,
                             const void **cylinders, size_t *count, fpi_error *error) {
    static fpi_mcc_tuned_record records[FPI_MAX_MINUTIAE];
    const fpi_mcc_model *model = replay.model = fpi_centroids_model(centroids);
    const fpi_cluster_kernels *kernels = fpi_cluster_kernels_for(host->simd_level);
    replay.gallery.size = 0;
    for (uint32_t slot = 0; slot < fpi_prints_count(prints); slot++) {
        fpi_print_view print = fpi_prints_view(prints, slot);
        uint32_t made =
            model->profile->encode(model, host->simd_level, &print, 0, &replay.plan.scene, records);
        for (uint32_t i = 0; i < made; i++) {
            cylinder next = {records[i], slot,
                             kernels->nearest(model->clusters, (void *)&records[i])};
            FPI_TRY(fpi_buffer_append(host, &replay.gallery, &next, sizeof next, error));
        }
    }
    *cylinders = replay.gallery.data;
    *count = replay.gallery.size / sizeof(cylinder);
    return FPI_OK;
}

/* Gives a latent's codes in the gallery's form. The thorough plan rejects the fewest neighbours. */
fpi_status fpi_replay_ask(const fpi_prints *prints, size_t number, uint32_t rotation,
                          const void **cylinders, size_t *count, fpi_error *error) {
    fpi_print_view print = fpi_prints_view(prints, number);
    fpi_probe probe = {sizeof probe, 1, rotation, FPI_EFFORT_THOROUGH, &print, 0};
    FPI_TRY(fpi_mcc_plan_make(host, replay.model, &probe, &replay.plan, error));
    const fpi_mcc_asker *askers = replay.plan.askers.data;
    *count = replay.plan.askers.size / sizeof *askers;
    replay.asked.size = 0;
    for (size_t i = 0; i < *count; i++) {
        cylinder next = {.record.posting.angle = fpi_mcc_angle_byte(askers[i].angle)};
        fpi_mcc_code_kernels_for(host->simd_level)
            ->encode(replay.model->tables, &replay.plan.scene, askers[i].minutia,
                     &next.record.codes);
        FPI_TRY(fpi_buffer_append(host, &replay.asked, &next, sizeof next, error));
    }
    *cylinders = replay.asked.data;
    return FPI_OK;
}

static int count_hits(const fpi_mcc_question *question, const fpi_mcc_codes *codes) {
    const uint8_t *bytes = (const uint8_t *)codes->cells;
    int hits = 0;
    for (uint32_t i = 0; i < question->cell_count; i++)
        hits += bytes[question->cells[i] / 8] >> question->cells[i] % 8 & 1;
    return hits;
}

static fpi_status stage_vote(fpi_mcc_visit visit, const cylinder *found, fpi_error *error) {
    const fpi_mcc_asker *asker = (const fpi_mcc_asker *)replay.plan.askers.data + visit.asker;
    fpi_mcc_posting posting = found->record.posting;
    int hits = count_hits(&asker->question, &found->record.codes);
    uint32_t turn = (uint32_t)fpi_angle_gap((uint16_t)(posting.angle << 8), asker->angle);
    staged_vote vote = {found->slot, posting.place, 0, visit.asker};
    if (hits < visit.least_hits || turn > replay.plan.most_turn + FPI_HALF_TURN / MCC_DIRECTIONS ||
        !fpi_mcc_judge(replay.plan.worth, asker, visit, posting, hits, &vote.mark))
        return FPI_OK;
    return fpi_buffer_append(host, &replay.votes, &vote, sizeof vote, error);
}

/* Weighs `each` neighbours of every code last asked for, as a scan would. -1 stands for none. */
fpi_status fpi_replay_stage(const int64_t *neighbours, size_t each, fpi_error *error) {
    const fpi_mcc_visit *visit = replay.plan.visits.data;
    const fpi_mcc_visit *end = visit + replay.plan.visits.size / sizeof *visit;
    replay.votes.size = 0;
    while (visit < end) {
        const fpi_mcc_visit *by_cluster[FPI_MOST_CLUSTERS] = {0};
        size_t asker = visit->asker;
        for (; visit < end && visit->asker == asker; visit++)
            by_cluster[visit->cluster] = visit;
        for (size_t i = asker * each; i < (asker + 1) * each && neighbours[i] >= 0; i++) {
            const cylinder *found = (const cylinder *)replay.gallery.data + neighbours[i];
            if (by_cluster[found->cluster])
                FPI_TRY(stage_vote(*by_cluster[found->cluster], found, error));
        }
    }
    return FPI_OK;
}
