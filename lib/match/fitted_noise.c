/* Written by tests/bench/fit, from 324 fingers. */
#include "match/model.h"

const fpi_noise fpi_fitted_noise = {3.2162F, 1.9964F, 0.2538F, 0.0002F, 0.0904F, 0.0003F};
