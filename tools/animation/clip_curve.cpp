#include "tools/animation/clip_curve.h"

#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "common/base/text.h"
#include "common/base/time.h"

namespace throng {
namespace {

template <class T>
double NumberAt(const unsigned char* bytes) {
  T number{};
  std::memcpy(&number, bytes, sizeof number);
  if constexpr (std::is_integral_v<T>) return std::max(1.0 * number / std::numeric_limits<T>::max(), -1.0);
  return number;
}

using NumberReader = double (*)(const unsigned char*);

NumberReader ReaderFor(const tinygltf::Accessor& accessor) {
  if (accessor.componentType == TINYGLTF_COMPONENT_TYPE_FLOAT) return NumberAt<float>;
  switch (accessor.normalized ? accessor.componentType : 0) {
    case TINYGLTF_COMPONENT_TYPE_BYTE: return NumberAt<int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return NumberAt<uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT: return NumberAt<int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return NumberAt<uint16_t>;
    default: return nullptr;
  }
}

// A float is only near the step that it stands for.
double SnapToStep(double seconds) {
  const double step = std::round(seconds * kFramesPerSecond);
  return std::abs(seconds * kFramesPerSecond - step) < 1e-3 ? step / kFramesPerSecond : seconds;
}

bool IsIndexOf(int index, const auto& list) { return index >= 0 && index < std::ssize(list); }

Result<std::vector<glm::dvec4>> ReadAccessor(const tinygltf::Model& model, int index, int width) {
  const auto fault = [&](const std::string& what) {
    return Error{"accessor " + std::to_string(index) + " " + what};
  };
  if (!IsIndexOf(index, model.accessors)) return fault("does not exist");
  const tinygltf::Accessor& accessor = model.accessors[index];
  if (accessor.sparse.isSparse) return fault("is sparse; export the animation without sparse accessors");
  const NumberReader read = ReaderFor(accessor);
  if (read == nullptr || tinygltf::GetNumComponentsInType(accessor.type) != width)
    return fault("does not hold " + std::to_string(width) + " real numbers to a key");
  if (!IsIndexOf(accessor.bufferView, model.bufferViews) ||
      !IsIndexOf(model.bufferViews[accessor.bufferView].buffer, model.buffers))
    return fault("has no buffer");

  const tinygltf::BufferView& view = model.bufferViews[accessor.bufferView];
  const std::vector<unsigned char>& bytes = model.buffers[view.buffer].data;
  const size_t size = tinygltf::GetComponentSizeInBytes(accessor.componentType);
  const size_t stride = std::max(view.byteStride, size * width);
  if (accessor.count == 0) return fault("is empty");
  if (std::max({view.byteOffset, accessor.byteOffset, accessor.count, view.byteLength}) > bytes.size() ||
      view.byteOffset + view.byteLength > bytes.size() ||
      accessor.byteOffset + (accessor.count - 1) * stride + size * width > view.byteLength)
    return fault("runs past the end of its buffer");
  if (accessor.count > kMaxClipKeys) return fault("has more than " + std::to_string(kMaxClipKeys) + " keys");

  std::vector<glm::dvec4> values(accessor.count, glm::dvec4(0));
  for (size_t i = 0; i < values.size(); ++i) {
    for (int axis = 0; axis < width; ++axis) {
      values[i][axis] = read(&bytes[view.byteOffset + accessor.byteOffset + i * stride + axis * size]);
      if (!std::isfinite(values[i][axis])) return fault("holds a number that is not finite");
    }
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
