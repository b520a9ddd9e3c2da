#include "server/backend/backend.h"

#include <utility>

#include "common/values/json.h"

namespace throng {
namespace {

BackendReply ReadReply(uint64_t request, const HttpReply& reply) {
  using Failure = HttpReply::Failure;
  if (reply.failure == Failure::kTimeout) return {request, RequestOutcome::kTimeout};
  if (reply.failure == Failure::kTooLarge) return {request, RequestOutcome::kTooLarge};
  if (reply.failure != Failure::kNone)
    return {.request = request, .outcome = RequestOutcome::kUnreachable, .cause = reply.cause};

  BackendReply read{.request = request, .status = reply.status, .bytes = reply.body.size()};
  Result<SharedBody> body = ParseValue(reply.body);
  if (body) read.body = std::move(*body);
  if (!reply.IsSuccess()) {
    read.outcome = RequestOutcome::kStatus;
    read.cause = std::to_string(reply.status);
  } else if (!body) {
    read.outcome = RequestOutcome::kBadJson;
    read.cause = body.GetError().message;
  }
  return read;
}

}  // namespace

Backend::Backend(const Settings& settings, std::vector<std::string> tokens)
    : settings_(settings), tokens_(std::move(tokens)), inboxes_(settings.services.size()) {
  for (const Inbox& inbox : inboxes_) {
    const auto has_room = [this, &inbox] {
      const std::scoped_lock lock(mutex_);
      return inbox.bytes < kMaxWaitingReplyBytes;
    };
    clients_.emplace_back(HttpClient::Limits{std::chrono::seconds(settings.request_seconds), kMaxBodyBytes,
                                             static_cast<size_t>(settings.max_connections), has_room, true});
  }
}

BackendOptions Backend::Options() {
  BackendOptions options = BackendOptionsOf(settings_);
  options.send = [this](BackendRequest request) { Send(std::move(request)); };
  options.take_replies = [this] { return TakeReplies(); };
  return options;
}

// A tick's worth. The services take turns to go first.
std::vector<BackendReply> Backend::TakeReplies() {
  const std::scoped_lock lock(mutex_);
  std::vector<BackendReply> taken;
  size_t bytes = 0;
  for (size_t turn = 0; turn < inboxes_.size() && bytes < kReplyBytesPerTick; ++turn) {
    Inbox& inbox = inboxes_[next_inbox_++ % inboxes_.size()];
    for (; !inbox.replies.empty() && bytes < kReplyBytesPerTick; inbox.replies.pop_front()) {
      bytes += inbox.replies.front().Weight();
      inbox.bytes -= inbox.replies.front().Weight();
      taken.push_back(std::move(inbox.replies.front()));
    }
  }
  return taken;
}

// The path is empty, or starts with a / or a ?, so it cannot lengthen the host's name.
void Backend::Send(BackendRequest request) {
  std::string url = settings_.services[request.service].url;
  if (url.ends_with('/') && request.path.starts_with('/')) url.pop_back();
  clients_[request.service].Send(
      {std::move(request.method), url + request.path, std::move(request.body), tokens_[request.service],
       std::move(request.order)},
      [this, number = request.number, &inbox = inboxes_[request.service]](const HttpReply& reply) {
        BackendReply read = ReadReply(number, reply);
        const std::scoped_lock lock(mutex_);
        inbox.bytes += read.Weight();
        inbox.replies.push_back(std::move(read));
      });
}

}  // namespace throng
