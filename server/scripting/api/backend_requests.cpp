#include "server/scripting/api/backend_requests.h"

#include <algorithm>

#include "server/scripting/api/request_options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/json_shapes.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

std::optional<size_t> FindService(lua_State* lua) {
  const std::vector<std::string>& names = ContextOf(lua).options.backend.services;
  const auto found = std::ranges::find(names, Fold(CheckText(lua, 1)), Fold);
  return found == names.end() ? std::nullopt : std::optional<size_t>(found - names.begin());
}

void PushReply(lua_State* lua, const BackendReply& reply) {
  Record fields{{"Ok", reply.outcome == RequestOutcome::kOk}};
  if (reply.status != 0) fields.push_back({"Status", int64_t{reply.status}});
  if (reply.outcome != RequestOutcome::kOk)
    fields.push_back({"Error", std::string(kRequestOutcomeNames[IndexOf(reply.outcome)])});
  PushValue(lua, fields);
  if (!reply.body) return;
  PushJson(lua, *reply.body);
  lua_setfield(lua, -2, "Body");
}

}  // namespace

void BackendRequests::Open(lua_State* lua) {
  ExtendThrong(lua, {{"Request", Start},
                     {"HasService", [](lua_State* l) { return GiveFlag(l, FindService(l).has_value()); }}});
}

int BackendRequests::Start(lua_State* lua) {
  WorldOf(lua);
  const std::optional<size_t> service = FindService(lua);
  if (!service)
    Fail(lua, "the settings name no service " + Quote(TextAt(lua, 1)) + " under [Backend.Services]");
  lua_settop(lua, 3);
  if (!lua_isnil(lua, 3)) luaL_checktype(lua, 3, LUA_TFUNCTION);
  BackendRequest request = CheckRequestOptions(lua, 2);

  const BackendOptions& backend = ContextOf(lua).options.backend;
  BackendRequests& self = ContextOf(lua).requests;
  ServiceStats& stats = self.stats_[*service];
  if (stats.pending >= 2 * backend.max_pending)
    Fail(lua, "the service's queue is full, and as many requests again have just failed for that");
  const size_t bytes = request.path.size() + request.body.size() + request.order.size();
  const bool fits = stats.pending < backend.max_pending && stats.pending_bytes + bytes <= kMaxPendingBytes;

  lua_settop(lua, 3);
  Pending pending{*service, fits ? bytes : 0, lua_isnil(lua, 3) ? Reference() : Reference(lua)};
  request.number = ++self.last_number_;
  request.service = *service;
  ++stats.pending;
  stats.pending_bytes += pending.bytes;
  self.pending_.emplace(request.number, std::move(pending));
  if (fits) {
    backend.send(std::move(request));
  } else {
    self.Receive({request.number, RequestOutcome::kQueueFull});
  }
  return 0;
}

// A reply that a callback leads to waits for the next tick.
void BackendRequests::Deliver() {
  const ScriptBudget budget(context_.GetScriptScheduler(), Work::kReplies);
  size_t bytes = 0;
  for (size_t left = replies_.size(); left > 0 && bytes < kReplyBytesPerTick && budget.IsLeft(); --left) {
    const BackendReply reply = std::move(replies_.front());
    replies_.pop_front();
    bytes += reply.Weight();
    if (const auto request = pending_.extract(reply.request)) Finish(reply, request.mapped());
  }
}

void BackendRequests::Finish(const BackendReply& reply, const Pending& request) {
  ServiceStats& stats = stats_[request.service];
  --stats.pending;
  stats.pending_bytes -= request.bytes;
  ++stats.outcomes[IndexOf(reply.outcome)];

  // A status is an answer, which a script that listens may well expect.
  const bool is_expected =
      reply.outcome == RequestOutcome::kOk || (reply.outcome == RequestOutcome::kStatus && request.callback);
  if (!is_expected && warnings_.Admit(context_.world.Time())) {
    context_.options.log(
        Severity::kWarning,
        "a request to " + context_.options.backend.services[request.service] +
            " failed: " + std::string(kRequestOutcomeNames[IndexOf(reply.outcome)]) +
            (reply.cause.empty() ? "" : ": " + Printable(reply.cause, Invoker::kMaxErrorBytes)));
  }
  if (!request.callback) return;
  const auto push = [&](lua_State* lua) {
    request.callback.Push(lua);
    PushReply(lua, reply);
  };
  context_.invoker.Report(context_.sandbox.Call(push), "a request's callback");
}

}  // namespace throng
