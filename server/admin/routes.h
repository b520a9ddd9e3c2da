// The admin port's routes: those of a whole server or a world, and the fewer of an edge.
#pragma once

#include "server/admin/admin.h"
#include "server/threads/running_edge.h"
#include "server/threads/running_server.h"

namespace throng {

std::vector<AdminRoute> ServerRoutes(RunningServer& running, const Settings& settings);
std::vector<AdminRoute> EdgeRoutes(RunningEdge& edge);

}  // namespace throng
