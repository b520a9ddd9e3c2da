#include <rapidcheck.h>

#include "common/base/random.h"
#include "common/values/edit.h"
#include "server/frame/array_elements.h"
#include "tests/support/games.h"

namespace throng {
namespace {

const ValueType& Inventory() {
  static const ValueType type = LoadGameOf(SmallGame(R"(
    [Types.Player.Properties.Bag]
    Type = "array"
    MaxLength = 200
    Default = [{ Label = "first" }]
    [Types.Player.Properties.Bag.Of]
    Type = "struct"
    Fields.Label = { Type = "string", MaxBytes = 5 }
    Fields.Weight = { Type = "float", Min = 0.1, Max = 0.7, Default = 0.5 }
    Fields.Spot = { Type = "vector", Min = -1, Max = 1, Step = 0.3 }
    Fields.Marks = { Type = "array", MaxLength = 3, Of = { Type = "int", Min = -300, Max = 300 } }
  )"))
                                    ->definition.types[0]
                                    .properties[0];
  return type;
}

Value RandomItem(Random& random) {
  return Record{{"Label", std::string(random.Below(6), 'a')},
                {"Weight", random.Chance(0.5) ? 0.1 : random.Between(0.1, 0.7)},
                {"Spot", Triple{random.Between(-1, 1), 1, -1}},
                {"Marks", List(random.Below(4), int64_t{random.Below(601)} - 300)}};
}

Edit RandomEdit(Random& random) {
  if (random.Chance(0.7)) return *MakeEdit(Inventory(), random.Below(200), RandomItem(random));
  List items(random.Below(201));
  for (Value& item : items) item = RandomItem(random);
  return *MakeEdit(Inventory(), items);
}

}  // namespace

TEST_CASE("A stored value loads as one that stores as the same bytes") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const Packed packed = *Store(Inventory(), List{RandomItem(random), RandomItem(random)});
    RC_ASSERT(IsValid(Inventory(), packed));
    RC_ASSERT(packed.size() <= MaxPackedBytes(Inventory()));
    RC_ASSERT(*Store(Inventory(), Load(Inventory(), packed)) == packed);
  }));
}

TEST_CASE("Edits give the same array one by one and merged and as what changed since any frame") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    Elements stepwise(Inventory());
    std::vector<Elements> history;
    Edit merged;
    for (int64_t frame = 0; frame < 8; ++frame) {
      history.push_back(stepwise);
      for (uint32_t edits = random.Below(3); edits > 0; --edits) {
        const Edit edit = UnpackEdit(Inventory(), PackEdit(Inventory(), RandomEdit(random))).value();
        stepwise.Apply(Inventory(), edit, {frame});
        merged.Merge(edit);
      }
    }
    const Value expected = LoadElements(Inventory(), stepwise);
    Elements at_once(Inventory());
    at_once.Apply(Inventory(), merged, {0});
    RC_ASSERT((LoadElements(Inventory(), at_once) == expected));
    for (int64_t frame = 0; frame < 8; ++frame) {
      history[frame].Apply(Inventory(), stepwise.Since({frame - 1}), {100});
      RC_ASSERT((LoadElements(Inventory(), history[frame]) == expected));
    }
  }));
}

TEST_CASE("A damaged edit is refused or leaves a valid value") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    std::string bytes = PackEdit(Inventory(), *MakeEdit(Inventory(), random.Below(200), RandomItem(random)));
    bytes[random.Below(static_cast<uint32_t>(bytes.size()))] = static_cast<char>(random.Next());
    if (random.Chance(0.2)) bytes.pop_back();
    Elements elements(Inventory());
    if (const std::optional<Edit> edit = UnpackEdit(Inventory(), bytes))
      elements.Apply(Inventory(), *edit, {0});
    RC_ASSERT(static_cast<bool>(Store(Inventory(), LoadElements(Inventory(), elements))));
  }));
}

TEST_CASE("A wrong value's error leads to the part that is wrong") {
  CHECK(ErrorOf(Store(Inventory(), 1.0)) == "Bag must be an array");
  CHECK(ErrorOf(Store(Inventory(), List(201, Record{}))) == "Bag must have at most 200 elements");
  CHECK(ErrorOf(Store(Inventory(), List{Record{{"Lable", "x"}}})) == "Bag[] has no field \"Lable\"");
  CHECK(ErrorOf(Store(Inventory(), List{Record{{"Marks", List{0.5}}}})) ==
        "Bag[].Marks[] must be a whole number from -300 to 300");
}

}  // namespace throng
