#include "server/admin/page.h"

#include <sodium.h>

#include <array>

namespace throng {
namespace {

std::string AllEndingIn(std::span<const EmbeddedFile> files, std::string_view extension) {
  std::string text;
  for (const EmbeddedFile& file : files) text += file.name.ends_with(extension) ? file.text : "";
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

HttpAnswer SinglePage(std::span<const EmbeddedFile> files) {
  const std::string style = AllEndingIn(files, ".css");
  const std::string script = AllEndingIn(files, ".js");
  std::string page = AllEndingIn(files, ".html");
  page.insert(page.find("</script>"), script);
  page.insert(page.find("</style>"), style);
  const std::string policy =
      "default-src 'none'; script-src " + SourceOf(script) + "; style-src " + SourceOf(style) +
      "; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
  return {200, "text/html; charset=utf-8", page, {{"Content-Security-Policy", policy}}};
}

}  // namespace throng
