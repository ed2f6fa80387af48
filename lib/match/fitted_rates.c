#include "match/rates.h"

const fpi_rate_curve fpi_fitted_rates[FPI_PAIR_KINDS] = {{100000, 5, {0, -0.7, -1.4, -2.1, -2.8}},
                                                         {100000, 5, {0, -0.7, -1.4, -2.1, -2.8}}};
