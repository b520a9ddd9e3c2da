// An actor's methods for its abilities, attributes, effects, tags and items.

#include "server/scripting/api/options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"

namespace throng {
namespace {

constexpr int64_t kChangeCost = 100;
constexpr int64_t kReadCost = 10;

AbilityId CheckAbility(lua_State* lua) {
  const std::vector<AbilityDefinition>& abilities = WorldOf(lua).Game().abilities;
  if (lua_type(lua, 2) != LUA_TNUMBER) return CheckNamed<AbilityId>(lua, abilities, "ability");
  return static_cast<AbilityId>(
      CheckNumber(lua, 2, "an ability's id", 0, static_cast<double>(abilities.size()) - 1, true));
}

EffectId CheckEffect(lua_State* lua) {
  return CheckNamed<EffectId>(lua, WorldOf(lua).Game().effects, "effect");
}
AttributeId CheckAttribute(lua_State* lua) {
  return CheckNamed<AttributeId>(lua, WorldOf(lua).Game().attributes, "attribute");
}

AbilityComponents& ComponentsFor(lua_State* lua, int64_t cost) {
  Sandbox::Charge(lua, cost);
  return SimulationOf(lua).GetAbilities().Components();
}

const AbilityComponent& ComponentOfSelf(lua_State* lua) {
  return ComponentsFor(lua, kReadCost).Of(CheckActor(lua, 1));
}

int ChangeSelf(lua_State* lua, const std::function<void(AbilityComponent&)>& change) {
  ComponentsFor(lua, kChangeCost).Change(CheckActor(lua, 1), change);
  return 0;
}

size_t CheckSlot(lua_State* lua, int lowest, int index = 2) {
  return static_cast<size_t>(
      CheckNumber(lua, index, "the slot", lowest, ComponentOfSelf(lua).Type().kit.slots, true));
}

int FindAbility(lua_State* lua) {
  const std::optional<AbilityId> ability = ContextOf(lua).world.Game().FindAbility(CheckText(lua, 1));
  ability ? lua_pushinteger(lua, static_cast<lua_Integer>(*ability)) : lua_pushnil(lua);
  return 1;
}

template <void (AbilityComponents::*Change)(ActorId, AbilityId, const std::string&)>
int ChangeGrant(lua_State* lua) {
  const std::string source(lua_isnoneornil(lua, 3) ? "" : CheckText(lua, 3));
  if (source.size() > kMaxNameBytes)
    Fail(lua, "a grant's source is at most " + std::to_string(kMaxNameBytes) + " bytes long");
  (ComponentsFor(lua, kChangeCost).*Change)(CheckActor(lua, 1), CheckAbility(lua), source);
  return 0;
}

int HasAbility(lua_State* lua) { return GiveFlag(lua, ComponentOfSelf(lua).IsGranted(CheckAbility(lua))); }

int ExecuteAbility(lua_State* lua) {
  const Cast cast = AbilityScripts::CheckCast(lua, CheckActor(lua, 1), CheckAbility(lua), 3);
  return AbilityScripts::GiveVerdict(lua, SimulationOf(lua).GetAbilities().ExecuteAbility(cast));
}

int CancelAbility(lua_State* lua) {
  Sandbox::Charge(lua, kChangeCost);
  SimulationOf(lua).GetAbilities().Cancel(
      CheckActor(lua, 1), lua_isnoneornil(lua, 2) ? std::nullopt : std::optional(CheckAbility(lua)));
  return 0;
}

int ReleaseAbility(lua_State* lua) {
  Sandbox::Charge(lua, kChangeCost);
  SimulationOf(lua).GetAbilities().Release(CheckActor(lua, 1), CheckAbility(lua));
  return 0;
}

int SendEvent(lua_State* lua) {
  Sandbox::Charge(lua, kChangeCost);
  SimulationOf(lua).GetAbilities().SendEvent(CheckActor(lua, 1), CheckEventName(lua, 2));
  return 0;
}

int GetCooldownLeft(lua_State* lua) {
  const AbilityComponent& component = ComponentOfSelf(lua);
  const int64_t ticks =
      std::max(component.ReadyAt(CheckAbility(lua)), component.AllReadyAt()) - component.State().tick;
  return GiveNumber(lua, static_cast<double>(std::max<int64_t>(ticks, 0)) / kTicksPerSecond);
}

template <std::optional<Amount> (AbilityComponent::*Read)(AttributeId) const>
int GetAttribute(lua_State* lua) {
  const std::optional<Amount> amount = (ComponentOfSelf(lua).*Read)(CheckAttribute(lua));
  amount ? lua_pushnumber(lua, FromAmount(*amount)) : lua_pushnil(lua);
  return 1;
}

int SetAttributeBase(lua_State* lua) {
  const Modifier modifier{
      CheckAttribute(lua), Operation::kOverride,
      ToAmount(CheckNumber(lua, 3, "an attribute", -FromAmount(kMaxAmount), FromAmount(kMaxAmount)))};
  const ActorType& type = ComponentOfSelf(lua).Type();
  if (!type.kit.PlaceOf(modifier.attribute))
    Fail(lua, type.name + " has no attribute " + Quote(TextAt(lua, 2)));
  const ActorId source = lua_isnoneornil(lua, 4) ? ActorId{} : CheckObject<Part>(lua, 4).actor;
  return ChangeSelf(lua, [&](AbilityComponent& component) { component.Modify(modifier, source); });
}

int ApplyEffect(lua_State* lua) {
  const EffectId effect = CheckEffect(lua);
  EffectCause cause;
  const Options options(lua, 3, {"Source", "Scale"});
  if (options.Push("Source")) cause.source = CheckObject<Part>(lua, -1).actor;
  if (options.Push("Scale"))
    cause.scale = ToAmount(CheckNumber(lua, -1, "Scale", -FromAmount(kMaxFactor), FromAmount(kMaxFactor)));
  return GiveFlag(lua, ComponentsFor(lua, kChangeCost).ApplyEffect(CheckActor(lua, 1), effect, cause));
}

int RemoveEffect(lua_State* lua) {
  const EffectId effect = CheckEffect(lua);
  return ChangeSelf(lua, [&](AbilityComponent& component) {
    component.RemoveEffects([&](const ActiveEffect& active) { return active.effect == effect; });
  });
}

int GetStacks(lua_State* lua) {
  lua_pushinteger(lua, ComponentOfSelf(lua).StacksOf(CheckEffect(lua)));
  return 1;
}

int HasTag(lua_State* lua) {
  return GiveFlag(
      lua, ComponentOfSelf(lua).GetTags()[IndexOf(CheckNamed<TagId>(lua, WorldOf(lua).Game().tags, "tag"))]);
}

int GiveItem(lua_State* lua) {
  const auto item = CheckNamed<ItemId>(lua, WorldOf(lua).Game().items, "item");
  const std::vector<std::optional<ItemId>>& items = ComponentOfSelf(lua).State().items;
  const auto first_empty =
      static_cast<size_t>(std::ranges::find(items, std::optional<ItemId>()) - items.begin()) + 1;
  const size_t slot = lua_isnoneornil(lua, 3) ? first_empty : CheckSlot(lua, 1, 3);
  if (slot > items.size() || items[slot - 1]) return GiveFlag(lua, false);
  ChangeSelf(lua, [&](AbilityComponent& component) { component.SetItem(slot, item); });
  lua_pushinteger(lua, static_cast<lua_Integer>(slot));
  return 1;
}

int RemoveItem(lua_State* lua) {
  const size_t slot = CheckSlot(lua, 1);
  return ChangeSelf(lua, [&](AbilityComponent& component) { component.SetItem(slot, std::nullopt); });
}

int GetItem(lua_State* lua) {
  const std::optional<ItemId> item = ComponentOfSelf(lua).ItemIn(CheckSlot(lua, 0));
  item ? PushText(lua, WorldOf(lua).Game().Item(*item).name) : lua_pushnil(lua);
  return 1;
}

int Equip(lua_State* lua) {
  const size_t slot = CheckSlot(lua, 0);
  return ChangeSelf(lua, [&](AbilityComponent& component) { component.Equip(slot); });
}

int GetEquipped(lua_State* lua) {
  lua_pushinteger(lua, ComponentOfSelf(lua).State().equipped);
  return 1;
}

}  // namespace

void OpenAbilityApi(lua_State* lua) {
  ExtendThrong(lua, {{"FindAbility", FindAbility}});
  ExtendClass(lua, Part::kClass,
              {{"GrantAbility", ChangeGrant<&AbilityComponents::Grant>},
               {"RemoveAbility", ChangeGrant<&AbilityComponents::Revoke>},
               {"HasAbility", HasAbility},
               {"ExecuteAbility", ExecuteAbility},
               {"ExecuteAbilityById", ExecuteAbility},
               {"CancelAbility", CancelAbility},
               {"ReleaseAbility", ReleaseAbility},
               {"SendEvent", SendEvent},
               {"GetCooldownLeft", GetCooldownLeft},
               {"GetAttribute", GetAttribute<&AbilityComponent::Current>},
               {"GetAttributeBase", GetAttribute<&AbilityComponent::Base>},
               {"SetAttributeBase", SetAttributeBase},
               {"ApplyEffect", ApplyEffect},
               {"RemoveEffect", RemoveEffect},
               {"GetStacks", GetStacks},
               {"HasTag", HasTag},
               {"GiveItem", GiveItem},
               {"RemoveItem", RemoveItem},
               {"GetItem", GetItem},
               {"Equip", Equip},
               {"GetEquipped", GetEquipped}});
}

}  // namespace throng
