// The glTF half of mesh_file.h.
#include <algorithm>
#include <optional>

#include "server/config/meshes/gltf_accessor.h"
#include "server/config/meshes/gltf_transform.h"
#include "server/config/meshes/mesh_file.h"

namespace throng {
namespace {

// Of nodes' primitives, counting each instance.
constexpr size_t kMaxPlacedPrimitives = 2 * kMaxTriangles;

glm::dmat4 TransformOf(const tinygltf::Node& node) {
  return node.matrix.size() == 16 ? glm::make_mat4(node.matrix.data()) : MatrixOf(PartsOf(node));
}

// A file with no scene is a library, and all of its trees count.
std::vector<int> RootsOf(const tinygltf::Model& model) {
  if (!model.scenes.empty())
    return model.scenes[IsIndexOf(model.defaultScene, model.scenes) ? model.defaultScene : 0].nodes;
  std::vector<bool> is_child(model.nodes.size());
  for (const tinygltf::Node& node : model.nodes) {
    for (const int child : node.children) {
      if (IsIndexOf(child, model.nodes)) is_child[child] = true;
    }
  }
  std::vector<int> roots;
  for (int node = 0; node < std::ssize(is_child); ++node) {
    if (!is_child[node]) roots.push_back(node);
  }
  return roots;
}

class SceneReader {
 public:
  explicit SceneReader(const tinygltf::Model& model) : model_(model) {}

  Result<FileTriangles> Read() {
    std::vector<std::pair<int, glm::dmat4>> waiting;
    for (const int root : RootsOf(model_)) waiting.emplace_back(root, 1);
    std::vector<bool> is_placed(model_.nodes.size());
    for (size_t next = 0; next < waiting.size(); ++next) {
      const auto [index, parent] = waiting[next];
      if (!IsIndexOf(index, model_.nodes)) return Error{"node " + std::to_string(index) + " does not exist"};
      if (is_placed[index])
        return Error{"node " + std::to_string(index) + " is its own ancestor, or has two parents"};
      is_placed[index] = true;
      const tinygltf::Node& node = model_.nodes[index];
      const glm::dmat4 matrix = parent * TransformOf(node);
      for (const int child : node.children) waiting.emplace_back(child, matrix);
      if (const Result<> added = node.mesh >= 0 ? AddNode(node, matrix) : Result<>{}; !added)
        return added.GetError();
    }
    return std::move(triangles_);
  }

 private:
  // Each of the accessors that it has is as long as the others.
  struct Instances {
    std::array<std::optional<GltfAccessor>, 3> parts;
    std::optional<size_t> count;

    glm::dmat4 At(size_t instance) const {
      TransformParts own = kNoTransform;
      for (size_t part = 0; part < parts.size(); ++part) {
        if (const std::optional<GltfAccessor>& accessor = parts[part]) own[part] = accessor->At(instance);
      }
      return MatrixOf(own);
    }
  };

  Result<Instances> InstancesOf(const tinygltf::Node& node) const {
    constexpr std::array kAttributes{"TRANSLATION", "ROTATION", "SCALE"};
    Instances instances;
    const auto found = node.extensions.find("EXT_mesh_gpu_instancing");
    if (found == node.extensions.end() || !found->second.Has("attributes")) return instances;
    const tinygltf::Value& attributes = found->second.Get("attributes");
    for (size_t part = 0; part < kAttributes.size(); ++part) {
      if (!attributes.Has(kAttributes[part])) continue;
      const tinygltf::Value& index = attributes.Get(kAttributes[part]);
      const Result<GltfAccessor> accessor =
          GltfAccessor::Open(model_, index.IsInt() ? index.Get<int>() : -1, part == 1 ? 4 : 3);
      if (!accessor) return accessor.GetError();
      if (instances.count.value_or(accessor->Count()) != accessor->Count())
        return Error{"the instances of a node differ in their counts"};
      instances.count = accessor->Count();
      instances.parts[part] = *accessor;
    }
    return instances;
  }

  Result<> AddNode(const tinygltf::Node& node, const glm::dmat4& matrix) {
    if (!IsIndexOf(node.mesh, model_.meshes))
      return Error{"mesh " + std::to_string(node.mesh) + " does not exist"};
    const Result<Instances> instances = InstancesOf(node);
    if (!instances) return instances.GetError();
    const size_t count = instances->count.value_or(1);
    const std::vector<tinygltf::Primitive>& primitives = model_.meshes[node.mesh].primitives;
    placed_ += count * std::max<size_t>(primitives.size(), 1);
    if (placed_ > kMaxPlacedPrimitives)
      return Error{"it places more than the limit of " + std::to_string(kMaxPlacedPrimitives) +
                   " primitives"};
    for (size_t instance = 0; instance < count; ++instance) {
      for (const tinygltf::Primitive& primitive : primitives) {
        if (Result<> added = AddPrimitive(primitive, matrix * instances->At(instance)); !added) return added;
      }
    }
    return {};
  }

  // Points and lines are not solid.
  Result<> AddPrimitive(const tinygltf::Primitive& primitive, const glm::dmat4& matrix) {
    const auto attribute = primitive.attributes.find("POSITION");
    if (attribute == primitive.attributes.end() ||
        !IsBetween(primitive.mode, TINYGLTF_MODE_TRIANGLES, TINYGLTF_MODE_TRIANGLE_FAN))
      return {};
    const Result<GltfAccessor> positions = GltfAccessor::Open(model_, attribute->second, 3);
    const Result<GltfAccessor> indices =
        primitive.indices >= 0 ? GltfAccessor::Open(model_, primitive.indices, 1) : positions;
    if (!positions || !indices) return (positions ? indices : positions).GetError();

    const bool is_list = primitive.mode == TINYGLTF_MODE_TRIANGLES;
    const bool is_mirrored = glm::determinant(glm::dmat3(matrix)) < 0;
    for (size_t first = 0; first + 2 < indices->Count(); first += is_list ? 3 : 1) {
      if (triangles_.size() == kMaxTriangles)
        return Error{"it has more than the limit of " + std::to_string(kMaxTriangles) + " triangles"};
      FileTriangle& triangle = triangles_.emplace_back();
      for (size_t corner = 0; corner < triangle.size(); ++corner) {
        const size_t place = corner == 0 && primitive.mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : first + corner;
        const double vertex = primitive.indices >= 0 ? indices->At(place)[0] : static_cast<double>(place);
        if (std::isnan(vertex) || vertex < 0 || vertex >= static_cast<double>(positions->Count()))
          return Error{"accessor " + std::to_string(primitive.indices) +
                       " names a vertex that does not exist"};
        const glm::dvec4 at = matrix * glm::dvec4(glm::dvec3(positions->At(static_cast<size_t>(vertex))), 1);
        triangle[corner] = {at[0], at[1], at[2]};
      }
      if (is_mirrored != (primitive.mode == TINYGLTF_MODE_TRIANGLE_STRIP && first % 2 == 1))
        std::swap(triangle[1], triangle[2]);
    }
    return {};
  }

  const tinygltf::Model& model_;
  FileTriangles triangles_;
  size_t placed_ = 0;
};

}  // namespace

Result<FileTriangles> ReadGltfMesh(const std::filesystem::path& file) {
  const Result<tinygltf::Model> model = ReadGltfFile(file);
  if (!model) return model.GetError();
  return SceneReader(*model).Read();
}

}  // namespace throng
