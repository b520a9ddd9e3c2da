#include "tools/console/watcher.h"

#include "common/base/overloaded.h"
#include "tools/console/json_value.h"

namespace throng {
namespace {

Json ElementsToJson(const std::vector<on::ArrayChanged::Element>& elements) {
  Json list = Json::array();
  for (const auto& [index, from, to] : elements) {
    Json& element = list.emplace_back(Json{{"index", index}});
    if (from) element["from"] = ValueToJson(*from);
    if (to) element["to"] = ValueToJson(*to);
  }
  return list;
}

Json EntriesToJson(const std::vector<on::MapChanged::Entry>& entries) {
  Json list = Json::array();
  for (const auto& [key, from, to] : entries) {
    Json& entry = list.emplace_back(Json{{"key", ValueToJson(key)}});
    if (from) entry["from"] = ValueToJson(*from);
    if (to) entry["to"] = ValueToJson(*to);
  }
  return list;
}

}  // namespace

void Watcher::WatchAll(bool all) {
  all_ = all;
  types_.clear();
  if (all) client_.ForEachActor([this](const Actor& actor) { Watch(actor); });
}

void Watcher::Print(const ClientEvent& event) {
  if (const auto* spawn = std::get_if<on::Spawned>(&event); spawn != nullptr && all_)
    types_[spawn->actor] = spawn->type;
  const Overloaded print{
      [&](const on::Spawned& e) {
        PrintActorEvent("spawned", e.actor, {{"type", client_.Game().Type(e.type).name}});
      },
      [&](const on::Destroyed& e) {
        PrintActorEvent("destroyed", e.actor, Json::object());
        types_.erase(e.actor);
      },
      [&](const on::Teleported& e) { PrintActorEvent("teleported", e.actor, Json::object()); },
      [&](const on::LevelChanged& e) {
        PrintActorEvent("level", e.actor, {{"from", throng::NameOf(e.from)}, {"to", throng::NameOf(e.to)}});
      },
      [&](const on::PropertyChanged& e) {
        PrintActorEvent("property", e.actor,
                        {{"property", NameOf(e.actor, e.property)},
                         {"from", ValueToJson(e.from)},
                         {"to", ValueToJson(e.to)}});
      },
      [&](const on::ArrayChanged& e) {
        PrintActorEvent("array", e.actor,
                        {{"property", NameOf(e.actor, e.property)},
                         {"changed", ElementsToJson(e.changed)},
                         {"removed", ElementsToJson(e.removed)}});
      },
      [&](const on::MapChanged& e) {
        PrintActorEvent("map", e.actor,
                        {{"property", NameOf(e.actor, e.property)}, {"entries", EntriesToJson(e.entries)}});
      },
      [&](const on::Revealed& e) { PrintActorEvent("revealed", e.actor, {{"visible", e.is_revealed}}); },
      [&](const on::AttachmentChanged& e) {
        PrintActorEvent("attached", e.actor, {{"parent", ValueToJson(e.parent)}});
      },
      [&](const on::AttributeChanged& e) {
        PrintActorEvent(
            "attribute", e.actor,
            {{"attribute", client_.Game().Attribute(e.attribute).name}, {"from", e.from}, {"to", e.to}});
      },
      [&](const on::TagChanged& e) {
        PrintActorEvent("tag", e.actor,
                        {{"tag", client_.Game().tags[IndexOf(e.tag)].name}, {"present", e.present}});
      },
      [](const auto& /*other*/) {}};
  std::visit(
      [&](const auto& e) {
        if constexpr (requires { e.actor; }) {
          if (IsWatched(e.actor)) print(e);
        }
      },
      event);
}

const std::string& Watcher::NameOf(ActorId actor, PropertyId property) const {
  return client_.Game().Type(types_.at(actor)).Property(property).name;
}

}  // namespace throng
