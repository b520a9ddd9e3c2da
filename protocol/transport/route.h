// A client's way to one server.
#pragma once

#include <memory>

#include "protocol/transport/transport.h"

namespace throng {

inline constexpr Address kLoopback{std::bit_cast<uint32_t>(std::array<uint8_t, 4>{127, 0, 0, 1})};

struct Route {
  std::unique_ptr<Transport> transport;
  // A WebSocket's transport knows where it leads, and this then says only whether that is loopback.
  Address server;
};

}  // namespace throng
