#include "server/admin/inspector.h"

#include <sodium.h>

#include <algorithm>
#include <array>

namespace throng {

namespace {

std::string AllEndingIn(std::string_view extension) {
  std::string text;
  for (const EmbeddedFile& file : InspectorFiles()) text += file.name.ends_with(extension) ? file.text : "";
  return text;
}

std::string SourceOf(const std::string& text) {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(text.data()), text.size());
  std::array<char, sodium_base64_ENCODED_LEN(crypto_hash_sha256_BYTES, sodium_base64_VARIANT_ORIGINAL)>
      base64{};
  return std::string("'sha256-") +
         sodium_bin2base64(base64.data(), base64.size(), hash.data(), hash.size(),
                           sodium_base64_VARIANT_ORIGINAL) +
         "'";
}

}  // namespace

HttpAnswer InspectorPage() {
  const std::string style = AllEndingIn(".css");
  const std::string script = AllEndingIn(".js");
  std::string page = AllEndingIn(".html");
  page.insert(page.find("</script>"), script);
  page.insert(page.find("</style>"), style);
  const std::string policy =
      "default-src 'none'; script-src " + SourceOf(script) + "; style-src " + SourceOf(style) +
      "; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
  return {200, "text/html; charset=utf-8", page, {{"Content-Security-Policy", policy}}};
}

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
