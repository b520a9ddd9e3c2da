// The forms that the admin port's answers take.
#pragma once

#include <string>

#include "common/values/json.h"
#include "server/admin/http_port.h"

namespace throng {

inline HttpAnswer JsonAnswer(const Json& json, int status = 200) {
  return {status, "application/json", WriteJson(json) + "\n"};
}

// Healthy, or why not.
inline HttpAnswer HealthAnswer(const std::string& trouble = {}) {
  return {trouble.empty() ? 200 : 503, "text/plain", (trouble.empty() ? "ok" : trouble) + "\n"};
}

inline HttpAnswer MetricsAnswer(std::string text) {
  return {200, "text/plain; version=0.0.4; charset=utf-8", std::move(text)};
}

inline HttpAnswer ErrorAnswer(int status, const std::string& message) {
  return JsonAnswer({{"error", message}}, status);
}

}  // namespace throng
