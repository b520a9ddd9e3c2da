// The admin API's routes for clients, actors and edges. They read Frames and ask shards, and never touch the
// tick thread.
#pragma once

#include <span>
#include <string>

#include "server/admin/http_port.h"
#include "server/threads/running_server.h"

namespace throng {

// What a route's function is given. The words are those that stand for the stars of its pattern.
struct RouteCall {
  RunningServer& running;
  const HttpCall& http;
  std::span<const std::string> words;
};

HttpAnswer ListClients(const RouteCall& call);
HttpAnswer ShowClient(const RouteCall& call);
HttpAnswer KickClient(const RouteCall& call);
HttpAnswer ExplainActor(const RouteCall& call);
HttpAnswer ListActors(const RouteCall& call);
HttpAnswer ShowActor(const RouteCall& call);
HttpAnswer ListEdges(const RouteCall& call);
HttpAnswer DrainEdge(const RouteCall& call);
HttpAnswer DrawLevel(const RouteCall& call);
HttpAnswer DrawColliders(const RouteCall& call);
HttpAnswer DrawMap(const RouteCall& call);

}  // namespace throng
