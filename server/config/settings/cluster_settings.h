// What the settings of [Cluster] mean, and the rules among them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/config/settings/settings.h"

namespace throng {

struct BrokerUrl {
  std::string text;
  bool has_tls = false;
  bool is_loopback = false;
};

// An error quotes none of the text, which may hold a password.
Result<BrokerUrl> ParseBrokerUrl(std::string_view text);
Result<std::vector<BrokerUrl>> ParseBrokerUrls(std::string_view list);

bool IsBrokerOnLoopback(const Settings& settings);
bool HasBrokerCredentials(const Settings& settings);

void CheckCluster(const Settings& settings,
                  const std::function<void(std::string_view key, const std::string& cause)>& report);

}  // namespace throng
