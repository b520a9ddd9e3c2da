// What a throng_client is, and the lookups that most of its functions begin with.
#pragma once

#include <memory>

#include "client/api/conversions.h"
#include "client/api/event_queue.h"
#include "client/client_host.h"
#include "common/base/text.h"

struct throng_client {  // NOLINT(readability-identifier-naming): as in throng.h
  // Before the host, whose ability objects refer to it.
  throng::api::EventQueue events;

  std::unique_ptr<throng::ClientHost> host;
  throng::Client* client = nullptr;

  throng::api::ExportedData until_update;
  throng::api::ExportedData for_good;
  const throng_value* description = nullptr;
  throng::Revision described{};
  throng_join_progress join_progress{};
  throng_geometry geometry{};
  throng_hit hit{};
};

namespace throng::api {

inline Client& ClientOf(const throng_client* handle) { return *Given(handle, "the client")->client; }

// For a request to the server.
inline Client& PlayingClientOf(const throng_client* handle, ClientState least = ClientState::kJoining) {
  Client& client = ClientOf(handle);
  if (client.State() < least || !client.IsInWorld())
    throw Failure(THRONG_ERROR_STATE, "the client is not in the world");
  return client;
}

inline Client& WelcomedClientOf(const throng_client* handle) {
  Client& client = ClientOf(handle);
  if (client.Game().types.empty()) throw Failure(THRONG_ERROR_STATE, "the server has not sent the game");
  return client;
}

// An input may be set before the pawn has arrived.
inline Client& WithPawn(Client& client) {
  if (client.State() == ClientState::kReady && !client.Pawn())
    throw Failure(THRONG_ERROR_STATE, "the client has no pawn");
  return client;
}

inline const Actor& ActorOf(const Client& client, throng_actor id) {
  const Actor* actor = client.Find(ActorId::Unpack(id));
  if (actor == nullptr) throw Failure(THRONG_ERROR_NOT_FOUND, "there is no actor " + std::to_string(id));
  return *actor;
}

template <class Id>
Id Named(const auto& definitions, const char* name, const std::string& kind) {
  const std::optional<Id> id = FindByName<Id>(definitions, Given(name, "the name"));
  if (!id) throw Failure(THRONG_ERROR_NOT_FOUND, "there is no " + kind + " " + Quote(name));
  return *id;
}

}  // namespace throng::api
