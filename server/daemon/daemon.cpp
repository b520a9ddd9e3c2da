#include "server/daemon/daemon.h"

#include <unistd.h>

#include "server/daemon/roles.h"

namespace throng {
namespace {

Result<> RunInRole(const SettingSources& sources, LiveSettings& live, KeyRing& keys) {
  const Settings settings = live.Current();
  Logging logging(settings);
  Result<std::unique_ptr<NatsBroker>> broker =
      settings.IsWorld() || settings.IsEdge() ? NatsBroker::Connect(settings) : std::unique_ptr<NatsBroker>();
  if (!broker) return broker.GetError();
  Supervisor supervisor(live, keys, logging);
  const Process process{sources, live, keys, logging, supervisor, broker->get()};
  return settings.IsEdge() ? RunEdge(process) : RunServer(process);
}

}  // namespace

Result<> RunDaemon(const SettingSources& sources) {
  Result<LiveSettings> live = LiveSettings::Start(sources);
  if (!live) return live.GetError();
  Result<KeyRing> keys = KeyRing::Open(live->Current());
  if (!keys) return keys.GetError();
  Result<> outcome = RunInRole(sources, *live, *keys);
  alarm(0);
  return outcome;
}

}  // namespace throng
