#include "server/backend/backend.h"

#include <utility>

#include "common/json.h"

namespace throng {
namespace {

BackendReply ReadReply(uint64_t request, const HttpReply& reply) {
  using Failure = HttpReply::Failure;
  if (reply.failure == Failure::kTimeout) return {request, RequestOutcome::kTimeout};
  if (reply.failure == Failure::kTooLarge) return {request, RequestOutcome::kTooLarge};
  if (reply.failure != Failure::kNone)
    return {.request = request, .outcome = RequestOutcome::kUnreachable, .cause = reply.cause};

  BackendReply read{.request = request, .status = reply.status, .bytes = reply.body.size()};
  Result<std::optional<Value>> body = ParseValue(reply.body);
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
    : settings_(settings), tokens_(std::move(tokens)) {
  while (clients_.size() < settings.services.size())
    clients_.emplace_back(std::chrono::seconds(settings.request_seconds), kMaxBodyBytes);
}

BackendOptions Backend::Options() {
  BackendOptions options = BackendOptionsOf(settings_);
  options.send = [this](BackendRequest request) { Send(std::move(request)); };
  options.take_replies = [this] {
    const std::scoped_lock lock(mutex_);
    return std::exchange(replies_, {});
  };
  return options;
}

// The path is empty, or starts with a / or a ?, so it cannot lengthen the host's name.
void Backend::Send(BackendRequest request) {
  std::string url = settings_.services[request.service].url;
  if (url.ends_with('/') && request.path.starts_with('/')) url.pop_back();
  clients_[request.service].Send({std::move(request.method), url + request.path, std::move(request.body),
                                  tokens_[request.service], std::move(request.order)},
                                 [this, number = request.number](const HttpReply& reply) {
                                   BackendReply read = ReadReply(number, reply);
                                   const std::scoped_lock lock(mutex_);
                                   replies_.push_back(std::move(read));
                                 });
}

}  // namespace throng
