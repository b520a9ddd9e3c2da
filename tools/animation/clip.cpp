#include "tools/animation/clip.h"

#include <algorithm>
#include <map>
#include <optional>

#include "common/base/text.h"
#include "server/config/meshes/gltf_transform.h"
#include "tools/animation/clip_curve.h"

namespace throng {
namespace {

constexpr size_t kMaxNodeDepth = 256;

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
class AncestorChains {
 public:
  explicit AncestorChains(const tinygltf::Model& model) {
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

  bool AreInLine(int a, int b) const {
    return std::ranges::count(Of(a), b) + std::ranges::count(Of(b), a) > 0;
  }

  // For each node, itself and all below it.
  std::vector<size_t> CountCarried(size_t nodes) const {
    std::vector<size_t> counts(nodes);
    for (int node = 0; node < std::ssize(counts); ++node) {
      for (const int carrier : Of(node)) ++counts[carrier];
    }
    return counts;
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

// A rig's feet and other IK targets are often the body's siblings, and travel too. The body is told by how
// much more it carries.
Result<int> GuessRoot(const tinygltf::Model& model, const std::map<int, bool>& travels_by_node) {
  const AncestorChains lineages(model);
  const std::vector<size_t> carried = lineages.CountCarried(model.nodes.size());
  const int root = std::ranges::max_element(travels_by_node, {}, [&](const auto& entry) {
                     return std::pair(entry.second, carried[entry.first]);
                   })->first;

  // A body that stays in place may have no keys at all, but so has every camera and light.
  std::optional<int> rival;
  for (int node = 0; node < std::ssize(carried); ++node) {
    const bool competes = travels_by_node.contains(node) || carried[node] > 2 * carried[root];
    if (competes && (!rival || carried[node] > carried[*rival]) && !lineages.AreInLine(node, root))
      rival = node;
  }
  if (!rival || carried[root] > 2 * carried[*rival]) return root;
  const auto describe = [&](int node) {
    return Quote(LabelOf(model.nodes, node)) + ", which carries " + std::to_string(carried[node] - 1);
  };
  return Error{"choose the node to follow with --root: it could be " + describe(root) + " nodes, or " +
               describe(*rival)};
}

Result<int> ChooseRoot(const tinygltf::Model& model, const tinygltf::Animation& animation, double seconds,
                       const std::string& name) {
  for (size_t i = 0; i < model.nodes.size() && !name.empty(); ++i) {
    if (LabelOf(model.nodes, i) == name) return static_cast<int>(i);
  }
  if (!name.empty()) return Error{"it has no node " + Quote(name)};

  std::map<int, bool> keyed;  // and whether it travels
  for (const tinygltf::AnimationChannel& channel : animation.channels) {
    if (channel.target_node < 0 || channel.target_path == "weights") continue;
    const Result<bool> travels = channel.target_path == "translation"
                                     ? Travels(model, animation.samplers[channel.sampler], seconds)
                                     : false;
    if (!travels) return travels.GetError();
    keyed[channel.target_node] |= *travels;
  }
  if (keyed.empty()) return Error{"the animation moves no node"};
  return GuessRoot(model, keyed);
}

struct Joint {
  glm::dmat4 fixed{1};
  TransformParts rest = kNoTransform;
  std::array<std::optional<ClipCurve>, 3> curves;

  glm::dmat4 At(double seconds) const {
    std::array parts = rest;
    for (size_t i = 0; i < parts.size(); ++i) {
      if (const std::optional<ClipCurve>& curve = curves[i]) parts[i] = curve->At(seconds);
    }
    return MatrixOf(parts, fixed);
  }
};

Result<Joint> ReadJoint(const tinygltf::Model& model, const tinygltf::Animation& animation, int index) {
  constexpr std::array<std::string_view, 3> kPaths{"translation", "rotation", "scale"};
  const tinygltf::Node& node = model.nodes[index];
  Joint joint{.rest = PartsOf(node)};
  if (node.matrix.size() == 16) joint.fixed = glm::make_mat4(node.matrix.data());
  for (size_t part = 0; part < kPaths.size(); ++part) {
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
  size_t keys = 0;
  for (const int node : AncestorChains(model).Of(*root)) {
    if (lineage.size() == kMaxNodeDepth)
      return Error{"the root is its own ancestor, or more than " + std::to_string(kMaxNodeDepth) +
                   " nodes deep"};
    Result<Joint> joint = ReadJoint(model, animation, node);
    if (!joint) return joint.GetError();
    for (const std::optional<ClipCurve>& curve : joint->curves) keys += curve ? curve->KeyCount() : 0;
    if (keys > kMaxClipKeys)
      return Error{"the root and the nodes above it have more than " + std::to_string(kMaxClipKeys) +
                   " keys"};
    lineage.push_back(std::move(*joint));
  }
  clip.at = [lineage = std::move(lineage)](double seconds) { return PoseAt(lineage, seconds); };
  return clip;
}

}  // namespace

Result<Clip> ReadClip(const std::filesystem::path& file, const std::string& name, const std::string& root) {
  const Result<tinygltf::Model> model = ReadGltfFile(file);
  Result<Clip> clip = model ? ReadFrom(*model, name, root) : model.GetError();
  if (!clip) return Error{file.string() + ": " + clip.GetError().message};
  return clip;
}

}  // namespace throng
