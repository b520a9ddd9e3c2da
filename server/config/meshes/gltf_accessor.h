// One accessor of a glTF file, with the indices and offsets checked that the library leaves unchecked.
#pragma once

#include <glm/vec4.hpp>
#include <tiny_gltf.h>

#include "common/base/result.h"

namespace throng {

inline bool IsIndexOf(int index, const auto& list) { return index >= 0 && index < std::ssize(list); }

class GltfAccessor {
 public:
  // Each element must have `width` numbers. The model must outlive it.
  static Result<GltfAccessor> Open(const tinygltf::Model& model, int index, int width);

  size_t Count() const { return count_; }
  // False for integers that stand for themselves.
  bool IsReal() const { return is_real_; }
  glm::dvec4 At(size_t element) const;

 private:
  const unsigned char* first_ = nullptr;
  size_t count_ = 0;
  size_t stride_ = 0;
  size_t number_bytes_ = 0;
  int width_ = 0;
  bool is_real_ = false;
  double (*read_)(const unsigned char* bytes, bool is_normalised) = nullptr;
};

}  // namespace throng
