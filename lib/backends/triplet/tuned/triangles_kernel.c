#include "backends/triplet/tuned/triangles.h"

#include "core/buffer.h"
#include "match/packed_marks.h"

enum { NO_SIDE = UINT8_MAX, COST_SHIFT = 24 };

/* What a pixel of the longest side, and a nat of a corner's crowding, add to a triangle's cost. */
#define SIDE_COST 0.7F
enum { CROWDING_COST = 16 };

/* Row a holds the cost of the side to each mark before a, and NO_SIDE from there on. */
static void cost_sides(const fpi_marks *marks, uint32_t count, uint8_t sides[][FPI_CORNER_MARKS]) {
    memset(sides, NO_SIDE, count * sizeof *sides);
    for (uint32_t a = 0; a < count; a++) {
        int32_t costs[FPI_CORNER_MARKS];
        for (uint32_t b = 0; b < a; b += LANES32) {
            vf32 dx = vf32_load_widened(marks->x + b) - (float)marks->x[a];
            vf32 dy = vf32_load_widened(marks->y + b) - (float)marks->y[a];
            vf32 length = vf32_sqrt(dx * dx + dy * dy) * (1.0F / FPI_MARK_UNIT);
            vi32 usable =
                (length >= (float)FPI_SHORTEST_SIDE) & (length <= (float)FPI_LONGEST_SIDE);
            vi32_store(costs + b, __builtin_convertvector(length * SIDE_COST, vi32) | ~usable);
        }
        keep_low_bytes(sides[a], costs, a);
    }
}

/* Keeps the cheapest `most`, and lowers `limit` to the cost that later ones must stay under. */
static uint32_t thin_pool(fpi_corners *pool, uint32_t count, uint32_t most, uint8_t *limit) {
    if (count <= most)
        return count;
    uint32_t counts[256] = {0}, kept = 0, last = 0;
    for (uint32_t i = 0; i < count; i++)
        counts[pool[i] >> COST_SHIFT]++;
    for (; most > counts[last]; last++)
        most -= counts[last];
    for (uint32_t i = 0; i < count; i++) {
        uint32_t cost = pool[i] >> COST_SHIFT, ties = (cost == last) & (most > 0);
        pool[kept] = pool[i];
        most -= ties;
        kept += (cost < last) | ties;
    }
    *limit = (uint8_t)last;
    return kept;
}

static uint32_t choose(fpi_triangles *triangles, uint32_t most) {
    const fpi_marks *marks = &triangles->marks;
    uint32_t corners = FPI_MIN(marks->count, FPI_CORNER_MARKS), count = 0;
    uint8_t own[FPI_CORNER_MARKS], limit = NO_SIDE;
    for (uint32_t a = 0; a < FPI_CORNER_MARKS; a++) {
        own[a] = (uint8_t)FPI_MIN(marks->crowding[a] * CROWDING_COST / FPI_NAT, 58);
        triangles->packed[a] = pack_mark(marks, a);
    }
    cost_sides(marks, corners, triangles->sides);
    for (uint32_t a = 2; a < corners; a++) {
        const uint8_t *from_a = triangles->sides[a];
        uint8_t near[FPI_CORNER_MARKS + 1];
        uint32_t near_count = 0;
        for (uint32_t b = 1; b < a; b++) {
            near[near_count] = (uint8_t)b;
            near_count += from_a[b] + own[a] + own[b] < limit;
        }
        for (uint32_t i = 0; i < near_count; i++) {
            uint32_t b = near[i];
            for (uint32_t c = 0; c < b; c += LANES8) {
                vu8 longest =
                    vu8_max(vu8_max(vu8_load(from_a + c), vu8_load(triangles->sides[b] + c)),
                            vu8_splat(from_a[b]));
                vu8 costs =
                    vu8_add_saturated(longest, vu8_load(own + c) + (uint8_t)(own[a] + own[b]));
                for (uint64_t bits = vi8_bits(costs < limit); bits; bits &= bits - 1) {
                    uint32_t lane = (uint32_t)__builtin_ctzll(bits);
                    triangles->pool[count++] =
                        a | b << 8 | (c + lane) << 16 | (uint32_t)costs[lane] << COST_SHIFT;
                }
            }
            if (count > 2 * most)
                count = thin_pool(triangles->pool, count, most, &limit);
        }
    }
    return thin_pool(triangles->pool, count, most, &limit);
}

VECTOR_INLINE vu32 corner_marks(const fpi_triangles *triangles, vu32 corners, int which) {
    return vu32_gather(triangles->packed, corners >> 8 * which & (FPI_CORNER_MARKS - 1));
}

static void stand(const fpi_triangles *triangles, fpi_corners *corners, uint32_t count) {
    for (uint32_t i = 0; i < count; i += LANES32) {
        vu32 abc = vu32_load(corners + i) & 0xffffff;
        vu32 a = corner_marks(triangles, abc, 0);
        step to_b = step_between(a, corner_marks(triangles, abc, 1));
        step to_c = step_between(a, corner_marks(triangles, abc, 2));
        vf32 ab = dot(to_b, to_b), ac = dot(to_c, to_c), bc = ab + ac - 2 * dot(to_b, to_c);
        vu32 turned = vu32_choose(ac >= bc, abc << 8 | abc >> 16, abc >> 8 | abc << 16);
        vu32 based = vu32_choose(ab >= vf32_max(ac, bc), abc, turned);
        vu32 swapped = (based & 0xff0000) | (based >> 8 & 0xff) | (based & 0xff) << 8;
        vu32_store(corners + i, vu32_choose(leftwards(to_b, to_c) >= 0, based, swapped));
    }
}

VECTOR_INLINE vi32 rounded_down(vf32 a) {
    return __builtin_convertvector(a + 1024, vi32) - 1024;
}

static void measure(const fpi_triangles *triangles, const fpi_corners *corners, uint32_t count,
                    fpi_shapes *shapes) {
    for (uint32_t i = 0; i < count; i += LANES32) {
        vu32 abc = vu32_load(corners + i);
        vu32 at[3] = {corner_marks(triangles, abc, 0), corner_marks(triangles, abc, 1),
                      corner_marks(triangles, abc, 2)};
        step base = step_between(at[0], at[1]), apex = step_between(at[0], at[2]);
        vf32 length = vf32_sqrt(vf32_max(dot(base, base), vf32_splat(1))), scale = 2 / length;
        vi32 direction = vf32_direction(base.x, base.y);
        vi32_store(shapes->measures[FPI_BASE] + i, rounded_down(2 * length));
        vi32_store(shapes->measures[FPI_APEX_ALONG] + i,
                   rounded_down(dot(base, apex) * scale - length));
        vi32_store(shapes->measures[FPI_APEX_ACROSS] + i,
                   rounded_down(leftwards(base, apex) * scale));
        for (int k = 0; k < 3; k++)
            vi32_store(shapes->measures[FPI_FIRST_ANGLE + k] + i,
                       (packed_angle(at[k]) * 256 - direction) >> 8 & 255);
        vi32_store(shapes->direction + i, direction >> 8 & 255);
        vi32_store(shapes->x + i, packed_x(at[0]) + rounded_down((base.x + apex.x) / 3 + 0.5F));
        vi32_store(shapes->y + i, packed_y(at[0]) + rounded_down((base.y + apex.y) / 3 + 0.5F));
    }
}

const fpi_triangles_kernels FPI_KERNELS(fpi_triangles) = {choose, stand, measure};
