#include "server/config/meshes/height_image.h"

#include <stb/stb_image.h>

#include <memory>

#include "server/base/text_file.h"

namespace throng {

Result<> ReadHeightImage(const std::filesystem::path& file, int32_t height, Heightfield& field) {
  constexpr size_t kMaxImageBytes = size_t{64} << 20;
  const Result<std::string> bytes = ReadFileBytes(file, kMaxImageBytes);
  if (!bytes) return bytes.GetError();
  if (!bytes->starts_with("\x89PNG\r\n\x1a\n")) return Error{"it is not a PNG"};
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes->data());
  const auto size = static_cast<int>(bytes->size());
  const Error damaged{"the PNG is damaged, or cut short"};
  int columns = 0;
  int rows = 0;
  int channels = 0;
  if (stbi_info_from_memory(data, size, &columns, &rows, &channels) == 0) return damaged;
  if (!IsBetween(columns, 2, kMaxHeightfieldSide) || !IsBetween(rows, 2, kMaxHeightfieldSide))
    return Error{"it is " + std::to_string(columns) + " by " + std::to_string(rows) +
                 " pixels, and each side must be from 2 to " + std::to_string(kMaxHeightfieldSide)};
  const std::unique_ptr<stbi_us, void (*)(void*)> pixels(
      stbi_load_16_from_memory(data, size, &columns, &rows, &channels, 1), stbi_image_free);
  if (!pixels) return damaged;

  field.columns = static_cast<uint16_t>(columns);
  for (ptrdiff_t row = rows - 1; row >= 0; --row) {
    for (const stbi_us pixel : std::span(pixels.get() + row * columns, columns))
      field.heights.push_back(static_cast<int32_t>(DivideRounded(int64_t{pixel} * height, UINT16_MAX)));
  }
  return {};
}

}  // namespace throng
