#include "client/bindings/godot/native/methods.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>
#include <utility>

namespace throng::godot {
namespace {

// A transform, and then a figure's seed, its level, its type's index, and 1 if this client owns it.
constexpr size_t kFloatsOfInstance = 16;
constexpr size_t kInstancesOfBlock = 1024;

template <class T>
Variant ResultOf(T result) {
  if constexpr (std::is_integral_v<T>)
    return static_cast<int64_t>(result);
  else if constexpr (std::is_convertible_v<T, const char*> || std::is_same_v<T, double>)
    return result;
  else
    return result != nullptr ? ToGodot(*result) : Variant();
}

// A parameter of a C function, from the call's next argument.
template <class T>
struct Parameter {
  T value;

  Parameter(MethodCall& call) : value(Take(call)) {}
  T Pass() { return value; }
  void Report(Variant& /*result*/) const {}

  static T Take(MethodCall& call) {
    if constexpr (std::is_convertible_v<throng_client*, T>)
      return call.handle.client;
    else if constexpr (std::is_integral_v<T>)
      return static_cast<T>(call.Next().AsInteger());
    else if constexpr (std::is_same_v<T, double>)
      return call.Next().AsNumber();
    else if constexpr (std::is_same_v<T, const char*>)
      return call.kept.Text(call.Next());
    else if constexpr (std::is_same_v<T, const throng_vector*>)
      return call.kept.Vector(call.Next());
    else if constexpr (std::is_same_v<T, const throng_pose*>)
      return call.kept.Pose(call.Next());
    else if constexpr (std::is_same_v<T, const throng_target*>)
      return call.kept.Target(call.Next());
    else
      return call.kept.Value(call.Next());
  }
};

// Or the place for its result.
template <class T>
  requires(!std::is_const_v<T> && !std::is_same_v<T, throng_client>)
struct Parameter<T*> {
  T value{};

  Parameter(MethodCall& /*call*/) {}
  T* Pass() { return &value; }
  void Report(Variant& result) const { result = ResultOf(value); }
};

// Returns what the function does, and what it has put in its place for a result.
template <class Result, class... Types>
std::pair<Result, Variant> Invoke(Result (*function)(Types...), [[maybe_unused]] MethodCall& call) {
  std::tuple<Parameter<Types>...> parameters{Parameter<Types>(call)...};
  return std::apply(
      [&](auto&... each) {
        std::pair outcome(function(each.Pass()...), Variant());
        (each.Report(outcome.second), ...);
        return outcome;
      },
      parameters);
}

template <auto kFunction>
Variant Plain(MethodCall& call) {
  return ResultOf(Invoke(kFunction, call).first);
}

// For one that returns a status. It gives nil if that is a failure.
template <auto kFunction>
Variant Checked(MethodCall& call) {
  const auto [status, result] = Invoke(kFunction, call);
  return call.handle.Note(status) ? result : Variant();
}

Variant Connect(MethodCall& call) {
  const std::array texts{call.kept.Text(call.Next()), call.kept.Text(call.Next()),
                         call.kept.Text(call.Next())};
  call.handle.event = nullptr;
  return call.handle.Note(call.handle.client.Connect(texts[0], texts[1], texts[2],
                                                     static_cast<uint32_t>(call.Next().AsInteger())));
}

Variant Update(MethodCall& call) {
  call.handle.event = nullptr;
  return call.handle.Note(throng_client_update(call.handle.client));
}

// Gives the event's kind, or 0.
Variant Poll(MethodCall& call) {
  call.handle.event = throng_client_poll(call.handle.client);
  return int64_t{call.handle.event != nullptr ? call.handle.event->kind : 0};
}

Variant EventField(MethodCall& call) {
  return call.handle.event != nullptr ? FieldOf(*call.handle.event, call.Next().AsText()) : Variant();
}

Variant GetView(MethodCall& call) {
  throng_actor_view view{};
  const auto actor = static_cast<throng_actor>(call.Next().AsInteger());
  return call.handle.Note(throng_actor_get_view(call.handle.client, actor, &view, sizeof view))
             ? ToGodot(view)
             : Variant();
}

Variant CallRpc(MethodCall& call) {
  const auto actor = static_cast<throng_actor>(call.Next().AsInteger());
  const char* rpc = call.kept.Text(call.Next());
  const throng_value* list = call.kept.Value(call.Next());
  return call.handle.Note(throng_actor_call(call.handle.client, actor, rpc, list->items,
                                            list->items != nullptr ? list->count : 0));
}

std::vector<uint8_t> BytesOf(Variant packed) {
  if (packed.Type() != GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY)
    throw std::invalid_argument("an argument must be a PackedByteArray");
  const std::span bytes = packed.Resize<uint8_t>(packed.Size());
  return {bytes.begin(), bytes.end()};
}

Variant OfferGeometry(MethodCall& call) {
  const std::vector<uint8_t> bytes = BytesOf(call.Next());
  return bytes.empty() ||
         call.handle.Note(throng_client_offer_geometry(call.handle.client, bytes.data(), bytes.size()));
}

template <auto kRead, Vector3 (*kConvert)(const throng_vector&)>
Variant ReadTriangles(MethodCall& call) {
  const char* name = call.kept.Text(call.Next());
  std::vector<throng_vector> corners(kRead(call.handle.client, name, nullptr, 0));
  kRead(call.handle.client, name, corners.data(), corners.size());
  Variant packed = Variant::Empty(GDEXTENSION_VARIANT_TYPE_PACKED_VECTOR3_ARRAY);
  std::ranges::transform(corners, packed.Resize<Vector3>(corners.size()).begin(), kConvert);
  return packed;
}

// The call gives the farthest level and the nearest, and a byte for each type that says whether it is wanted.
std::span<const throng_actor_view> ReadChosen(MethodCall& call) {
  const auto least = static_cast<int32_t>(call.Next().AsInteger());
  const int64_t most = call.Next().AsInteger();
  const std::vector<uint8_t> types = BytesOf(call.Next());
  std::vector<throng_actor_view>& views = call.handle.views;
  views.resize(throng_client_read_actors(call.handle.client, least, nullptr, 0, 0));
  throng_client_read_actors(call.handle.client, least, views.data(), views.size(), sizeof(throng_actor_view));
  std::erase_if(views, [&](const throng_actor_view& view) {
    return view.level > most || view.type_index >= types.size() || types[view.type_index] == 0;
  });
  return views;
}

Variant ListViews(std::span<const throng_actor_view> views) {
  Variant array = Variant::Empty(GDEXTENSION_VARIANT_TYPE_ARRAY);
  for (const throng_actor_view& view : views) array.Append(ToGodot(view));
  return array;
}

Variant ReadProjectiles(MethodCall& call) {
  std::vector<throng_actor_view> views(throng_client_read_projectiles(call.handle.client, nullptr, 0, 0));
  throng_client_read_projectiles(call.handle.client, views.data(), views.size(), sizeof(throng_actor_view));
  return ListViews(views);
}

// A MultiMesh's buffer has the size of all its instances, and is slow to resize. So it only grows, by blocks.
Variant ReadCrowd(MethodCall& call) {
  const std::span<const throng_actor_view> views = ReadChosen(call);
  const size_t capacity = std::max(static_cast<size_t>(call.Next().AsInteger()),
                                   (views.size() / kInstancesOfBlock + 1) * kInstancesOfBlock);
  Variant buffer = Variant::Empty(GDEXTENSION_VARIANT_TYPE_PACKED_FLOAT32_ARRAY);
  auto next = buffer.Resize<float>(capacity * kFloatsOfInstance).begin();
  for (const throng_actor_view& view : views) {
    const auto [rows, origin] = ToGodot(view.pose);
    const float seed = static_cast<float>(view.id * 0x9e3779b1U >> 22) / 1024;
    next = std::ranges::copy(
               std::array<float, kFloatsOfInstance>{
                   rows[0].x, rows[0].y, rows[0].z, origin.x, rows[1].x, rows[1].y, rows[1].z, origin.y,
                   rows[2].x, rows[2].y, rows[2].z, origin.z, seed, static_cast<float>(view.level),
                   static_cast<float>(view.type_index), static_cast<float>(view.is_owned)},
               next)
               .out;
  }
  return buffer;
}

constexpr auto kMethods = std::to_array<Method>({
    {"status", [](MethodCall& call) { return Variant(int64_t{call.handle.status}); }},
    {"error_message", [](MethodCall& call) { return Variant(call.handle.message.c_str()); }},
    {"client_connect", Connect},
    {"client_update", Update},
    {"client_poll", Poll},
    {"event_field", EventField},
    {"client_read_actors", [](MethodCall& call) { return ListViews(ReadChosen(call)); }},
    {"client_read_projectiles", ReadProjectiles},
    {"read_crowd", ReadCrowd},
    {"crowd_size", [](MethodCall& call) { return Variant(static_cast<int64_t>(call.handle.views.size())); }},
    {"actor_get_view", GetView},
    {"actor_call", CallRpc},
    {"client_offer_geometry", OfferGeometry},
    {"map_read_triangles", ReadTriangles<throng_map_read_triangles, ToGodot>},
    {"collider_read_triangles", ReadTriangles<throng_collider_read_triangles, LocalToGodot>},
    {"library_version", Plain<throng_library_version>},
    {"client_enter_world", Checked<throng_client_enter_world>},
    {"client_leave", Checked<throng_client_leave>},
    {"client_state", Plain<throng_client_state>},
    {"client_is_reconnecting", Plain<throng_client_is_reconnecting>},
    {"client_pawn", Plain<throng_client_pawn>},
    {"client_get_join_progress", Checked<throng_client_get_join_progress>},
    {"client_time", Plain<throng_client_time>},
    {"client_describe_game", Checked<throng_client_describe_game>},
    {"client_get_stats", Checked<throng_client_get_stats>},
    {"actor_get_parent", Plain<throng_actor_get_parent>},
    {"actor_get_property", Checked<throng_actor_get_property>},
    {"actor_get_properties", Checked<throng_actor_get_properties>},
    {"actor_get_attribute", Checked<throng_actor_get_attribute>},
    {"actor_get_tags", Checked<throng_actor_get_tags>},
    {"actor_get_abilities", Checked<throng_actor_get_abilities>},
    {"actor_get_montage", Plain<throng_actor_get_montage>},
    {"actor_set_ready_to_animate", Checked<throng_actor_set_ready_to_animate>},
    {"actor_set_property", Checked<throng_actor_set_property>},
    {"actor_set_element", Checked<throng_actor_set_element>},
    {"client_get_geometry", Checked<throng_client_get_geometry>},
    {"client_raycast", Checked<throng_client_raycast>},
    {"pawn_set_input", Checked<throng_pawn_set_input>},
    {"pawn_set_pitch", Checked<throng_pawn_set_pitch>},
    {"pawn_set_pose", Checked<throng_pawn_set_pose>},
    {"pawn_equip", Checked<throng_pawn_equip>},
    {"pawn_jump_to_section", Checked<throng_pawn_jump_to_section>},
    {"pawn_set_next_section", Checked<throng_pawn_set_next_section>},
    {"ability_execute", Checked<throng_ability_execute>},
    {"ability_request", Checked<throng_ability_request>},
    {"ability_activate", Checked<throng_ability_activate>},
    {"ability_deactivate", Checked<throng_ability_deactivate>},
    {"ability_release", Checked<throng_ability_release>},
    {"ability_cancel", Checked<throng_ability_cancel>},
    {"ability_get_cooldown", Checked<throng_ability_get_cooldown>},
    {"execution_play_montage", Checked<throng_execution_play_montage>},
    {"view_set_caps", Checked<throng_view_set_caps>},
    {"view_set_priority", Checked<throng_view_set_priority>},
    {"view_push_origin", Checked<throng_view_push_origin>},
    {"view_remove_origin", Checked<throng_view_remove_origin>},
});

}  // namespace

const Variant& MethodCall::Next() {
  if (given.empty()) throw std::invalid_argument("an argument is missing");
  return *std::exchange(given, given.subspan(1)).front();
}

std::span<const Method> Methods() { return kMethods; }

}  // namespace throng::godot
