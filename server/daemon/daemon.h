// Runs a server on real threads and sockets until a signal stops it.
#pragma once

#include "common/base/result.h"
#include "server/config/settings/settings_loader.h"

namespace throng {

// An error means that it could not start.
Result<> RunDaemon(const SettingSources& sources);

}  // namespace throng
