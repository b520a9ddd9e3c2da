// One sampler of a glTF animation: a translation, a rotation or a scale over time.
#pragma once

#include <glm/vec4.hpp>
#include <tiny_gltf.h>

#include <vector>

#include "common/base/result.h"

namespace throng {

// Of one accessor, and of all that a clip keeps.
inline constexpr size_t kMaxClipKeys = 2'000'000;

class ClipCurve {
 public:
  // The library leaves every index and offset unchecked.
  static Result<ClipCurve> Read(const tinygltf::Model& model, const tinygltf::AnimationSampler& sampler,
                                bool is_rotation);
  static Result<double> ReadEnd(const tinygltf::Model& model, const tinygltf::AnimationSampler& sampler);

  // A rotation is x, y, z and w, and need not be of length 1.
  glm::dvec4 At(double seconds) const;

  size_t KeyCount() const { return values_.size(); }

 private:
  enum class Interpolation : uint8_t { kStep, kLinear, kSpherical, kCubic };

  Interpolation interpolation_{};
  std::vector<double> times_;
  std::vector<glm::dvec4> values_;  // for a cubic, each between its two tangents
};

}  // namespace throng
