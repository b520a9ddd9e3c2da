#include "server/config/settings/services.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/values/value_type.h"
#include "server/config/toml/document.h"
#include "server/config/toml/spelling.h"

namespace throng {
namespace {

constexpr size_t kMaxUrlBytes = 2048;

Result<> CheckUrl(std::string_view url) {
  const size_t scheme_end = url.find("://");
  const std::string scheme = Fold(url.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https"))
    return Error{"must start with http:// or https://"};
  const std::string_view rest = url.substr(scheme_end + 3);
  const std::string_view host = rest.substr(0, rest.find('/'));
  if (host.empty() || host.starts_with(':')) return Error{"has no host"};
  if (host.find('@') != std::string_view::npos)
    return Error{"cannot have a user or a password; give a TokenFile"};
  if (rest.find_first_of("?#") != std::string_view::npos)
    return Error{"cannot have a ? or a #; a script gives the query"};
  if (url.size() > kMaxUrlBytes || !std::ranges::all_of(url, [](char c) { return c > ' ' && c <= '~'; }))
    return Error{"must be up to " + std::to_string(kMaxUrlBytes) + " bytes of ASCII, with no spaces"};
  return {};
}

bool IsServiceName(std::string_view name) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'); };
  return name.size() <= kMaxNameBytes && !Fold(name).empty() && std::ranges::all_of(Fold(name), is_plain);
}

}  // namespace

Result<> AssignService(std::vector<Service>& services, std::string_view name, std::string_view field,
                       const Node& node, const std::filesystem::path& base) {
  if (!IsServiceName(name))
    return Error{"a service's name is up to " + std::to_string(kMaxNameBytes) + " letters, digits, _ and -"};
  const std::vector<std::string> fields(kServiceFields.begin(), kServiceFields.end());
  if (std::ranges::count(fields, Fold(field), Fold) == 0)
    return Error{"unknown key" + Suggest(field, fields)};
  const auto* text = node.kind == Node::Kind::kValue ? std::get_if<std::string>(&node.value) : nullptr;
  if (text == nullptr) return Error{"must be a string, not " + node.Describe()};

  auto service =
      std::ranges::find(services, Fold(name), [](const Service& known) { return Fold(known.name); });
  if (service == services.end()) {
    if (services.size() == kMaxServices)
      return Error{"there are at most " + std::to_string(kMaxServices) + " services"};
    service = services.insert(service, {std::string(name)});
  }
  if (Fold(field) == "url") {
    service->url = Trim(*text);
    return CheckUrl(service->url);
  }
  service->token_file = text->empty() ? std::filesystem::path() : base / *text;
  return {};
}

}  // namespace throng
