// Converts between the plain data of throng.h and the library's own.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "client/api/failure.h"
#include "client/events.h"
#include "common/game/game_definition.h"

namespace throng::api {

// These check what a caller gave, and throw a Failure. A null pointer is an empty target or record.
Value Import(const throng_value& value, int depth = 0);
// For languages that have only numbers and records. Where the type wants an actor, a whole number is its id,
// and where it wants a vector, a record of x, y and z is one.
Value Adapt(Value value, const ValueType& type);
Record ImportRecord(const throng_value* record);
Vec3 ImportPoint(const throng_vector& point);
Angle ImportAngle(double degrees);
TargetHandle ImportTarget(const throng_target* target);

inline throng_vector Export(Vec3 point) { return {ToMetres(point.x), ToMetres(point.y), ToMetres(point.z)}; }
inline throng_pose Export(const Pose& pose) {
  return {Export(pose.position), ToDegrees(pose.yaw), ToDegrees(pose.pitch)};
}

// Owns all that its results point to, which never moves.
class ExportedData {
 public:
  const char* Text(std::string_view text) { return texts_.emplace_back(text).c_str(); }
  throng_value Of(const Value& value);
  const throng_value* Keep(const Value& value) { return values_.emplace_back(1, Of(value)).data(); }
  throng_target Of(const TargetHandle& target);
  const throng_montage* Of(const GameDefinition& game, const MontageState& state);

  void Clear();

 private:
  std::deque<std::string> texts_;
  std::deque<std::vector<throng_value>> values_;
  std::deque<std::vector<throng_actor>> actors_;
  std::deque<std::vector<throng_vector>> vectors_;
  std::deque<throng_montage> montages_;
};

}  // namespace throng::api
