// The broker, by the NATS C client. It reconnects for ever, and drops what it is given meanwhile.
#pragma once

#include <memory>
#include <optional>

#include "server/cluster/broker.h"
#include "server/config/settings/settings.h"

namespace throng {

class NatsBroker : public Broker {
 public:
  // A process has one. It waits this long for a broker that is not there yet.
  static constexpr Duration kStartLimit = std::chrono::seconds(15);
  static Result<std::unique_ptr<NatsBroker>> Connect(const Settings& settings);

  // Any thread may call these.
  virtual bool IsConnected() const = 0;
  // Why it will never be connected again.
  virtual std::optional<Error> Failure() const = 0;
  // This process's, as the broker sees it. It may be empty.
  virtual std::string OwnAddress() const = 0;
};

}  // namespace throng
