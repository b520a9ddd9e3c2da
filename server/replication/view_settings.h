// The settings that bound each client's view.
#pragma once

#include "server/config/settings/settings.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

inline ViewSettings ViewSettingsOf(const Settings& settings) {
  return {settings.foreground_cap,     settings.midground_cap,     settings.max_kbit_per_second,
          settings.max_foreground_cap, settings.max_midground_cap, settings.max_priorities,
          settings.max_origins};
}

}  // namespace throng
