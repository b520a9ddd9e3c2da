#include "tools/animation/clip_curve.h"

#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/base/time.h"
#include "server/config/meshes/gltf_accessor.h"

namespace throng {
namespace {

// A float is only near the step that it stands for.
double SnapToStep(double seconds) {
  const double step = std::round(seconds * kFramesPerSecond);
  return std::abs(seconds * kFramesPerSecond - step) < 1e-3 ? step / kFramesPerSecond : seconds;
}

Result<std::vector<glm::dvec4>> ReadAccessor(const tinygltf::Model& model, int index, int width) {
  const auto fault = [&](const std::string& what) {
    return Error{"accessor " + std::to_string(index) + " " + what};
  };
  const Result<GltfAccessor> accessor = GltfAccessor::Open(model, index, width);
  if (!accessor) return accessor.GetError();
  if (!accessor->IsReal()) return fault("does not hold " + std::to_string(width) + " real numbers to a key");
  if (accessor->Count() > kMaxClipKeys)
    return fault("has more than " + std::to_string(kMaxClipKeys) + " keys");

  std::vector<glm::dvec4> values(accessor->Count());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = accessor->At(i);
    if (!std::isfinite(glm::dot(values[i], glm::dvec4(1)))) return fault("holds a number that is not finite");
  }
  return values;
}

}  // namespace

Result<double> ClipCurve::ReadEnd(const tinygltf::Model& model, const tinygltf::AnimationSampler& sampler) {
  const Result<std::vector<glm::dvec4>> times = ReadAccessor(model, sampler.input, 1);
  if (!times) return times.GetError();
  return times->back()[0];
}

Result<ClipCurve> ClipCurve::Read(const tinygltf::Model& model, const tinygltf::AnimationSampler& sampler,
                                  bool is_rotation) {
  const Result<std::vector<glm::dvec4>> times = ReadAccessor(model, sampler.input, 1);
  Result<std::vector<glm::dvec4>> values = ReadAccessor(model, sampler.output, is_rotation ? 4 : 3);
  if (!times || !values) return (times ? values : times).GetError();

  ClipCurve curve;
  if (sampler.interpolation == "LINEAR") {
    curve.interpolation_ = is_rotation ? Interpolation::kSpherical : Interpolation::kLinear;
  } else if (sampler.interpolation == "CUBICSPLINE") {
    curve.interpolation_ = Interpolation::kCubic;
  } else if (sampler.interpolation != "STEP") {
    return Error{"there is no interpolation " + Quote(sampler.interpolation)};
  }
  for (const glm::dvec4& time : *times) curve.times_.push_back(SnapToStep(time[0]));
  curve.values_ = std::move(*values);

  if (!std::ranges::is_sorted(curve.times_))
    return Error{"the times in accessor " + std::to_string(sampler.input) + " do not rise"};
  if (curve.values_.size() != curve.times_.size() * (curve.interpolation_ == Interpolation::kCubic ? 3 : 1))
    return Error{"accessor " + std::to_string(sampler.output) + " does not have a value for each time"};
  return curve;
}

glm::dvec4 ClipCurve::At(double seconds) const {
  const bool is_cubic = interpolation_ == Interpolation::kCubic;
  const auto value = [&](size_t key) { return values_[is_cubic ? 3 * key + 1 : key]; };
  const auto next = static_cast<size_t>(std::ranges::upper_bound(times_, seconds) - times_.begin());
  if (next == 0) return value(0);
  const glm::dvec4 from = value(next - 1);
  if (next == times_.size() || interpolation_ == Interpolation::kStep) return from;

  const glm::dvec4 to = value(next);
  const double span = times_[next] - times_[next - 1];
  const double t = (seconds - times_[next - 1]) / span;
  if (is_cubic) {
    const glm::dvec4 leaving = values_[3 * next - 1] * span;
    const glm::dvec4 arriving = values_[3 * next] * span;
    return glm::mix(from, to, t * t * (3 - 2 * t)) + t * (1 - t) * (leaving * (1 - t) - arriving * t);
  }
  if (interpolation_ == Interpolation::kLinear) return glm::mix(from, to, t);
  const auto rotation = [](glm::dvec4 v) { return glm::normalize(glm::dquat(v[3], v[0], v[1], v[2])); };
  const glm::dquat between = glm::slerp(rotation(from), rotation(to), t);
  return {between.x, between.y, between.z, between.w};
}

}  // namespace throng
