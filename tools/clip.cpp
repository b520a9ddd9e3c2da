#include "tools/clip.h"

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <fstream>
#include <map>
#include <optional>

#include "common/text.h"
#include "server/config/text_file.h"
#include "tools/clip_curve.h"

namespace throng {
namespace {

constexpr size_t kMaxNodeDepth = 256;
constexpr size_t kMaxComplaintBytes = 300;

Result<std::string> ReadBytes(const std::filesystem::path& file) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return Error{error.message()};
  if (size > kMaxGltfBytes) return Error{"it is larger than " + std::to_string(kMaxGltfBytes >> 20) + " MiB"};
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    return Error{"it cannot be read"};
  return bytes;
}

Result<tinygltf::Model> ReadModel(const std::filesystem::path& file) {
  Result<std::string> bytes = ReadBytes(file);
  const bool is_binary = bytes && bytes->starts_with("glTF");
  if (bytes && !is_binary) bytes = DecodeText(*bytes);
  if (!bytes) return bytes.GetError();

  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  tinygltf::Model model;
  std::string errors;
  std::string warnings;
  const auto size = static_cast<unsigned>(bytes->size());
  const std::string folder = std::filesystem::absolute(file).parent_path();
  const bool loaded =
      is_binary
          ? loader.LoadBinaryFromMemory(&model, &errors, &warnings,
                                        reinterpret_cast<const unsigned char*>(bytes->data()), size, folder)
          : loader.LoadASCIIFromString(&model, &errors, &warnings, bytes->data(), size, folder);
  if (!loaded) return Error{"it is not a whole glTF 2 file: " + Printable(Trim(errors), kMaxComplaintBytes)};
  if (std::ranges::count(model.extensionsRequired, "EXT_meshopt_compression") > 0)
    return Error{"its buffers are compressed; export it without EXT_meshopt_compression"};
  return model;
}

// A thing without a name goes by its index.
std::string LabelOf(const auto& things, size_t index) {
  return things[index].name.empty() ? std::to_string(index) : things[index].name;
}

Result<size_t> ChooseAnimation(const tinygltf::Model& model, const std::string& name) {
  if (model.animations.empty()) return Error{"it has no animation"};
  std::string known;
  for (size_t i = 0; i < model.animations.size(); ++i) {
    if (name.empty() ? model.animations.size() == 1 : LabelOf(model.animations, i) == name) return i;
    known += (known.empty() ? "" : ", ") + Quote(LabelOf(model.animations, i));
  }
  return Error{(name.empty() ? "choose an animation with --clip" : "it has no animation " + Quote(name)) +
               "; it has " + known};
}

// From a node up to the top of its tree.
class Lineages {
 public:
  explicit Lineages(const tinygltf::Model& model) {
    for (int node = 0; node < std::ssize(model.nodes); ++node) {
      for (const int child : model.nodes[node].children) parents_[child] = node;
    }
  }

  // It is cut off beyond kMaxNodeDepth.
  std::vector<int> Of(int node) const {
    std::vector<int> lineage{node};
    while (parents_.contains(lineage.back()) && lineage.size() <= kMaxNodeDepth)
      lineage.push_back(parents_.at(lineage.back()));
    return lineage;
  }

 private:
  std::map<int, int> parents_;
};

// Exporters key every bone, so a node counts only if its keys differ.
Result<bool> Travels(const tinygltf::Model& model, const tinygltf::AnimationSampler& sampler,
                     double seconds) {
  constexpr int kProbes = 97;
  constexpr double kStill = 1e-5;
  const Result<ClipCurve> curve = ClipCurve::Read(model, sampler, false);
  if (!curve) return curve.GetError();
  for (int probe = 1; probe <= kProbes; ++probe) {
    if (glm::distance(curve->At(seconds * probe / kProbes), curve->At(0)) > kStill) return true;
  }
  return false;
}

Result<int> ChooseRoot(const tinygltf::Model& model, const tinygltf::Animation& animation, double seconds,
                       const std::string& name) {
  for (size_t i = 0; i < model.nodes.size() && !name.empty(); ++i) {
    if (LabelOf(model.nodes, i) == name) return static_cast<int>(i);
  }
  if (!name.empty()) return Error{"it has no node " + Quote(name)};

  const Lineages lineages(model);
  std::optional<std::tuple<bool, size_t, int>> best;
  for (const tinygltf::AnimationChannel& channel : animation.channels) {
    if (channel.target_node < 0 || channel.target_path == "weights") continue;
    const Result<bool> travels = channel.target_path == "translation"
                                     ? Travels(model, animation.samplers[channel.sampler], seconds)
                                     : false;
    if (!travels) return travels.GetError();
    const std::tuple candidate{!*travels, lineages.Of(channel.target_node).size(), channel.target_node};
    best = std::min(best.value_or(candidate), candidate);
  }
  if (!best) return Error{"the animation moves no node"};
  return std::get<2>(*best);
}

struct Joint {
  glm::dmat4 fixed{1};
  std::array<glm::dvec4, 3> rest{{{0, 0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1, 0}}};  // translation, rotation, scale
  std::array<std::optional<ClipCurve>, 3> curves;

  glm::dmat4 At(double seconds) const {
    std::array parts = rest;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (const std::optional<ClipCurve>& curve = curves[i]) parts[i] = curve->At(seconds);
    }
    const auto& [translation, rotation, scale] = parts;
    const glm::dquat turn = glm::normalize(glm::dquat(rotation[3], rotation[0], rotation[1], rotation[2]));
    return glm::scale(glm::translate(fixed, glm::dvec3(translation)) * glm::mat4_cast(turn),
                      glm::dvec3(scale));
  }
};

Result<Joint> ReadJoint(const tinygltf::Model& model, const tinygltf::Animation& animation, int index) {
  constexpr std::array<std::string_view, 3> kPaths{"translation", "rotation", "scale"};
  const tinygltf::Node& node = model.nodes[index];
  Joint joint;
  if (node.matrix.size() == 16) joint.fixed = glm::make_mat4(node.matrix.data());
  const std::array written{&node.translation, &node.rotation, &node.scale};
  for (size_t part = 0; part < kPaths.size(); ++part) {
    std::copy_n(written[part]->begin(), std::min<size_t>(written[part]->size(), 4),
                glm::value_ptr(joint.rest[part]));
    for (const tinygltf::AnimationChannel& channel : animation.channels) {
      if (channel.target_node != index || channel.target_path != kPaths[part]) continue;
      Result<ClipCurve> curve =
          ClipCurve::Read(model, animation.samplers[channel.sampler], kPaths[part] == "rotation");
      if (!curve) return curve.GetError();
      joint.curves[part] = std::move(*curve);
    }
  }
  return joint;
}

RootPose PoseAt(const std::vector<Joint>& lineage, double seconds) {
  glm::dmat4 start(1);
  glm::dmat4 now(1);
  for (const Joint& joint : lineage) {
    start = joint.At(0) * start;
    now = joint.At(seconds) * now;
  }
  const glm::dvec4 way = now[3] - start[3];
  glm::dmat3 change = glm::dmat3(now) * glm::inverse(glm::dmat3(start));
  for (int axis = 0; axis < 3; ++axis) change[axis] = glm::normalize(change[axis]);
  // Only the twist about the vertical turns the actor.
  const glm::dquat turn = glm::quat_cast(change);
  return {{way[2], way[0], way[1]}, glm::degrees(2 * std::atan2(turn.y, turn.w))};
}

Result<Clip> ReadFrom(const tinygltf::Model& model, const std::string& name, const std::string& root_name) {
  const Result<size_t> index = ChooseAnimation(model, name);
  if (!index) return index.GetError();
  const tinygltf::Animation& animation = model.animations[*index];
  Clip clip{LabelOf(model.animations, *index)};
  for (const tinygltf::AnimationChannel& channel : animation.channels) {
    if (channel.sampler < 0 || channel.sampler >= std::ssize(animation.samplers) ||
        channel.target_node >= std::ssize(model.nodes))
      return Error{"a channel names a sampler or a node that does not exist"};
    const Result<double> end = ClipCurve::ReadEnd(model, animation.samplers[channel.sampler]);
    if (!end) return end.GetError();
    clip.seconds = std::max(clip.seconds, *end);
  }

  const Result<int> root = ChooseRoot(model, animation, clip.seconds, root_name);
  if (!root) return root.GetError();
  clip.root = LabelOf(model.nodes, *root);
  std::vector<Joint> lineage;
  for (const int node : Lineages(model).Of(*root)) {
    if (lineage.size() == kMaxNodeDepth)
      return Error{"the root is its own ancestor, or more than " + std::to_string(kMaxNodeDepth) +
                   " nodes deep"};
    Result<Joint> joint = ReadJoint(model, animation, node);
    if (!joint) return joint.GetError();
    lineage.push_back(std::move(*joint));
  }
  clip.at = [lineage = std::move(lineage)](double seconds) { return PoseAt(lineage, seconds); };
  return clip;
}

}  // namespace

Result<Clip> ReadClip(const std::filesystem::path& file, const std::string& name, const std::string& root) {
  const Result<tinygltf::Model> model = ReadModel(file);
  Result<Clip> clip = model ? ReadFrom(*model, name, root) : model.GetError();
  if (!clip) return Error{file.string() + ": " + clip.GetError().message};
  return clip;
}

}  // namespace throng
