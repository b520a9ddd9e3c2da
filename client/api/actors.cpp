// The C API's reads of the replica.
#include <cstring>

#include "client/api/handle.h"

namespace throng::api {
namespace {

static_assert(THRONG_BACKGROUND == IndexOf(Level::kBackground) &&
              THRONG_FOREGROUND == IndexOf(Level::kForeground));

// A caller may be newer than the library, and have a longer view.
void PutView(const throng_actor_view& view, throng_actor_view* views, size_t index, size_t view_size) {
  if (view_size < sizeof(throng_actor_view))
    throw Failure(THRONG_ERROR_INVALID, "the view_size is not that of a throng_actor_view");
  std::memcpy(reinterpret_cast<std::byte*>(views) + index * view_size, &view, sizeof view);
}

void FillView(const Client& client, const Actor& actor, throng_actor_view* views, size_t index,
              size_t view_size) {
  PutView({actor.id.Packed(), static_cast<uint16_t>(actor.type), static_cast<uint8_t>(actor.level),
           static_cast<uint8_t>(actor.owned), client.Game().Type(actor.type).name.c_str(),
           Export(client.GetPose(actor.id).value_or(actor.pose))},
          views, index, view_size);
}

template <class T>
T Visible(std::optional<T> value, const std::string& what) {
  if (!value) throw Failure(THRONG_ERROR_NOT_FOUND, "this client does not get the actor's " + what);
  return std::move(*value);
}

// For the functions that give a value about an actor.
throng_status GiveValue(throng_client* client, throng_actor actor, const throng_value** out,
                        const auto& read) {
  return Guarded([&] {
    *Given(out, "the place for the value") = nullptr;
    const Value value = read(ClientOf(client), ActorOf(ClientOf(client), actor));
    *out = client->until_update.Keep(value);
  });
}

Value AbilitiesOf(const Client& client, const Actor& actor) {
  const AbilityComponent* component = client.GetAbilityComponent(actor.id);
  if (component == nullptr)
    throw Failure(THRONG_ERROR_NOT_FOUND, "the actor is not this client's, or has no abilities");
  const GameDefinition& game = client.Game();
  List granted;
  for (size_t i = 0; i < game.abilities.size(); ++i) {
    if (component->IsGranted(static_cast<AbilityId>(i))) granted.emplace_back(game.abilities[i].name);
  }
  List effects;
  for (const ActiveEffect& active : component->State().effects) {
    Record effect{{"name", game.Effect(active.effect).name},
                  {"stacks", int64_t{active.stacks}},
                  {"source", active.cause.source}};
    if (active.ends < kNeverTime) effect.push_back({"ends", ToSeconds(active.ends)});
    effects.emplace_back(std::move(effect));
  }
  List items;
  for (const std::optional<ItemId> item : component->State().items)
    items.emplace_back(item ? game.Item(*item).name : "");
  return Record{{"granted", granted},
                {"effects", effects},
                {"items", items},
                {"equipped", int64_t{component->State().equipped}}};
}

}  // namespace

extern "C" {

THRONG_API size_t throng_client_read_actors(const throng_client* client, int32_t least_level,
                                            throng_actor_view* actors, size_t capacity, size_t view_size) {
  size_t count = 0;
  Guarded([&] {
    const Client& own = ClientOf(client);
    own.ForEachActor([&](const Actor& actor) {
      if (static_cast<int32_t>(actor.level) < least_level) return;
      if (actors != nullptr && count < capacity) FillView(own, actor, actors, count, view_size);
      ++count;
    });
  });
  return count;
}

THRONG_API size_t throng_client_read_projectiles(const throng_client* client, throng_actor_view* projectiles,
                                                 size_t capacity, size_t view_size) {
  size_t count = 0;
  Guarded([&] {
    for (const auto& [type, pose] : ClientOf(client).GetProjectiles()) {
      if (projectiles != nullptr && count < capacity)
        PutView({0, static_cast<uint16_t>(type), THRONG_FOREGROUND, 1,
                 ClientOf(client).Game().Type(type).name.c_str(), Export(pose)},
                projectiles, count, view_size);
      ++count;
    }
  });
  return count;
}

THRONG_API throng_status throng_actor_get_view(const throng_client* client, throng_actor actor,
                                               throng_actor_view* view, size_t view_size) {
  return Guarded([&] {
    FillView(ClientOf(client), ActorOf(ClientOf(client), actor), Given(view, "the place for the view"), 0,
             view_size);
  });
}

THRONG_API throng_actor throng_actor_get_parent(const throng_client* client, throng_actor actor) {
  return client != nullptr ? client->client->ParentOf(ActorId::Unpack(actor)).Packed() : 0;
}

THRONG_API throng_status throng_actor_get_property(throng_client* client, throng_actor actor,
                                                   const char* property, const throng_value** value) {
  return GiveValue(client, actor, value, [&](const Client& own, const Actor& found) {
    const auto id = Named<PropertyId>(own.Game().Type(found.type).properties, property, "property");
    return Visible(own.Read(found.id, id), property);
  });
}

THRONG_API throng_status throng_actor_get_properties(throng_client* client, throng_actor actor,
                                                     const throng_value** record) {
  return GiveValue(client, actor, record, [](const Client& own, const Actor& found) {
    const std::vector<PropertyDefinition>& properties = own.Game().Type(found.type).properties;
    Record all;
    for (size_t i = 0; i < properties.size(); ++i) {
      if (std::optional<Value> value = own.Read(found.id, static_cast<PropertyId>(i)))
        all.push_back({properties[i].name, std::move(*value)});
    }
    return all;
  });
}

THRONG_API throng_status throng_actor_get_attribute(const throng_client* client, throng_actor actor,
                                                    const char* attribute, double* value) {
  return Guarded([&] {
    const Client& own = ClientOf(client);
    const auto id = Named<AttributeId>(own.Game().attributes, attribute, "attribute");
    *Given(value, "the place for the value") =
        Visible(own.GetAttribute(ActorOf(own, actor).id, id), attribute);
  });
}

THRONG_API throng_status throng_actor_get_tags(throng_client* client, throng_actor actor,
                                               const throng_value** list) {
  return GiveValue(client, actor, list, [](const Client& own, const Actor& found) {
    const TagSet tags = Visible(own.GetTags(found.id), "tags");
    List names;
    for (size_t i = 0; i < own.Game().tags.size(); ++i) {
      if (tags[i]) names.emplace_back(own.Game().tags[i].name);
    }
    return names;
  });
}

THRONG_API throng_status throng_actor_get_abilities(throng_client* client, throng_actor actor,
                                                    const throng_value** record) {
  return GiveValue(client, actor, record, AbilitiesOf);
}

THRONG_API const throng_montage* throng_actor_get_montage(throng_client* client, throng_actor actor) {
  const throng_montage* montage = nullptr;
  Guarded([&] {
    if (const std::optional<MontageState> state = ClientOf(client).GetMontage(ActorId::Unpack(actor)))
      montage = client->until_update.Of(ClientOf(client).Game(), *state);
  });
  return montage;
}

THRONG_API throng_status throng_actor_set_ready_to_animate(throng_client* client, throng_actor actor,
                                                           int32_t is_ready) {
  return Guarded([&] {
    Must(ClientOf(client).SetReadyToAnimate(ActorId::Unpack(actor), is_ready != 0), THRONG_ERROR_NOT_FOUND);
  });
}

}  // extern "C"
}  // namespace throng::api
