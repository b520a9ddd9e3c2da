#include "client/bindings/godot/native/conversions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace throng::godot {
namespace {

constexpr double kRadiansPerDegree = std::numbers::pi / 180;
// The library takes no deeper value, and an array may hold itself.
constexpr int kMaxDepth = 16;

throng_vector FromGodot(Vector3 vector) { return {vector.x, -vector.z, vector.y}; }

Variant DictionaryOf(std::initializer_list<std::pair<const char*, Variant>> fields) {
  Variant dictionary = Variant::Empty(GDEXTENSION_VARIANT_TYPE_DICTIONARY);
  for (const auto& [name, value] : fields) dictionary.Set(name, value);
  return dictionary;
}

Variant ArrayOf(const auto* first, size_t count, const auto& convert) {
  Variant array = Variant::Empty(GDEXTENSION_VARIANT_TYPE_ARRAY);
  for (const auto& item : std::span(first, count)) array.Append(convert(item));
  return array;
}

Variant TargetOf(const throng_target& target) {
  const auto vector = [](const throng_vector& item) { return ToGodot(item); };
  return DictionaryOf(
      {{"actors", ArrayOf(target.actors, target.actor_count, [](int64_t actor) { return actor; })},
       {"locations", ArrayOf(target.locations, target.location_count, vector)},
       {"directions", ArrayOf(target.directions, target.direction_count, vector)}});
}

void ForEachIn(const Variant& array, const auto& visit) {
  const auto count = static_cast<int64_t>(array.IsNil() ? 0 : array.Size());
  for (int64_t i = 0; i < count; ++i) visit(array.At(i));
}

}  // namespace

Vector3 ToGodot(const throng_vector& vector) {
  return {static_cast<float>(vector.x), static_cast<float>(vector.z), static_cast<float>(0 - vector.y)};
}

Vector3 LocalToGodot(const throng_vector& corner) {
  return ToGodot(throng_vector{-corner.y, corner.x, corner.z});
}

Transform3D ToGodot(const throng_pose& pose) {
  const auto turn = static_cast<float>((pose.yaw - 90) * kRadiansPerDegree);
  const float cosine = std::cos(turn);
  const float sine = std::sin(turn);
  return {{{{cosine, 0, sine}, {0, 1, 0}, {-sine, 0, cosine}}}, ToGodot(pose.position)};
}

Variant ToGodot(const throng_value& value) {
  switch (value.kind) {
    case THRONG_VALUE_BOOL: return value.integer != 0;
    case THRONG_VALUE_INT:
    case THRONG_VALUE_ACTOR: return value.integer;
    case THRONG_VALUE_NUMBER: return value.number;
    case THRONG_VALUE_TEXT: return std::string_view(value.text, value.count);
    case THRONG_VALUE_VECTOR: return ToGodot(value.vector);
    case THRONG_VALUE_LIST:
      return ArrayOf(value.items, value.count, [](const throng_value& item) { return ToGodot(item); });
    case THRONG_VALUE_RECORD: break;
    default: return {};
  }
  Variant record = DictionaryOf({});
  for (const throng_value& field : std::span(value.items, value.count))
    record.Set(field.name, ToGodot(field));
  return record;
}

Variant ToGodot(const throng_actor_view& view) {
  return DictionaryOf({{"id", int64_t{view.id}},
                       {"type_index", int64_t{view.type_index}},
                       {"level", int64_t{view.level}},
                       {"is_owned", view.is_owned != 0},
                       {"type", view.type},
                       {"pose", ToGodot(view.pose)},
                       {"pitch", std::remainder(view.pose.pitch, 360) * kRadiansPerDegree}});
}

Variant ToGodot(const throng_montage& montage) {
  return DictionaryOf({{"name", montage.name},
                       {"phase", montage.phase},
                       {"section", montage.section},
                       {"next_section", montage.next_section},
                       {"position", montage.position},
                       {"rate", montage.rate},
                       {"play", int64_t{montage.play}}});
}

Variant ToGodot(const throng_join_progress& progress) {
  return DictionaryOf({{"definition_bytes", static_cast<int64_t>(progress.definition_bytes)},
                       {"definition", progress.definition},
                       {"world", progress.world}});
}

Variant ToGodot(const throng_geometry& geometry) {
  Variant bytes = Variant::Empty(GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY);
  std::copy_n(static_cast<const uint8_t*>(geometry.bytes), geometry.size,
              bytes.Resize<uint8_t>(geometry.size).begin());
  return DictionaryOf({{"hash", geometry.hash}, {"bytes", bytes}});
}

Variant ToGodot(const throng_hit& hit) {
  return DictionaryOf({{"position", ToGodot(hit.position)},
                       {"normal", ToGodot(hit.normal)},
                       {"distance", hit.distance},
                       {"actor", int64_t{hit.actor}}});
}

Variant FieldOf(const throng_event& event, std::string_view name) {
  if (name == "actor") return int64_t{event.actor};
  if (name == "name") return event.name;
  if (name == "detail") return event.detail;
  if (name == "old_value") return ToGodot(event.old_value);
  if (name == "value") return ToGodot(event.value);
  if (name == "pose") return ToGodot(event.pose);
  if (name == "target") return TargetOf(event.target);
  if (name == "montage") return event.montage != nullptr ? ToGodot(*event.montage) : DictionaryOf({});
  if (name == "seconds") return event.seconds;
  if (name == "index") return int64_t{event.index};
  if (name == "execution") return int64_t{event.execution};
  if (name == "source") return int64_t{event.source};
  if (name == "is_predicted") return event.is_predicted != 0;
  if (name == "key") return ToGodot(event.key);
  throw std::invalid_argument("an event has no " + std::string(name));
}

const char* Arguments::Text(const Variant& text) {
  return text.IsNil() ? nullptr : texts_.emplace_back(text.AsText()).c_str();
}

const throng_vector* Arguments::Vector(const Variant& vector) {
  return vector.IsNil() ? nullptr : vectors_.emplace_back(1, FromGodot(vector.AsVector())).data();
}

const throng_pose* Arguments::Pose(const Variant& transform) {
  const auto [rows, origin] = transform.AsTransform();
  const throng_vector ahead = FromGodot({-rows[0].z, -rows[1].z, -rows[2].z});
  pose_ = {FromGodot(origin), std::atan2(ahead.y, ahead.x) / kRadiansPerDegree,
           std::atan2(ahead.z, std::hypot(ahead.x, ahead.y)) / kRadiansPerDegree};
  return &pose_;
}

const throng_value* Arguments::Value(const Variant& value, int depth) {
  if (depth > kMaxDepth) throw std::invalid_argument("the value nests too deeply");
  throng_value& made = values_.emplace_back(1).front();
  std::vector<throng_value>& items = values_.emplace_back();
  switch (value.Type()) {
    case GDEXTENSION_VARIANT_TYPE_NIL: break;
    case GDEXTENSION_VARIANT_TYPE_BOOL:
      made = {.kind = THRONG_VALUE_BOOL, .integer = value.AsInteger()};
      break;
    case GDEXTENSION_VARIANT_TYPE_INT: made = {.kind = THRONG_VALUE_INT, .integer = value.AsInteger()}; break;
    case GDEXTENSION_VARIANT_TYPE_FLOAT:
      made = {.kind = THRONG_VALUE_NUMBER, .number = value.AsNumber()};
      break;
    case GDEXTENSION_VARIANT_TYPE_VECTOR3:
      made = {.kind = THRONG_VALUE_VECTOR, .vector = FromGodot(value.AsVector())};
      break;
    case GDEXTENSION_VARIANT_TYPE_STRING:
    case GDEXTENSION_VARIANT_TYPE_STRING_NAME: made = {.kind = THRONG_VALUE_TEXT, .text = Text(value)}; break;
    case GDEXTENSION_VARIANT_TYPE_DICTIONARY:
      ForEachIn(value.Keys(), [&](const Variant& key) {
        items.emplace_back(*Value(value.At(key), depth + 1)).name = Text(key);
      });
      made = {
          .kind = THRONG_VALUE_RECORD, .count = static_cast<uint32_t>(items.size()), .items = items.data()};
      break;
    default:
      ForEachIn(value, [&](const Variant& item) { items.push_back(*Value(item, depth + 1)); });
      made = {.kind = THRONG_VALUE_LIST, .count = static_cast<uint32_t>(items.size()), .items = items.data()};
  }
  return &made;
}

const throng_target* Arguments::Target(const Variant& dictionary) {
  std::vector<throng_vector>& locations = vectors_.emplace_back();
  std::vector<throng_vector>& directions = vectors_.emplace_back();
  ForEachIn(dictionary.Keys(), [&](const Variant& key) {
    const std::string name = key.AsText();
    ForEachIn(dictionary.At(key), [&](const Variant& item) {
      if (name == "actors") return actors_.push_back(static_cast<throng_actor>(item.AsInteger()));
      if (name != "locations" && name != "directions")
        throw std::invalid_argument("a target has actors, locations and directions, but no " + name);
      (name == "locations" ? locations : directions).push_back(FromGodot(item.AsVector()));
    });
  });
  target_ = {actors_.data(),
             locations.data(),
             directions.data(),
             static_cast<uint32_t>(actors_.size()),
             static_cast<uint32_t>(locations.size()),
             static_cast<uint32_t>(directions.size())};
  return &target_;
}

}  // namespace throng::godot
