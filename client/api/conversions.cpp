#include "client/api/conversions.h"

#include <algorithm>
#include <cmath>

#include "client/animation/montage_parts.h"
#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "common/movement/geometry.h"

namespace throng::api {
namespace {

constexpr double kMaxDegrees = 1e9;

template <class T>
std::span<const T> SpanAt(const T* items, size_t count, size_t limit, const char* what) {
  if (count > limit)
    throw Failure(THRONG_ERROR_INVALID, "there are more than " + std::to_string(limit) + " " + what);
  return count == 0 ? std::span<const T>()
                    : std::span(Given(items, (std::string("the pointer to the ") + what).c_str()), count);
}

Vec3 ImportDirection(const throng_vector& way) {
  const double length = std::hypot(way.x, way.y, way.z);
  if (!std::isfinite(length) || length == 0)
    throw Failure(THRONG_ERROR_INVALID, "a direction must be finite, and not zero");
  constexpr double kFar = 1000;  // so that rounding it to a point does not turn it
  return DirectionBetween({},
                          ImportPoint({way.x / length * kFar, way.y / length * kFar, way.z / length * kFar}));
}

}  // namespace

Value Import(const throng_value& value, int depth) {
  switch (value.kind) {
    case THRONG_VALUE_NONE: return ActorId{};
    case THRONG_VALUE_BOOL: return value.integer != 0;
    case THRONG_VALUE_INT: return value.integer;
    case THRONG_VALUE_NUMBER: return value.number;
    case THRONG_VALUE_VECTOR: return Triple{value.vector.x, value.vector.y, value.vector.z};
    case THRONG_VALUE_ACTOR: return ActorId::Unpack(static_cast<uint32_t>(value.integer));
    case THRONG_VALUE_TEXT: {
      if (value.count == 0) return std::string(value.text != nullptr ? value.text : "");
      const std::span<const char> text = SpanAt(value.text, value.count, kMaxStreamedBytes, "bytes of text");
      return std::string(text.begin(), text.end());
    }
    case THRONG_VALUE_LIST:
    case THRONG_VALUE_RECORD: break;
    default:
      throw Failure(THRONG_ERROR_INVALID, "a value cannot have the kind " + std::to_string(value.kind));
  }
  if (depth == kMaxValueDepth) throw Failure(THRONG_ERROR_INVALID, "the value nests too deeply");
  List list;
  Record record;
  for (const throng_value& item : SpanAt(value.items, value.count, kMaxArrayLength, "items")) {
    if (value.kind == THRONG_VALUE_LIST) list.push_back(Import(item, depth + 1));
    if (value.kind == THRONG_VALUE_RECORD)
      record.push_back({Given(item.name, "the name of a field"), Import(item, depth + 1)});
  }
  return value.kind == THRONG_VALUE_LIST ? Value{std::move(list)} : Value{std::move(record)};
}

Value Adapt(Value value, const ValueType& type) {
  if (const auto* id = std::get_if<int64_t>(&value);
      id != nullptr && type.kind == ValueKind::kActor && IsBetween(*id, 0, UINT32_MAX))
    return ActorId::Unpack(static_cast<uint32_t>(*id));
  if (auto* list = std::get_if<List>(&value); list != nullptr && type.kind == ValueKind::kArray) {
    for (Value& element : *list) element = Adapt(std::move(element), type.members.front());
  }
  auto* record = std::get_if<Record>(&value);
  if (record == nullptr) return value;
  if (type.IsTriple()) {
    std::ranges::sort(*record, {}, &NamedValue::name);
    if (std::ranges::equal(*record, std::array{"x", "y", "z"}, std::equal_to{}, &NamedValue::name))
      return List{(*record)[0].value, (*record)[1].value, (*record)[2].value};
  }
  for (auto& [name, field] : *record) {
    const auto member =
        std::ranges::find(type.members, Fold(name), [](const ValueType& other) { return Fold(other.name); });
    if (type.IsMap()) field = Adapt(std::move(field), type.members.front().members[1]);
    if (type.kind == ValueKind::kStruct && member != type.members.end())
      field = Adapt(std::move(field), *member);
  }
  return value;
}

Record ImportRecord(const throng_value* record) {
  if (record == nullptr) return {};
  if (record->kind != THRONG_VALUE_RECORD) throw Failure(THRONG_ERROR_INVALID, "the value must be a record");
  return std::get<Record>(Import(*record));
}

Vec3 ImportPoint(const throng_vector& point) {
  const auto fits = [](double metres) { return std::abs(metres) <= kWorldExtentMetres; };  // false for NaN
  if (!fits(point.x) || !fits(point.y) || !fits(point.z))
    throw Failure(THRONG_ERROR_INVALID, "the point is outside the world");
  return {FromMetres(point.x), FromMetres(point.y), FromMetres(point.z)};
}

Angle ImportAngle(double degrees) {
  if (std::isnan(degrees) || std::abs(degrees) > kMaxDegrees)
    throw Failure(THRONG_ERROR_INVALID, "an angle must be within 1e9 degrees of zero");
  return FromDegrees(degrees);
}

TargetHandle ImportTarget(const throng_target* target) {
  TargetHandle handle;
  if (target == nullptr) return handle;
  for (const throng_actor actor : SpanAt(target->actors, target->actor_count, kMaxTargets, "actors"))
    handle.actors.push_back(ActorId::Unpack(actor));
  for (const throng_vector& point :
       SpanAt(target->locations, target->location_count, kMaxTargets, "locations"))
    handle.locations.push_back(ImportPoint(point));
  for (const throng_vector& way :
       SpanAt(target->directions, target->direction_count, kMaxTargets, "directions"))
    handle.directions.push_back(ImportDirection(way));
  return handle;
}

throng_value ExportedData::Of(const Value& value) {
  const auto around = [this](int32_t kind, std::vector<throng_value> items) {
    const auto count = static_cast<uint32_t>(items.size());
    return throng_value{.kind = kind, .count = count, .items = values_.emplace_back(std::move(items)).data()};
  };
  const Overloaded convert{
      [](bool flag) { return throng_value{.kind = THRONG_VALUE_BOOL, .integer = flag ? 1 : 0}; },
      [](int64_t integer) { return throng_value{.kind = THRONG_VALUE_INT, .integer = integer}; },
      [](double number) { return throng_value{.kind = THRONG_VALUE_NUMBER, .number = number}; },
      [](const Triple& axes) {
        return throng_value{.kind = THRONG_VALUE_VECTOR, .vector = {axes[0], axes[1], axes[2]}};
      },
      [](ActorId actor) {
        return throng_value{.kind = THRONG_VALUE_ACTOR, .integer = actor ? actor.Packed() : 0};
      },
      [&](const std::string& text) {
        return throng_value{
            .kind = THRONG_VALUE_TEXT, .count = static_cast<uint32_t>(text.size()), .text = Text(text)};
      },
      [&](const List& list) {
        std::vector<throng_value> items(list.size());
        std::ranges::transform(list, items.begin(), [&](const Value& element) { return Of(element); });
        return around(THRONG_VALUE_LIST, std::move(items));
      },
      [&](const Record& record) {
        std::vector<throng_value> items;
        for (const auto& [name, field] : record) items.emplace_back(Of(field)).name = Text(name);
        return around(THRONG_VALUE_RECORD, std::move(items));
      }};
  return std::visit(convert, value);
}

throng_target ExportedData::Of(const TargetHandle& target) {
  const auto keep = [this](const std::vector<Vec3>& points) {
    std::vector<throng_vector>& kept = vectors_.emplace_back(points.size());
    std::ranges::transform(points, kept.begin(), [](Vec3 point) { return Export(point); });
    return kept.data();
  };
  std::vector<throng_actor>& actors = actors_.emplace_back(target.actors.size());
  std::ranges::transform(target.actors, actors.begin(), &ActorId::Packed);
  return {actors.data(),
          keep(target.locations),
          keep(target.directions),
          static_cast<uint32_t>(actors.size()),
          static_cast<uint32_t>(target.locations.size()),
          static_cast<uint32_t>(target.directions.size())};
}

const throng_montage* ExportedData::Of(const GameDefinition& game, const MontageState& state) {
  const MontageDefinition& montage = game.montages[IndexOf(state.montage)];
  const auto name_of = [&](SectionIndex section) {
    return section != kNoSection ? Text(SectionOf(game, state, section).name) : nullptr;
  };
  return &montages_.emplace_back(throng_montage{
      montage.name.c_str(), Text(NameOf(state.phase)), name_of(state.section),
      name_of(state.next_section.value_or(kNoSection)), state.position, state.rate, state.play});
}

void ExportedData::Clear() {
  texts_.clear();
  values_.clear();
  actors_.clear();
  vectors_.clear();
  montages_.clear();
}

}  // namespace throng::api
