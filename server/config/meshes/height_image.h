// Reads the heights of a heightfield from a grey PNG.
#pragma once

#include <filesystem>

#include "common/base/result.h"
#include "common/collision/geometry.h"

namespace throng {

// Black is 0 and white is `height`. The image is a map, with +Y at its top. An error does not name the file.
Result<> ReadHeightImage(const std::filesystem::path& file, int32_t height, Heightfield& field);

}  // namespace throng
