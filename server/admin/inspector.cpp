#include "server/admin/inspector.h"

#include <algorithm>
#include <array>

namespace throng {

std::string InspectorMap(const Frame& frame, std::span<const Level> levels) {
  std::string bytes;
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (!frame.IdAt(slot)) continue;
    const int32_t flags =
        (levels.empty() ? 0 : static_cast<int>(levels[slot])) | (frame.columns.occupants[slot].owner ? 4 : 0);
    const std::array row{static_cast<int32_t>(frame.IdAt(slot).Packed()), frame.poses[slot].position.x,
                         frame.poses[slot].position.y, flags};
    bytes.append(reinterpret_cast<const char*>(row.data()), sizeof row);
  }
  return bytes;
}

}  // namespace throng
