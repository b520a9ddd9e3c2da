// Decides who may use the admin port.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "server/admin/http_port.h"

namespace throng {

struct Guard {
  bool is_loopback = true;
  std::vector<std::string> tokens;

  // The refusal, if a web page could have made the browser send this. It applies to every route.
  std::optional<HttpAnswer> CheckOrigin(const HttpCall& call) const;

  // The refusal, for a route that is not open to all.
  std::optional<HttpAnswer> CheckToken(const HttpCall& call) const;
};

}  // namespace throng
