// Lengths and directions in integers, so that every machine gets the same bits.
#pragma once

#include <cstdint>

#include "common/pose.h"

namespace throng {

// Rounded up.
uint64_t SquareRoot(uint64_t square);

// In units, rounded up, between two points of the world.
int64_t DistanceBetween(Vec3 a, Vec3 b);

// A direction is a vector that is one metre long. Between equal points it is zero.
Vec3 DirectionBetween(Vec3 from, Vec3 to);
Vec3 DirectionOfYaw(Angle yaw);

}  // namespace throng
