// The C API's inputs, writes, calls and relevancy requests.
#include <cmath>

#include "client/api/handle.h"

namespace throng::api {
namespace {

// The pawn can be written before it has arrived.
const ActorType& TypeOfActor(const Client& client, throng_actor actor) {
  const ActorType* type = client.TypeOf(ActorId::Unpack(actor));
  return type != nullptr ? *type : client.Game().Type(ActorOf(client, actor).type);
}

uint16_t UpTo(int32_t number, int32_t max, const std::string& what) {
  if (!IsBetween(number, 0, max))
    throw Failure(THRONG_ERROR_INVALID, what + " must be -1, or from 0 to " + std::to_string(max));
  return static_cast<uint16_t>(number);
}

template <class Change>
throng_status RequestOrigin(throng_client* client, throng_actor actor, const throng_vector* point) {
  return Guarded([&] {
    Must(PlayingClientOf(client).ChangeRelevancy(
        Change{point != nullptr ? Origin{ImportPoint(*point)} : Origin{ActorId::Unpack(actor)}}));
  });
}

}  // namespace

extern "C" {

THRONG_API throng_status throng_actor_set_property(throng_client* client, throng_actor actor,
                                                   const char* property, const throng_value* value) {
  return Guarded([&] {
    Client& own = PlayingClientOf(client);
    const auto id = Named<PropertyId>(TypeOfActor(own, actor).properties, property, "property");
    Must(own.Write(
        ActorId::Unpack(actor), id,
        Adapt(Import(*Given(value, "the value")), TypeOfActor(own, actor).properties[IndexOf(id)])));
  });
}

THRONG_API throng_status throng_actor_set_element(throng_client* client, throng_actor actor,
                                                  const char* property, size_t index,
                                                  const throng_value* element) {
  return Guarded([&] {
    Client& own = PlayingClientOf(client);
    const auto id = Named<PropertyId>(TypeOfActor(own, actor).properties, property, "property");
    const ValueType& type = TypeOfActor(own, actor).properties[IndexOf(id)];
    Must(own.WriteElement(
        ActorId::Unpack(actor), id, index,
        Adapt(Import(*Given(element, "the element")), type.IsArray() ? type.members.front() : type)));
  });
}

THRONG_API throng_status throng_actor_call(throng_client* client, throng_actor actor, const char* rpc,
                                           const throng_value* arguments, size_t count) {
  return Guarded([&] {
    Client& own = PlayingClientOf(client);
    const auto id = Named<RpcId>(TypeOfActor(own, actor).rpcs, rpc, "RPC");
    const throng_value list{.kind = THRONG_VALUE_LIST,
                            .count = static_cast<uint32_t>(std::min<size_t>(count, UINT32_MAX)),
                            .items = arguments};
    List values = std::get<List>(Import(list));
    const std::vector<ValueType>& types = TypeOfActor(own, actor).rpcs[IndexOf(id)].arguments;
    for (size_t i = 0; i < std::min(values.size(), types.size()); ++i)
      values[i] = Adapt(std::move(values[i]), types[i]);
    Must(own.Call(ActorId::Unpack(actor), id, values));
  });
}

THRONG_API throng_status throng_pawn_set_input(throng_client* client, double x, double y, double yaw,
                                               int32_t jump) {
  return Guarded([&] {
    const double length = std::hypot(x, y);
    if (!std::isfinite(length)) throw Failure(THRONG_ERROR_INVALID, "the direction must be finite");
    const auto tilt = [&](double axis) {
      return static_cast<int16_t>(RoundToInteger(axis / std::max(length, 1.0) * MoveInput::kFullTilt));
    };
    Client& own = WithPawn(ClientOf(client));
    own.SetInput({tilt(x), tilt(y), ImportAngle(yaw), jump != 0, own.GetInput().pitch});
  });
}

THRONG_API throng_status throng_pawn_set_pitch(throng_client* client, double pitch) {
  return Guarded([&] {
    Client& own = WithPawn(ClientOf(client));
    MoveInput input = own.GetInput();
    input.pitch = ImportAngle(pitch);
    own.SetInput(input);
  });
}

THRONG_API throng_status throng_pawn_set_pose(throng_client* client, const throng_pose* pose) {
  return Guarded([&] {
    const auto& [position, yaw, pitch] = *Given(pose, "the pose");
    Must(PlayingClientOf(client).SetPose({ImportPoint(position), ImportAngle(yaw), ImportAngle(pitch)}),
         THRONG_ERROR_STATE);
  });
}

THRONG_API throng_status throng_view_set_caps(throng_client* client, const char* group, int32_t foreground,
                                              int32_t midground) {
  return Guarded([&] {
    Client& own = PlayingClientOf(client);
    relevancy::SetCaps change{group != nullptr ? Named<GroupId>(own.Game().groups, group, "group")
                                               : kProximityBased};
    if ((foreground == -1) != (midground == -1))
      throw Failure(THRONG_ERROR_INVALID, "either both caps are -1, or neither");
    if (foreground != -1)
      change.caps = {UpTo(foreground, kMaxForegroundCap, "the foreground cap"),
                     UpTo(midground, kMaxMidgroundCap, "the midground cap")};
    Must(own.ChangeRelevancy(change));
  });
}

THRONG_API throng_status throng_view_set_priority(throng_client* client, throng_actor actor,
                                                  int32_t priority) {
  return Guarded([&] {
    relevancy::SetPriority change{ActorId::Unpack(actor)};
    if (priority != -1) change.priority = UpTo(priority, UINT16_MAX, "the priority");
    Must(PlayingClientOf(client).ChangeRelevancy(change));
  });
}

THRONG_API throng_status throng_view_push_origin(throng_client* client, throng_actor actor,
                                                 const throng_vector* point) {
  return RequestOrigin<relevancy::PushOrigin>(client, actor, point);
}

THRONG_API throng_status throng_view_remove_origin(throng_client* client, throng_actor actor,
                                                   const throng_vector* point) {
  return RequestOrigin<relevancy::RemoveOrigin>(client, actor, point);
}

}  // extern "C"
}  // namespace throng::api
