// The path of one node through an animation of a glTF file.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "common/base/result.h"
#include "common/values/value.h"

namespace throng {

// From where the node starts. A glTF model faces +Z, has +X on its left and +Y above it.
struct RootPose {
  Triple position{};  // forward, left and up, in metres
  double turn = 0;    // to the left, in degrees within a turn of zero
};

struct Clip {
  std::string name;
  std::string root;
  double seconds = 0;
  std::function<RootPose(double seconds)> at;
};

// Without a name it is the file's only animation. Without a root it is the moving node that carries the most
// others, and an error if that leaves a doubt.
Result<Clip> ReadClip(const std::filesystem::path& file, const std::string& name, const std::string& root);

}  // namespace throng
