#include "server/config/meshes/gltf_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"
#include "server/base/text_file.h"

namespace throng {
namespace {

constexpr size_t kMaxGltfBytes = size_t{256} << 20;  // of a file, and of all buffers together
constexpr size_t kMaxGltfJsonBytes = size_t{128} << 20;
constexpr size_t kMaxComplaintBytes = 300;

// tinygltf takes hundreds of bytes for each value, more for an object and thousands for a material, and it
// recurses. So the JSON is measured first, by a parse that keeps nothing.
class JsonGauge final : public nlohmann::json::json_sax_t {
 public:
  // Empty if it is within the limits, as far as it is JSON.
  const std::string& Excess() const { return excess_; }

  bool null() override { return Count(); }
  bool boolean(bool /*value*/) override { return Count(); }
  bool number_integer(int64_t /*value*/) override { return Count(); }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return Count(); }
  bool string(std::string& /*value*/) override { return Count(); }
  bool binary(binary_t& /*value*/) override { return Count(); }
  bool number_unsigned(uint64_t value) override {
    if (is_buffer_length_ && depth_ == 3) buffer_bytes_ += std::min<uint64_t>(value, kMaxGltfBytes + 1);
    return Count();
  }
  bool key(std::string& name) override {
    if (depth_ == 1) section_ = name;
    is_buffer_length_ = section_ == "buffers" && name == "byteLength";
    return true;
  }
  bool start_object(size_t /*size*/) override {
    ++objects_;
    if (++depth_ == 3 && section_ == "materials") ++materials_;
    return Count();
  }
  bool start_array(size_t /*size*/) override {
    ++depth_;
    return Count();
  }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    --depth_;
    return true;
  }
  bool parse_error(size_t /*at*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  bool Count() {
    return IsWithin(++values_, 2'000'000, "JSON values") && IsWithin(objects_, 500'000, "JSON objects") &&
           IsWithin(depth_, 64, "levels of JSON") && IsWithin(materials_, 10'000, "materials") &&
           IsWithin(buffer_bytes_, kMaxGltfBytes, "bytes of buffers");
  }

  bool IsWithin(size_t count, size_t limit, const char* what) {
    if (count > limit) excess_ = "it has more than the limit of " + std::to_string(limit) + " " + what;
    return count <= limit;
  }

  size_t values_ = 0;
  size_t objects_ = 0;
  size_t depth_ = 0;
  size_t materials_ = 0;
  size_t buffer_bytes_ = 0;
  std::string section_;
  bool is_buffer_length_ = false;
  std::string excess_;
};

// The first chunk, which follows a header of 12 bytes, its own length and its type.
std::string_view JsonOfGlb(std::string_view bytes) {
  constexpr size_t kLengthAt = 12;
  constexpr size_t kChunkAt = 20;
  if (bytes.size() < kChunkAt) return {};
  uint32_t length = 0;
  std::memcpy(&length, &bytes[kLengthAt], sizeof length);
  return bytes.substr(kChunkAt, length);
}

Result<> CheckJsonSize(std::string_view json) {
  if (json.size() > kMaxGltfJsonBytes)
    return Error{"its JSON is larger than the limit of " + std::to_string(kMaxGltfJsonBytes >> 20) + " MiB"};
  JsonGauge gauge;
  nlohmann::json::sax_parse(json, &gauge);
  if (!gauge.Excess().empty()) return Error{gauge.Excess()};
  return {};
}

bool ReadLinkedFile(std::vector<unsigned char>* out, std::string* error, const std::string& path,
                    void* /*user*/) {
  const Result<std::string> bytes = ReadFileBytes(path, kMaxGltfBytes);
  if (bytes) out->assign(bytes->begin(), bytes->end());
  if (!bytes) *error += bytes.GetError().message;
  return static_cast<bool>(bytes);
}

}  // namespace

Result<tinygltf::Model> ReadGltfFile(const std::filesystem::path& file) {
  Result<std::string> bytes = ReadFileBytes(file, kMaxGltfBytes);
  if (!bytes) return bytes.GetError();
  const bool is_binary = bytes->starts_with("glTF");
  if (!is_binary) bytes = DecodeText(std::move(*bytes));
  if (!bytes) return Error{"line " + bytes.GetError().message};
  if (const Result<> fits = CheckJsonSize(is_binary ? JsonOfGlb(*bytes) : *bytes); !fits)
    return Error{fits.GetError().message + "; export only what the server needs"};

  tinygltf::TinyGLTF loader;
  loader.SetImageLoader([](auto...) { return true; }, nullptr);
  loader.SetFsCallbacks({tinygltf::FileExists, tinygltf::ExpandFilePath, ReadLinkedFile, nullptr, nullptr});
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
  for (const char* extension : {"EXT_meshopt_compression", "KHR_draco_mesh_compression"}) {
    if (std::ranges::count(model.extensionsRequired, extension) > 0)
      return Error{"its buffers are compressed; export it without " + std::string(extension)};
  }
  if (!loaded) return Error{"it is not a whole glTF 2 file: " + Printable(Trim(errors), kMaxComplaintBytes)};
  return model;
}

}  // namespace throng
