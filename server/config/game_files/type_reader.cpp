#include "server/config/game_files/type_reader.h"

#include <algorithm>

#include "server/config/game_files/movement_reader.h"
#include "server/config/game_files/trait_reader.h"

namespace throng {
namespace {

// A component of a type, and the places of the component types that it may be.
struct ComponentSlot {
  std::string name;
  std::vector<size_t> choices;
};

void ReadPrecision(TableReader& table, PerLevel<PosePrecision>& precisions) {
  for (const Level level : kLevels) {
    std::optional<TableReader> fields = table.Table(LevelNames()[IndexOf(level)]);
    if (!fields) continue;
    PosePrecision& precision = precisions[level];
    if (const auto resolution = fields->Number("Step", ToMetres(1), ToMetres(kCoarsestResolution))) {
      precision.position_resolution = FromMetres(*resolution);
    }
    precision.yaw_bits = static_cast<uint8_t>(fields->Integer("YawBits", 0, 16).value_or(precision.yaw_bits));
    precision.pitch_bits =
        static_cast<uint8_t>(fields->Integer("PitchBits", 0, 16).value_or(precision.pitch_bits));
    fields->RejectOthers();
  }
  table.RejectOthers();
}

std::vector<ComponentSlot> ReadSlots(TableReader& type, std::span<const std::string> names) {
  std::vector<ComponentSlot> slots;
  const Node* written = type.Find("Components");
  if (written != nullptr && written->kind == Node::Kind::kArray) {
    for (const size_t component : type.Choices("Components", names))
      slots.push_back({names[component], {component}});
  } else if (std::optional<TableReader> table = type.Table("Components")) {
    for (const Node& slot : table->Children()) {
      if (!table->HasName(slot)) continue;
      const bool is_list = slot.kind == Node::Kind::kArray;
      if (is_list && slot.children.empty()) table->Report(slot, "must list at least one component");
      slots.push_back({slot.key, is_list ? table->Choices(slot.key, names)
                                         : std::vector{table->Choice(slot.key, names).value_or(0)}});
    }
  }
  return slots;
}

template <class Member>
void AppendUnder(const std::string& prefix, const std::vector<Member>& members, std::vector<Member>& all) {
  for (const Member& member : members) all.emplace_back(member).name.insert(0, prefix + ".");
}

size_t BytesHeldBy(const ValueType& type) {
  size_t bytes = sizeof type + type.initial.size();
  for (const std::string& choice : type.choices) bytes += sizeof(std::string) + choice.size();
  for (const ValueType& member : type.members) bytes += BytesHeldBy(member);
  return bytes;
}

size_t BytesHeldBy(const Members& members) {
  size_t bytes = 0;
  for (const ValueType& property : members.properties) bytes += BytesHeldBy(property);
  for (const RpcDefinition& rpc : members.rpcs) {
    for (const ValueType& argument : rpc.arguments) bytes += BytesHeldBy(argument);
  }
  return bytes;
}

// Of all the variants of a type, or of as many as a game may have.
size_t BytesOfVariants(const Members& own, std::span<const ComponentSlot> slots, const TypeContext& context) {
  size_t variants = 1;
  size_t mean = BytesHeldBy(own);
  for (const ComponentSlot& slot : slots) {
    variants = std::min(variants * slot.choices.size(), kMaxTypes);
    for (const size_t choice : slot.choices)
      mean += BytesHeldBy(context.components[choice]) / slot.choices.size();
  }
  return variants * mean;
}

// Adds a variant for each choice of the remaining slots. Returns why it could not, or nothing.
std::string AddVariants(const ActorType& type, const TypeScripts& scripts,
                        std::span<const ComponentSlot> slots, const TypeContext& context, GameContent& game) {
  const auto over = [](size_t limit, const std::string& what) {
    return "with its components it has more than " + std::to_string(limit) + " " + what;
  };
  if (type.properties.size() > kMaxProperties) return over(kMaxProperties, "properties");
  if (type.rpcs.size() > kMaxRpcs) return over(kMaxRpcs, "RPCs");
  if (slots.empty()) {
    if (game.definition.types.size() == kMaxTypes)
      return "a game has at most " + std::to_string(kMaxTypes) +
             " types, counting each choice of components as one";
    game.definition.types.push_back(type);
    game.type_scripts.push_back(scripts);
    return {};
  }
  for (const size_t choice : slots.front().choices) {
    const Members& component = context.components[choice];
    ActorType variant = type;
    variant.components.push_back({slots.front().name, context.component_names[choice]});
    AppendUnder(slots.front().name, component.properties, variant.properties);
    AppendUnder(slots.front().name, component.rpcs, variant.rpcs);
    TypeScripts more_scripts = scripts;
    more_scripts.components.push_back(component.script);
    std::string problem = AddVariants(variant, more_scripts, slots.subspan(1), context, game);
    if (!problem.empty()) return problem;
  }
  return {};
}

}  // namespace

void ReadActorType(TableReader& table, const TypeContext& context, GameContent& game) {
  const int problems_before = table.ProblemCount();
  const Members members = ReadMembers(table, context.scripts);
  ActorType type{.name = table.Key(), .properties = members.properties, .rpcs = members.rpcs};
  type.kit = context.abilities.ReadKit(table);
  type.group =
      static_cast<GroupId>(table.Choice("Group", context.group_names).value_or(IndexOf(kProximityBased)));
  type.minimum_level = table.Enum("MinimumLevel", LevelNames(), Level::kBackground);

  std::optional<TableReader> movement = table.Table("Movement");
  const bool can_fly = movement && movement->Bool("CanFly").value_or(false);
  if (movement) ReadMovement(*movement, game.definition, context.tags, type);
  if (can_fly && !type.IsOwnerMoved()) movement->Report("CanFly needs the Mover Owner");
  if (std::optional<TableReader> precision = table.Table("Precision"))
    ReadPrecision(*precision, type.precision);

  TypeTraits traits = ReadTraits(table, context, type, game.definition);
  traits.can_fly = can_fly;

  const std::vector<ComponentSlot> slots = ReadSlots(table, context.component_names);
  if (slots.size() > kMaxComponents)
    table.Report("a type has at most " + std::to_string(kMaxComponents) + " Components");
  for (const ComponentSlot& slot : slots) {
    if (members.Has(slot.name))
      table.Report("the component " + slot.name + " has the name of a property or an RPC");
  }
  table.RejectOthers();
  if (table.ProblemCount() > problems_before || !table.Expand(BytesOfVariants(members, slots, context)))
    return;
  const std::string problem = AddVariants(type, {members.script}, slots, context, game);
  if (!problem.empty()) table.Report(problem);
  game.type_traits.resize(game.definition.types.size(), traits);
}

}  // namespace throng
