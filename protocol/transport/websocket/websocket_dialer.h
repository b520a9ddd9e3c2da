// A client's transport over WebSockets, for the tools. It has no TLS.
#pragma once

#include <string>

#include "common/base/result.h"
#include "protocol/transport/route.h"

namespace throng {

// From ws://HOST:PORT, with any path. A name may block on DNS.
Result<Route> DialWebSocket(const std::string& url);

inline bool IsUrl(const std::string& server) { return server.find("://") != std::string::npos; }

}  // namespace throng
