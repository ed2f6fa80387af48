#include "match/seeds.h"

#include "core/buffer.h"
#include "match/packed_marks.h"

enum {
    PLACE_MASK = FPI_MOST_STARS - 1,
    TOO_CLOSE = 2 * 10 * 10, /* 10 pixels, as find_neighbours squares them */
    NO_NEIGHBOUR = 0xfe00,
    NO_RAY = 255,
    LONGEST_RAY = 235,
    RAY_TOLERANCE = 42 /* for the sum of two rays' three gaps */
};

/* Keys hold the squared distance above the neighbour's place. Very close ones say little, and wrap
 * to the end. */
static void find_neighbours(const fpi_marks *marks, uint32_t count,
                            uint16_t keys[FPI_MOST_RAYS][FPI_MOST_STARS]) {
    for (uint32_t i = 0; i < count; i += LANES16) {
        vi16 x = vi16_load(marks->x + i), y = vi16_load(marks->y + i);
        vu16 nearest[FPI_MOST_RAYS];
        for (int ray = 0; ray < FPI_MOST_RAYS; ray++)
            nearest[ray] = vu16_splat(UINT16_MAX);
        for (uint32_t j = 0; j < count; j++) {
            vi16 dx = vi16_clamp(marks->x[j] - x, 2047) * 16;
            vi16 dy = vi16_clamp(marks->y[j] - y, 2047) * 16;
            vu16 squared = (vu16)vi16_mul_q15(dx, dx) + (vu16)vi16_mul_q15(dy, dy);
            vu16 key = ((squared - TOO_CLOSE) & (uint16_t)~PLACE_MASK) | (uint16_t)j;
            for (int ray = 0; ray < FPI_MOST_RAYS; ray++) {
                vu16 further = vu16_max(nearest[ray], key);
                nearest[ray] = vu16_min(nearest[ray], key);
                key = further;
            }
        }
        for (int ray = 0; ray < FPI_MOST_RAYS; ray++)
            vu16_store(keys[ray] + i, nearest[ray]);
    }
}

static void describe(const fpi_marks *marks, uint32_t count, uint32_t ray_count, fpi_stars *stars) {
    memset(stars, 0, sizeof *stars);
    stars->count = count = FPI_MIN(count, marks->count);
    stars->ray_count = ray_count;
    uint16_t keys[FPI_MOST_RAYS][FPI_MOST_STARS];
    find_neighbours(marks, count, keys);
    uint32_t packed[FPI_MOST_STARS];
    for (uint32_t i = 0; i < FPI_MOST_STARS; i++) {
        stars->angle[i] = angle_byte(marks->angle[i]);
        packed[i] = pack_mark(marks, i);
    }
    for (uint32_t ray = 0; ray < ray_count; ray++) {
        int32_t length[FPI_MOST_STARS] = {0}, bearing[FPI_MOST_STARS] = {0},
                heading[FPI_MOST_STARS] = {0};
        for (uint32_t i = 0; i < count; i += LANES32) {
            vi32 key = vi32_load_widened((const int16_t *)keys[ray] + i) & UINT16_MAX;
            vu32 own = vu32_load(packed + i), other = vu32_gather(packed, (vu32)key & PLACE_MASK);
            step ray_step = step_between(own, other);
            vi32 direction = (vf32_direction(ray_step.x, ray_step.y) + 128) >> 8;
            vi32 halves = __builtin_convertvector(vf32_sqrt(dot(ray_step, ray_step)) * 2, vi32);
            vi32_store(length + i, vi32_choose((key >= NO_NEIGHBOUR) | (halves > LONGEST_RAY),
                                               vi32_splat(NO_RAY), halves));
            vi32_store(bearing + i, direction - packed_angle(own));
            vi32_store(heading + i, packed_angle(other) - direction);
        }
        keep_low_bytes(stars->rays[ray].length, length, count);
        keep_low_bytes(stars->rays[ray].bearing, bearing, count);
        keep_low_bytes(stars->rays[ray].heading, heading, count);
    }
}

VECTOR_INLINE vu8 gap_to(const uint8_t *values, uint8_t value) {
    return vi8_magnitude((vi8)(vu8_load(values) - value));
}

/* How alike query star `q` is to the print's stars from `i` on. */
VECTOR_INLINE vu8 likeness(const fpi_stars *query, uint32_t q, const fpi_stars *print, uint32_t i) {
    vu8 sum = {0};
    for (uint32_t ray = 0; ray < query->ray_count && query->rays[ray].length[q] != NO_RAY; ray++) {
        vu8 least = vu8_splat(UINT8_MAX);
        /* The print may have twice the query's neighbours, but a near one stays near. */
        for (uint32_t other = 0; other < FPI_MIN(2 * ray + 4, FPI_MOST_RAYS); other++) {
            vu8 gap = vu8_add_saturated(
                gap_to(print->rays[other].length + i, query->rays[ray].length[q]),
                vu8_add_saturated(
                    gap_to(print->rays[other].bearing + i, query->rays[ray].bearing[q]),
                    gap_to(print->rays[other].heading + i, query->rays[ray].heading[q])));
            least = vu8_min(least, gap);
        }
        sum = vu8_add_saturated(sum, vu8_sub_saturated(vu8_splat(RAY_TOLERANCE), least));
    }
    return vu8_add_saturated(sum, vu8_splat(1)); /* so that the sparsest prints have seeds too */
}

static uint32_t find(const fpi_stars *query, const fpi_stars *print, int rotation, uint32_t most,
                     fpi_seed *seeds) {
    uint8_t widest = (uint8_t)FPI_MIN(rotation >> 8, 128);
    uint32_t ranked[FPI_MOST_SEEDS + 1] = {0}, count = 0; /* likeness, then the two places */
    uint8_t least = 0;
    for (uint32_t q = 0; q < query->count; q++) {
        for (uint32_t i = 0; i < print->count; i += LANES8) {
            vu8 alike = likeness(query, q, print, i) &
                        (vu8)((gap_to(print->angle + i, query->angle[q]) <= widest) &
                              (vi8_lane_numbers() < (int8_t)FPI_MIN(print->count - i, LANES8)));
            for (uint64_t bits = vi8_bits(alike > least); bits; bits &= bits - 1) {
                uint32_t lane = (uint32_t)__builtin_ctzll(bits), place = count;
                uint32_t seed = (uint32_t)alike[lane] << 16 | (0xffff - (q << 8 | (i + lane)));
                for (; place > 0 && ranked[place - 1] < seed; place--)
                    ranked[place] = ranked[place - 1];
                ranked[place] = seed;
                count += count < most;
                least = count == most ? (uint8_t)(ranked[count - 1] >> 16) : 0;
            }
        }
    }
    for (uint32_t i = 0; i < count; i++)
        seeds[i] = (fpi_seed){(uint8_t)(~ranked[i] >> 8), (uint8_t)~ranked[i]};
    return count;
}

const fpi_seeds_kernels FPI_KERNELS(fpi_seeds) = {describe, find};
