// `throng client`: keeps a client playing while it feeds a Console from standard input.
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "client/client_host.h"
#include "common/base/rate_limit.h"
#include "protocol/transport/websocket/websocket_dialer.h"
#include "server/base/clock.h"
#include "tools/commands.h"
#include "tools/console/console.h"
#include "tools/report.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

constexpr Duration kIdleWait = 2ms;

// At the end of input, how long the verdicts of the last requests may take.
constexpr Duration kVerdictPatience = 2s;

// A script runs no faster than the server's limit on messages allows.
constexpr int kCommandsPerSecond = 200;
constexpr int kCommandBurst = 200;

// The download of a larger one is worth showing.
constexpr size_t kLargeDefinitionBytes = 250'000;

// Reads standard input without ever blocking.
class LineReader {
 public:
  static constexpr size_t kMaxLineBytes = size_t{64} << 10;

  std::optional<Result<std::string>> Next() {
    while (buffer_.find('\n') == std::string::npos && Fill()) {
      if (buffer_.find('\n') == std::string::npos && buffer_.size() > kMaxLineBytes) {
        overlong_ = true;
        buffer_.clear();
      }
    }
    const size_t end = buffer_.find('\n');
    if (end == std::string::npos) return std::nullopt;
    std::string line = buffer_.substr(0, end);
    buffer_.erase(0, end + 1);
    if (std::exchange(overlong_, false) || line.size() > kMaxLineBytes) {
      return Error{"a line is longer than " + std::to_string(kMaxLineBytes) + " bytes"};
    }
    if (line.starts_with("\xef\xbb\xbf")) line.erase(0, 3);
    return line;
  }

  bool IsAtEnd() const { return closed_ && buffer_.empty(); }

 private:
  bool Fill() {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (closed_ || poll(&input, 1, 0) <= 0) return false;
    std::array<char, 4096> block{};
    const ssize_t count = read(STDIN_FILENO, block.data(), block.size());
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return false;
    closed_ = count <= 0;
    buffer_ += closed_ ? std::string_view("\n") : std::string_view(block.data(), static_cast<size_t>(count));
    return true;
  }

  std::string buffer_;
  bool overlong_ = false;
  bool closed_ = false;
};

}  // namespace

Result<int> RunTerminalClient(const TerminalOptions& options) {
  Result<Route> route = IsUrl(options.server) ? DialWebSocket(options.server) : OpenRoute(options.server);
  if (!route) return route.GetError();
  ClientHost host(std::move(route->transport));
  const Result<Client*> connected =
      host.Connect(route->server, {.token = options.token, .server_key = options.server_key});
  if (!connected) return connected.GetError();
  Client& client = **connected;

  Console console(client);
  LineReader input;
  RateLimit pace(kCommandsPerSecond, kCommandBurst);
  Progress progress;
  Instant last_busy;
  for (;; host.Wait(kIdleWait)) {
    const Instant now = ReadClock();
    host.Update(now);
    console.Observe(now);
    if (client.State() == ClientState::kDisconnected) return EXIT_FAILURE;
    if (const JoinProgress join = client.GetJoinProgress();
        join.definition_bytes > kLargeDefinitionBytes && join.definition < 1 && progress.IsDue())
      progress.Show(
          fmt::format("joining: {:.0f}% of {} kB", 100 * join.definition, join.definition_bytes / 1000));

    if (!input.IsAtEnd() || !console.TakesCommands()) {
      last_busy = now;
    } else if (client.UnansweredRequests() == 0 || now - last_busy > kVerdictPatience) {
      break;
    }
    while (console.TakesCommands() && pace.HasRoom(now)) {
      const std::optional<Result<std::string>> line = input.Next();
      if (!line || !pace.Admit(now)) break;
      *line ? console.Run(**line) : Console::Complain(line->GetError().message);
    }
  }
  for (client.Leave(); client.State() != ClientState::kDisconnected; host.Wait(kIdleWait))
    host.Update(ReadClock());
  return EXIT_SUCCESS;
}

}  // namespace throng
