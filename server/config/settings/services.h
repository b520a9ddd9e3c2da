// The services of the studio's backend that the settings name: [Backend.Services.NAME].
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/result.h"

namespace throng {

struct Node;

inline constexpr std::string_view kServicesTable = "Backend.Services";
inline constexpr size_t kMaxServices = 16;
inline constexpr std::array<std::string_view, 2> kServiceFields{"Url", "TokenFile"};

struct Service {
  std::string name;
  std::string url;
  std::filesystem::path token_file;

  std::string Key(std::string_view field) const {
    return std::string(kServicesTable) + "." + name + "." + std::string(field);
  }
  bool operator==(const Service&) const = default;
};

// Sets one field of the service of that name, which is added if it is new. A path is relative to `base`. No
// error quotes a URL, which may have a secret in it.
Result<> AssignService(std::vector<Service>& services, std::string_view name, std::string_view field,
                       const Node& node, const std::filesystem::path& base);

}  // namespace throng
