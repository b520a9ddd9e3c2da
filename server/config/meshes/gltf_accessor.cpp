#include "server/config/meshes/gltf_accessor.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace throng {
namespace {

template <class T>
double NumberAt(const unsigned char* bytes, bool is_normalised) {
  T number{};
  std::memcpy(&number, bytes, sizeof number);
  return std::is_integral_v<T> && is_normalised ? std::max(1.0 * number / std::numeric_limits<T>::max(), -1.0)
                                                : number;
}

auto ReaderFor(int component_type) -> decltype(&NumberAt<float>) {
  switch (component_type) {
    case TINYGLTF_COMPONENT_TYPE_FLOAT: return NumberAt<float>;
    case TINYGLTF_COMPONENT_TYPE_BYTE: return NumberAt<int8_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE: return NumberAt<uint8_t>;
    case TINYGLTF_COMPONENT_TYPE_SHORT: return NumberAt<int16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT: return NumberAt<uint16_t>;
    case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT: return NumberAt<uint32_t>;
    default: return nullptr;
  }
}

}  // namespace

Result<GltfAccessor> GltfAccessor::Open(const tinygltf::Model& model, int index, int width) {
  const auto fault = [&](const std::string& what) {
    return Error{"accessor " + std::to_string(index) + " " + what};
  };
  if (!IsIndexOf(index, model.accessors)) return fault("does not exist");
  const tinygltf::Accessor& accessor = model.accessors[index];
  if (accessor.sparse.isSparse) return fault("is sparse; export the file without sparse accessors");
  GltfAccessor opened;
  opened.read_ = ReaderFor(accessor.componentType);
  if (opened.read_ == nullptr || tinygltf::GetNumComponentsInType(accessor.type) != width)
    return fault("does not hold " + std::to_string(width) + " real numbers to an element");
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

  opened.first_ = &bytes[view.byteOffset + accessor.byteOffset];
  opened.count_ = accessor.count;
  opened.stride_ = stride;
  opened.number_bytes_ = size;
  opened.width_ = width;
  opened.is_real_ = accessor.normalized || accessor.componentType == TINYGLTF_COMPONENT_TYPE_FLOAT;
  return opened;
}

glm::dvec4 GltfAccessor::At(size_t element) const {
  glm::dvec4 value(0);
  for (int axis = 0; axis < width_; ++axis)
    value[axis] = read_(first_ + element * stride_ + axis * number_bytes_, is_real_);
  return value;
}

}  // namespace throng
