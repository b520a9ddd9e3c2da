// How finely each level carries a pose.
#pragma once

#include <cstdint>

#include "common/game/level.h"
#include "common/movement/pose.h"

namespace throng {

inline constexpr int32_t kCoarsestResolution = 100 * kUnitsPerMetre;

struct PosePrecision {
  int32_t position_resolution = 1;  // in units
  uint8_t yaw_bits = 0;
  uint8_t pitch_bits = 0;

  bool operator==(const PosePrecision&) const = default;
};

inline constexpr PerLevel<PosePrecision> kDefaultPrecision{
    .background = {.position_resolution = FromMetres(0.5)},
    .midground = {.position_resolution = FromMetres(0.05), .yaw_bits = 6},
    .foreground = {.position_resolution = FromMetres(0.01), .yaw_bits = 10, .pitch_bits = 10},
};

}  // namespace throng
