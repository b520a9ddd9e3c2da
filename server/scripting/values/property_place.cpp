#include "server/scripting/values/property_place.h"

#include <algorithm>

namespace throng {
namespace {

const PropertyDefinition& DefinitionAt(const World& world, const PropertyPlace& place) {
  return world.TypeOf(place.actor).Property(place.property);
}

Error NoLongerThere() { return {"this element is no longer in its array"}; }

}  // namespace

PropertyPlace PropertyPlace::Child(size_t index) const {
  PropertyPlace child = *this;
  child.path[Depth()] = static_cast<uint16_t>(index + 1);
  return child;
}

bool PropertyPlace::Contains(const PropertyPlace& other) const {
  return actor == other.actor && property == other.property &&
         std::equal(path.begin(), path.begin() + Depth(), other.path.begin());
}

PropertyPlace PropertyPlace::Moved(const PropertyPlace& from, const PropertyPlace& to) const {
  PropertyPlace moved = to;
  for (size_t depth = from.Depth(); depth < Depth(); ++depth) moved = moved.Child(IndexAt(depth));
  return moved;
}

Value* ChildOf(Value* parent, size_t index) {
  if (auto* list = std::get_if<List>(parent)) return index < list->size() ? &(*list)[index] : nullptr;
  auto* record = std::get_if<Record>(parent);
  return record != nullptr && index < record->size() ? &(*record)[index].value : nullptr;
}

Value* Descend(Value* value, size_t depth, const PropertyPlace& place) {
  for (; depth < place.Depth(); ++depth) value = ChildOf(value, place.IndexAt(depth));
  return value;
}

const ValueType& TypeAt(const World& world, const PropertyPlace& place) {
  const ValueType* type = &DefinitionAt(world, place);
  for (size_t depth = 0; depth < place.Depth(); ++depth) type = &MemberOf(*type, place.IndexAt(depth));
  return *type;
}

std::optional<PropertyPlace> StoredElementOf(const World& world, const PropertyPlace& place) {
  const PropertyPlace whole{place.actor, place.property};
  if (!DefinitionAt(world, place).IsArray()) return whole;
  return place.Depth() > 0 ? std::optional(whole.Child(place.IndexAt(0))) : std::nullopt;
}

std::optional<Packed> ReadStoredElement(const World& world, const PropertyPlace& element) {
  const size_t index = element.Depth() > 0 ? element.IndexAt(0) : 0;
  if (index >= world.LengthOf(element.actor, element.property)) return std::nullopt;
  return world.ReadElement(element.actor, element.property, index);
}

std::optional<Value> ReadAt(const World& world, const PropertyPlace& place) {
  const std::optional<PropertyPlace> element = StoredElementOf(world, place);
  if (!element) {
    List list(world.LengthOf(place.actor, place.property));
    for (size_t i = 0; i < list.size(); ++i)
      list[i] =
          Load(ElementOf(DefinitionAt(world, place)), world.ReadElement(place.actor, place.property, i));
    return list;
  }
  const std::optional<Packed> packed = ReadStoredElement(world, *element);
  if (!packed) return std::nullopt;
  Value whole = Load(TypeAt(world, *element), *packed);
  Value* part = Descend(&whole, element->Depth(), place);
  return part != nullptr ? std::optional(std::move(*part)) : std::nullopt;
}

Result<Edit> EditAt(const World& world, const PropertyPlace& place, const std::optional<Value>& value) {
  const PropertyDefinition& property = DefinitionAt(world, place);
  const std::optional<PropertyPlace> element = StoredElementOf(world, place);
  if (!element || *element == place) {
    if (!value) return Edit{.keep = static_cast<uint16_t>(place.IndexAt(0))};
    return place.Depth() == 0 ? MakeEdit(property, *value) : MakeEdit(property, place.IndexAt(0), *value);
  }

  std::optional<Value> whole = ReadAt(world, *element);
  PropertyPlace above = place;
  above.path[place.Depth() - 1] = 0;
  Value* parent = whole ? Descend(&*whole, element->Depth(), above) : nullptr;
  if (parent == nullptr) return NoLongerThere();
  const size_t index = place.IndexAt(above.Depth());
  if (auto* list = std::get_if<List>(parent)) list->resize(value ? std::max(list->size(), index + 1) : index);
  if (value) *ChildOf(parent, index) = *value;
  return EditAt(world, *element, whole);
}

Result<Edit> ReorderAt(const World& world, const PropertyPlace& array, size_t first,
                       std::span<const size_t> order) {
  if (!StoredElementOf(world, array)) {
    Edit edit;
    for (const size_t from : order)
      edit.elements.emplace_hint(edit.elements.end(), first++,
                                 world.ReadElement(array.actor, array.property, from));
    return edit;
  }
  std::optional<Value> value = ReadAt(world, array);
  if (!value) return NoLongerThere();
  List& list = std::get<List>(*value);
  List moved;
  for (const size_t from : order) moved.push_back(std::move(list[from]));
  std::ranges::move(moved, list.begin() + static_cast<ptrdiff_t>(first));
  return EditAt(world, array, value);
}

}  // namespace throng
