// usage: throng_age HOST:PORT SECONDS
// Prints how old the foreground's updates are as they arrive, by the client's estimate of the server's clock.
#include <algorithm>
#include <iostream>

#include "client/client_host.h"
#include "common/base/text.h"
#include "server/base/clock.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

// For the estimate of the clock to settle.
constexpr Duration kWarmUp = 3s;

FrameNumber NewestInForeground(const Client& client) {
  const Actor* pawn = client.Find(client.Pawn());
  return pawn != nullptr ? pawn->pose_frame : FrameNumber{};
}

Result<> Measure(const std::string& address, Duration time) {
  Result<Route> route = OpenRoute(address);
  if (!route) return route.GetError();
  ClientHost host(std::move(route->transport));
  Client& client = **host.Connect(route->server);
  std::vector<Duration> ages;
  FrameNumber newest;
  for (const Instant start = ReadClock(); ReadClock() - start < kWarmUp + time; host.Wait(2ms)) {
    host.Update(ReadClock());
    if (std::exchange(newest, NewestInForeground(client)) != NewestInForeground(client) &&
        ReadClock() - start > kWarmUp)
      ages.push_back(client.ServerTime() - DurationOfFrames(newest.value));
  }
  host.Abandon();
  if (ages.empty()) return Error{"no update came from " + address};
  std::ranges::sort(ages);
  const auto milliseconds = [&](size_t percent) {
    return 1000 * ToSeconds(ages[ages.size() * percent / 100]);
  };
  std::cout << R"({"updates":)" << ages.size() << R"(,"median_ms":)" << milliseconds(50) << R"(,"p99_ms":)"
            << milliseconds(99) << "}\n";
  return {};
}

}  // namespace
}  // namespace throng

int main(int argc, char** argv) {
  try {
    const std::optional<double> seconds = argc == 3 ? throng::ParseNumber(argv[2]) : std::nullopt;
    const throng::Result<> outcome = seconds ? throng::Measure(argv[1], throng::FromSeconds(*seconds))
                                             : throng::Error{"usage: throng_age HOST:PORT SECONDS"};
    if (!outcome) std::cerr << outcome.GetError().message << '\n';
    return outcome ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
