#include "match/model.h"
const fpi_model fpi_fitted = {
 .noise = {10, 6, 0.3F, 0.003F, 0.13F, 0.03F},
 .trust = {11, 1, -1.5F, {{1, 1.5F, {0,0,0,0,0,0,2,1,-2,0,0}}}},
 .evidence = {20, 0, 0, {{0}}},
 .growth_weight = 1,
};
