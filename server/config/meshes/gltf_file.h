// Loads a .gltf or a .glb, without decoding its images, and within limits that bound the memory that takes.
#pragma once

#include <tiny_gltf.h>

#include <filesystem>

#include "common/base/result.h"

namespace throng {

// An error does not name the file.
Result<tinygltf::Model> ReadGltfFile(const std::filesystem::path& file);

}  // namespace throng
