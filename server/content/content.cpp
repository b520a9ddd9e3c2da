#include "server/content/content.h"

#include <algorithm>
#include <cmath>

#include "common/base/text.h"
#include "common/values/scalar.h"

namespace throng {
namespace {

using Writes = std::vector<std::pair<PropertyId, Edit>>;

Result<> AddWrites(const ActorType& type, const std::string& prefix, const Record& values, Writes& writes) {
  for (const auto& [key, value] : values) {
    const std::string name = prefix + key;
    if (const std::optional<PropertyId> property = type.FindProperty(name)) {
      Result<Edit> edit = MakeEdit(type.Property(*property), value);
      if (!edit) return edit.GetError();
      writes.emplace_back(*property, std::move(*edit));
    } else if (std::ranges::count(type.components, name, &Component::name) == 0) {
      return Error{type.name + " has no property " + Quote(name)};
    } else if (const auto* inner = std::get_if<Record>(&value)) {
      if (Result<> added = AddWrites(type, name + ".", *inner, writes); !added) return added;
    } else if (value != Value{List{}}) {
      return Error{name + " is a component, and takes a table of its properties"};
    }
  }
  return {};
}

}  // namespace

std::span<const ActorType> VariantsOf(const GameDefinition& game, TypeId first) {
  const auto rest = std::span(game.types).subspan(IndexOf(first));
  return {rest.begin(),
          std::ranges::find_if(rest, [&](const ActorType& type) { return type.name != rest.front().name; })};
}

Result<TypeId> FindVariant(const GameDefinition& game, TypeId first, const Record& choices) {
  const std::span<const ActorType> variants = VariantsOf(game, first);
  std::vector<Component> wanted = variants.front().components;
  for (const auto& [name, choice] : choices) {
    const auto component = std::ranges::find(wanted, name, &Component::name);
    if (component == wanted.end()) return Error{variants.front().name + " has no component " + Quote(name)};
    const auto* type = std::get_if<std::string>(&choice);
    component->type = type != nullptr ? *type : "";
    if (std::ranges::count(variants, wanted, &ActorType::components) == 0)
      return Error{variants.front().name + " does not list " + Quote(component->type) + " for " + name};
  }
  return static_cast<TypeId>(
      IndexOf(first) + (std::ranges::find(variants, wanted, &ActorType::components) - variants.begin()));
}

Result<Writes> ResolveValues(const ActorType& type, const Record& values) {
  Writes writes;
  if (const Result<> added = AddWrites(type, "", values, writes); !added) return added.GetError();
  return writes;
}

Result<Vec3> ToPosition(const Value& value) {
  const ValueType point{.kind = ValueKind::kVector,
                        .min = -kWorldExtentMetres,
                        .max = kWorldExtentMetres,
                        .resolution = ToMetres(1)};
  const Result<ScalarWords> words = QuantiseScalar(point, value);
  if (!words) return words.GetError();
  const auto units = [&](size_t axis) { return static_cast<int32_t>((*words)[axis]) - kWorldExtent; };
  return Vec3{units(0), units(1), units(2)};
}

}  // namespace throng
