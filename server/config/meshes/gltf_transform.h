// A glTF node's transform, as the parts that an animation may replace and as a matrix.
#pragma once

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <array>

#include "server/config/meshes/gltf_file.h"

namespace throng {

// The translation, the rotation and the scale.
using TransformParts = std::array<glm::dvec4, 3>;
inline constexpr TransformParts kNoTransform{{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}}};

inline TransformParts PartsOf(const tinygltf::Node& node) {
  TransformParts parts = kNoTransform;
  const std::array written{&node.translation, &node.rotation, &node.scale};
  for (size_t part = 0; part < parts.size(); ++part)
    std::copy_n(written[part]->begin(), std::min<size_t>(written[part]->size(), 4),
                glm::value_ptr(parts[part]));
  return parts;
}

inline glm::dmat4 MatrixOf(const TransformParts& parts, const glm::dmat4& base = glm::dmat4(1)) {
  const auto& [translation, rotation, scale] = parts;
  const glm::dquat turn = glm::normalize(glm::dquat(rotation[3], rotation[0], rotation[1], rotation[2]));
  return glm::scale(glm::translate(base, glm::dvec3(translation)) * glm::mat4_cast(turn), glm::dvec3(scale));
}

}  // namespace throng
