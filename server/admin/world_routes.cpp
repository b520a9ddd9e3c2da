#include "server/admin/world_routes.h"

#include "common/base/text.h"
#include "server/admin/actor_json.h"
#include "server/admin/answers.h"
#include "server/admin/inspector.h"
#include "server/admin/metrics.h"
#include "server/admin/status_json.h"
#include "server/admin/view_json.h"

namespace throng {
namespace {

constexpr uint32_t kDefaultPageSize = 1000;
constexpr uint32_t kMaxPageSize = 65'535;

std::optional<SeatReport> FindClient(const RouteCall& call) {
  const std::string_view text = call.words[0];
  const size_t first = text.find('.');
  const size_t last = text.rfind('.');
  if (first == last) return std::nullopt;
  const auto shard = ParseWhole<uint16_t>(text.substr(0, first));
  const auto index = ParseWhole<uint16_t>(text.substr(first + 1, last - first - 1));
  const auto generation = ParseWhole<uint32_t>(text.substr(last + 1));
  if (!shard || !index || !generation) return std::nullopt;
  return call.running.server.GetSeats().Report({{*shard, *index, *generation}});
}

ActorId ParseActor(const std::string& text) {
  return ActorId::Unpack(ParseWhole<uint32_t>(text).value_or(0));
}

HttpAnswer NoSuch(const std::string& kind, const std::string& word) {
  return ErrorAnswer(404, "there is no " + kind + " " + Quote(word));
}
HttpAnswer ShardIsLate() { return ErrorAnswer(503, "a shard did not answer in time"); }
HttpAnswer NoFrameYet() { return ErrorAnswer(503, "the first frame is not out yet"); }

template <class Item>
using Filters = std::map<std::string, std::function<bool(const Item&, const std::string& wanted)>>;

// One page of those items that pass the filters that the query names.
template <class Item>
HttpAnswer Page(const HttpCall& http, const std::string& name, const std::vector<Item>& items,
                const Filters<Item>& filters, const auto& json_of) {
  std::map<std::string, uint32_t> range{{"offset", 0}, {"limit", kDefaultPageSize}};
  std::string known = "offset, limit";
  for (const auto& [key, passes] : filters) known += (key == filters.rbegin()->first ? " and " : ", ") + key;
  for (const auto& [key, text] : http.query) {
    if (filters.contains(key)) continue;
    if (!range.contains(key))
      return ErrorAnswer(400, "there is no parameter " + Quote(key) + "; there are " + known);
    range[key] = ParseWhole<uint32_t>(text).value_or(UINT32_MAX);
    if (range[key] > kMaxPageSize)
      return ErrorAnswer(400, key + " must be a whole number from 0 to " + std::to_string(kMaxPageSize));
  }
  const uint32_t offset = range["offset"];
  const uint32_t limit = range["limit"];
  Json page = Json::array();
  size_t total = 0;
  for (const Item& item : items) {
    const auto keeps = [&](const auto& asked) {
      return !filters.contains(asked.first) || filters.at(asked.first)(item, asked.second);
    };
    if (!std::ranges::all_of(http.query, keeps)) continue;
    if (total++ >= offset && page.size() < limit) page.push_back(json_of(item));
  }
  return JsonAnswer({{"total", total}, {name, std::move(page)}});
}

Json ClientJson(const RouteCall& call, const SeatReport& client) {
  constexpr std::array kStates{"loading", "playing", "suspended"};
  return {
      {"id", NameOf(client.player)},
      {"account", client.account->name.empty() ? Json() : Json(client.account->name)},
      {"state", kStates[IndexOf(client.state)]},
      {"edge", call.running.edges != nullptr && client.connection ? Json(IndexOf(EdgeOf(client.connection)))
                                                                  : Json()},
      {"pawn", ValueToJson(client.pawn)},
      {"connected_seconds", client.seated_for.count() / 1'000'000}};
}

// It changes when the level must be asked for again.
std::pair<std::string, std::string> MapsHeader(const Frame& frame) {
  return {"Throng-Maps", std::to_string(frame.loaded_maps)};
}

HttpAnswer DrawPlan(const RouteCall& call, std::string (*draw)(const GameDefinition&, const Frame&)) {
  const auto coded = call.running.server.Feed().Newest();
  return coded ? HttpAnswer{200, "application/octet-stream", draw(call.running.server.Game(), *coded->frame)}
               : NoFrameYet();
}

// The view is nothing unless the client is playing.
HttpAnswer WithClient(const RouteCall& call, const auto& answer) {
  const std::optional<SeatReport> client = FindClient(call);
  if (!client) return NoSuch("client", call.words[0]);
  const ConnectionId id = client->connection;
  if (!id) return answer(*client, std::nullopt);
  const auto view = call.running.AskForView(id);
  return view ? answer(*client, *view) : ShardIsLate();
}

HttpAnswer WithView(const RouteCall& call, const auto& answer) {
  return WithClient(call, [&](const SeatReport& /*client*/, const std::optional<ViewReport>& view) {
    return view ? answer(*view) : NoSuch("playing client", call.words[0]);
  });
}

}  // namespace

HttpAnswer ListClients(const RouteCall& call) {
  const auto has_account = [](const SeatReport& client, const std::string& name) {
    return client.account->name == name;
  };
  const auto mentions = [](const SeatReport& client, const std::string& text) {
    const std::string& account = client.account->name;
    return Fold((account.empty() ? "anonymous" : account) + "(" + NameOf(client.player) + ")")
               .find(Fold(text)) != std::string::npos;
  };
  return Page<SeatReport>(call.http, "clients", call.running.server.GetSeats().Report(),
                          {{"account", has_account}, {"search", mentions}},
                          std::bind_front(ClientJson, call));
}

HttpAnswer ShowClient(const RouteCall& call) {
  return WithClient(call, [&](const SeatReport& client, const std::optional<ViewReport>& view) {
    Json json = ClientJson(call, client);
    json["claims"] = ValueToJson(client.account->claims);
    json["view"] = view ? ViewJson(call.running.server.Game(), *view) : Json();
    return JsonAnswer(json);
  });
}

HttpAnswer KickClient(const RouteCall& call) {
  const std::optional<SeatReport> client = FindClient(call);
  if (!client || !call.running.server.GetSeats().End(client->player, {DisconnectReason::kKicked}))
    return NoSuch("client", call.words[0]);
  return JsonAnswer({{"kicked", NameOf(client->player)}});
}

HttpAnswer ExplainActor(const RouteCall& call) {
  return WithView(call, [&](const ViewReport& view) {
    const ActorId actor = ParseActor(call.words[1]);
    return view.coded->frame->Contains(actor) ? JsonAnswer(WhyJson(call.running.server.Game(), view, actor))
                                              : NoSuch("actor", call.words[1]);
  });
}

HttpAnswer ListActors(const RouteCall& call) {
  const auto coded = call.running.server.Feed().Newest();
  if (!coded) return NoFrameYet();
  const GameDefinition& game = call.running.server.Game();
  const Frame& frame = *coded->frame;
  std::vector<Slot> slots;
  for (size_t slot = 0; slot < frame.SlotCount(); ++slot) {
    if (frame.IdAt(slot)) slots.push_back(static_cast<Slot>(slot));
  }
  const auto has_type = [&](Slot slot, const std::string& name) {
    return game.Type(frame.columns.occupants[slot].type).name == name;
  };
  return Page<Slot>(call.http, "actors", slots, {{"type", has_type}},
                    [&](Slot slot) { return ActorSummary(game, frame, slot); });
}

HttpAnswer ShowActor(const RouteCall& call) {
  const auto coded = call.running.server.Feed().Newest();
  const ActorId actor = ParseActor(call.words[0]);
  if (!coded || !coded->frame->Contains(actor)) return NoSuch("actor", call.words[0]);
  return JsonAnswer(ActorDetails(call.running.server.Game(), *coded->frame, actor.slot));
}

HttpAnswer ListEdges(const RouteCall& call) {
  WorldLinkThread* link = call.running.edges;
  return Page<EdgeReport>(
      call.http, "edges", link != nullptr ? link->With(&WorldLink::Report).edges : std::vector<EdgeReport>(),
      {{"region", [](const EdgeReport& edge, const std::string& region) { return edge.region == region; }}},
      EdgeJson);
}

HttpAnswer DrainEdge(const RouteCall& call) {
  const std::optional<uint8_t> id = ParseWhole<uint8_t>(call.words[0]);
  if (!id || call.running.edges == nullptr ||
      !call.running.edges->With([slot = EdgeSlot{*id}](WorldLink& link) { return link.Drain(slot); }))
    return NoSuch("edge", call.words[0]);
  return JsonAnswer({{"draining", *id}}, 202);
}

HttpAnswer DrawLevel(const RouteCall& call) { return DrawPlan(call, InspectorLevel); }
HttpAnswer DrawColliders(const RouteCall& call) { return DrawPlan(call, InspectorColliders); }

HttpAnswer DrawMap(const RouteCall& call) {
  constexpr const char* kType = "application/octet-stream";
  if (call.words.empty()) {
    const auto coded = call.running.server.Feed().Newest();
    return coded ? HttpAnswer{200, kType, InspectorMap(*coded->frame, {}), {MapsHeader(*coded->frame)}}
                 : NoFrameYet();
  }
  return WithView(call, [&](const ViewReport& view) {
    return HttpAnswer{200,
                      kType,
                      InspectorMap(*view.coded->frame, LevelsIn(view)),
                      {{"Throng-View", WriteJson(ViewJson(call.running.server.Game(), view))},
                       MapsHeader(*view.coded->frame)}};
  });
}

}  // namespace throng
