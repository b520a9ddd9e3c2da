// The C API's errors and connection.
#include <algorithm>
#include <array>
#include <cstring>

#include "client/api/handle.h"

namespace throng::api {
namespace {

thread_local std::array<char, 1024> last_error;

Instant ReadSteadyClock() { return std::chrono::time_point_cast<Duration>(std::chrono::steady_clock::now()); }

static_assert(THRONG_STATE_LOADING == IndexOf(ClientState::kLoading) &&
              THRONG_STATE_READY == IndexOf(ClientState::kReady) &&
              THRONG_STATE_DISCONNECTED == IndexOf(ClientState::kDisconnected));

}  // namespace

throng_status NoteFailure(throng_status status, const char* message) noexcept {
  last_error[std::string_view(message).copy(last_error.data(), last_error.size() - 1)] = '\0';
  return status;
}

extern "C" {

THRONG_API const char* throng_error_message() { return last_error.data(); }
THRONG_API const char* throng_library_version() { return THRONG_VERSION; }

THRONG_API const throng_value* throng_value_field(const throng_value* record, const char* name) {
  if (record == nullptr || name == nullptr || record->kind != THRONG_VALUE_RECORD || record->items == nullptr)
    return nullptr;
  for (const throng_value& field : std::span(record->items, record->count)) {
    if (field.name != nullptr && std::strcmp(field.name, name) == 0) return &field;
  }
  return nullptr;
}

THRONG_API throng_status throng_client_connect(const char* server, const char* token, const char* server_key,
                                               uint32_t flags, throng_client** client) {
  return Guarded([&] {
    *Given(client, "the place for the client") = nullptr;
    if ((flags & ~uint32_t{THRONG_CONNECT_LOAD_FIRST | THRONG_CONNECT_HOLD_MONTAGES}) != 0)
      throw Failure(THRONG_ERROR_INVALID,
                    "this version does not know all of the flags " + std::to_string(flags));
    Result<Route> route = OpenRoute(Given(server, "the server"));
    if (!route)
      throw Failure(route.GetError().may_pass ? THRONG_ERROR_NETWORK : THRONG_ERROR_INVALID,
                    route.GetError().message);
    auto made = std::make_unique<throng_client>();
    made->host = std::make_unique<ClientHost>(std::move(route->transport));
    made->client = Must(
        made->host->Connect(route->server, {.enter_world = (flags & THRONG_CONNECT_LOAD_FIRST) == 0,
                                            .ready_to_animate = (flags & THRONG_CONNECT_HOLD_MONTAGES) == 0,
                                            .token = token != nullptr ? token : "",
                                            .server_key = server_key != nullptr ? server_key : ""}));
    made->events.Attach(*made->client);
    *client = made.release();
  });
}

THRONG_API void throng_client_destroy(throng_client* client) {
  const std::unique_ptr<throng_client> owned(client);
  if (owned) Guarded([&] { owned->host->Abandon(); });
}

THRONG_API throng_status throng_client_update(throng_client* client) {
  return Guarded([&] {
    Given(client, "the client")->events.BeginUpdate();
    client->until_update.Clear();
    client->host->Update(ReadSteadyClock());
    client->events.EndUpdate(client->until_update);
  });
}

THRONG_API throng_status throng_client_wait(throng_client* client, double seconds) {
  return Guarded([&] {
    Given(client, "the client")->host->Wait(FromSeconds(seconds > 0 ? std::min(seconds, 60.0) : 0));
  });
}

THRONG_API throng_status throng_client_enter_world(throng_client* client) {
  return Guarded([&] {
    if (ClientOf(client).State() != ClientState::kLoading)
      throw Failure(THRONG_ERROR_STATE, "the client is not loading");
    ClientOf(client).EnterWorld();
  });
}

THRONG_API throng_status throng_client_leave(throng_client* client) {
  return Guarded([&] { ClientOf(client).Leave(); });
}

THRONG_API int32_t throng_client_state(const throng_client* client) {
  return client != nullptr ? static_cast<int32_t>(client->client->State())
                           : int32_t{THRONG_STATE_DISCONNECTED};
}

THRONG_API throng_status throng_client_get_join_progress(throng_client* client,
                                                         const throng_join_progress** progress) {
  return Guarded([&] {
    const auto [definition_bytes, definition, world] = ClientOf(client).GetJoinProgress();
    client->join_progress = {definition_bytes, definition, world};
    *Given(progress, "the place for the progress") = &client->join_progress;
  });
}

THRONG_API int32_t throng_client_is_reconnecting(const throng_client* client) {
  return client != nullptr && client->client->IsReconnecting() ? 1 : 0;
}

THRONG_API throng_actor throng_client_pawn(const throng_client* client) {
  return client != nullptr ? client->client->Pawn().Packed() : 0;
}
THRONG_API double throng_client_time(const throng_client* client) {
  return client != nullptr ? ToSeconds(client->client->ServerTime()) : 0;
}
THRONG_API const throng_event* throng_client_poll(throng_client* client) {
  return client != nullptr ? client->events.Poll() : nullptr;
}

}  // extern "C"
}  // namespace throng::api
