#include <stdint.h>

/* Bit b, if set, goes to the nibble after those of the set bits below it. */
#define BIT(n, b) ((uint32_t)(n) >> (b)&1)
#define PUSH(n, b, above) ((above) << 4 * BIT(n, b) | (b)*BIT(n, b))
#define PLACES(n)                                                                                  \
    PUSH(n, 0,                                                                                     \
         PUSH(n, 1, PUSH(n, 2, PUSH(n, 3, PUSH(n, 4, PUSH(n, 5, PUSH(n, 6, 7 * BIT(n, 7))))))))
#define PLACES_4(n) PLACES(n), PLACES((n) + 1), PLACES((n) + 2), PLACES((n) + 3)
#define PLACES_16(n) PLACES_4(n), PLACES_4((n) + 4), PLACES_4((n) + 8), PLACES_4((n) + 12)
#define PLACES_64(n) PLACES_16(n), PLACES_16((n) + 16), PLACES_16((n) + 32), PLACES_16((n) + 48)

const uint32_t fpi_set_bit_places[256] = {PLACES_64(0), PLACES_64(64), PLACES_64(128),
                                          PLACES_64(192)};
