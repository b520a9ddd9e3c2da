// The forms that the admin port's answers take.
#pragma once

#include <string>

#include "common/values/json.h"
#include "server/admin/http_port.h"

namespace throng {

inline HttpAnswer JsonAnswer(const Json& json, int status = 200) {
  return {status, "application/json", WriteJson(json) + "\n"};
}

inline HttpAnswer ErrorAnswer(int status, const std::string& message) {
  return JsonAnswer({{"error", message}}, status);
}

}  // namespace throng
