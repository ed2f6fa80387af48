#include "print/geometry.h"
#include "support.h"

START_TEST(directions_agree_with_libm) {
    int worst = 0;
    for (int dx = -150; dx <= 150; dx++)
        for (int dy = -150; dy <= 150; dy++) {
            uint16_t exact = (uint16_t)lround(atan2(-dy, dx) * FPI_HALF_TURN / FPI_PI);
            int gap = fpi_angle_gap(fpi_direction((float)dx, (float)dy), exact);
            worst = gap > worst ? gap : worst;
        }
    ck_assert_int_le(worst, 1);
    ck_assert_uint_eq(fpi_direction(0, -1), FPI_QUARTER_TURN);
}
END_TEST

START_TEST(directions_follow_quarter_turns_exactly) {
    int wrong = 0;
    for (int dx = 1; dx <= 150; dx++)
        for (int dy = -150; dy <= 150; dy++) {
            float x = (float)dx, y = (float)dy;
            uint16_t angle = fpi_direction(x, y);
            wrong += fpi_direction(y, -x) != (uint16_t)(angle + FPI_QUARTER_TURN);
            wrong += fpi_direction(-x, -y) != (uint16_t)(angle + FPI_HALF_TURN);
        }
    ck_assert_int_eq(wrong, 0);
}
END_TEST

START_TEST(sines_agree_with_libm) {
    double worst = 0;
    for (int angle = 0; angle < FPI_TURN; angle++) {
        double radians = angle * FPI_PI / FPI_HALF_TURN;
        worst = fmax(worst, fabs(fpi_sine((uint16_t)angle) - sin(radians)));
        worst = fmax(worst, fabs(fpi_cosine((uint16_t)angle) - cos(radians)));
    }
    ck_assert_double_lt(worst, 1e-4);
}
END_TEST

START_TEST(angle_gaps_take_the_shorter_way) {
    ck_assert_int_eq(fpi_angle_gap(10, FPI_TURN - 10), 20);
    ck_assert_int_eq(fpi_angle_gap(FPI_TURN - 10, 10), 20);
    ck_assert_int_eq(fpi_angle_gap(5, FPI_HALF_TURN + 5), FPI_HALF_TURN);
}
END_TEST

START_TEST(areas_and_distances_are_exact_at_the_limits) {
    const int16_t far = FPI_MAX_COORDINATE;
    const int64_t side = 2 * (int64_t)far;
    fpi_point a = {.x = -far, .y = -far}, b = {.x = far, .y = -far}, c = {.x = far, .y = far};
    ck_assert_int_eq(fpi_twice_area(a, b, c), side * side);
    ck_assert_int_eq(fpi_twice_area(a, c, b), -side * side);
    ck_assert_int_eq(fpi_squared_distance(a, c), 2 * side * side);
}
END_TEST

START_TEST(the_middle_moves_with_the_print) {
    for (int16_t shift = -9; shift <= 9; shift++) {
        fpi_point points[] = {{.x = shift, .y = 7}, {.x = shift, .y = -9}, {.x = shift + 2}};
        fpi_point middle = fpi_print_middle(&(fpi_print_view){points, .minutia_count = 3});
        ck_assert_int_eq(middle.x, shift);
        ck_assert_int_eq(middle.y, -1);
    }
}
END_TEST

Suite *test_suite(void) {
    return SUITE_OF("geometry", directions_agree_with_libm, directions_follow_quarter_turns_exactly,
                    sines_agree_with_libm, angle_gaps_take_the_shorter_way,
                    areas_and_distances_are_exact_at_the_limits, the_middle_moves_with_the_print);
}
