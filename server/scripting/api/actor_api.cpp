// The Actor class, which is also that of components.
#include <cmath>
#include <numbers>

#include "server/scripting/context.h"
#include "server/scripting/values/property_view.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr int64_t kCallCost = 40;

const ActorType& TypeOf(lua_State* lua, const Part& part) {
  return ContextOf(lua).world.Game().Type(part.type);
}

// A component's own type, or the actor's.
const std::string& TypeNameOf(lua_State* lua, const Part& part) {
  return part.index == 0 ? TypeOf(lua, part).name : TypeOf(lua, part).components[part.index - 1].type;
}

// The key at index 2, as the actor's type names it.
std::string_view FullName(lua_State* lua, const Part& part, std::string& storage) {
  const std::string_view key = TextAt(lua, 2);
  if (part.index == 0) return key;
  storage = TypeOf(lua, part).components[part.index - 1].name + "." + std::string(key);
  return storage;
}

// Its upvalue is the RPC's name.
int SendRpc(lua_State* lua) {
  const std::string name(TextAt(lua, lua_upvalueindex(1)));
  if (TestObject<Part>(lua, 1) == nullptr)
    Fail(lua, "call " + name + " with a colon, on its actor or component");
  const ActorId actor = CheckActor(lua, 1);
  const std::optional<RpcId> rpc = WorldOf(lua).TypeOf(actor).FindRpc(name);
  if (!rpc) Fail(lua, WorldOf(lua).TypeOf(actor).name + " has no RPC " + name);
  Sandbox::Charge(lua, kCallCost);
  List arguments;
  for (int index = 2; index <= lua_gettop(lua); ++index) arguments.push_back(CheckValue(lua, index));
  OrFail(lua, SimulationOf(lua).GetCalls().Send(actor, *rpc, arguments));
  return 0;
}

[[gnu::noinline]] int IndexAnyMember(lua_State* lua, const Part& part) {
  if (PushOwnField(lua) != LUA_TNIL || lua_type(lua, 2) != LUA_TSTRING) return 1;
  ScriptContext& context = ContextOf(lua);
  const ActorType& type = TypeOf(lua, part);
  std::string storage;
  const std::string_view name = FullName(lua, part, storage);
  if (const std::optional<PropertyId> property = type.FindProperty(name)) {
    PushProperty(lua, CheckActor(lua, 1), *property);
  } else if (const std::optional<size_t> component = FindByName<size_t>(type.components, name)) {
    context.objects.PushActor(lua, CheckActor(lua, 1), *component + 1);
  } else if (const std::optional<RpcId> rpc = type.FindRpc(name);
             rpc && type.Rpc(*rpc).kind != RpcKind::kServer) {
    PushText(lua, name);
    lua_pushcclosure(lua, SendRpc, 1);
  } else if (Modules::FindMember(lua, context.modules.ScriptOf(part.type, part.index), 2) == LUA_TNIL) {
    lua_pushvalue(lua, 2);
    lua_rawget(lua, lua_upvalueindex(1));
  }
  return 1;
}

// What the game declares and defines comes before the methods, so that a new method breaks no game. No own
// field has a method's name, since those start with a capital.
[[gnu::flatten]] int IndexActor(lua_State* lua) {
  const Part& part = CheckObject<Part>(lua, 1);
  const ScriptContext& context = ContextOf(lua);
  lua_pushvalue(lua, 2);
  if (context.declares_method_names || lua_rawget(lua, lua_upvalueindex(1)) == LUA_TNIL)
    return IndexAnyMember(lua, part);
  if (Modules::FindMember(lua, context.modules.ScriptOf(part.type, part.index), 2) == LUA_TNIL)
    lua_pushvalue(lua, 3);
  return 1;
}

int RefuseComponent(lua_State* lua) {
  Fail(lua,
       "the components of an actor are fixed when it spawns: list them in its type, and pick among them in "
       "ChooseComponents");
}

int AssignInActor(lua_State* lua) {
  const Part part = CheckObject<Part>(lua, 1);
  const ActorType& type = TypeOf(lua, part);
  std::string storage;
  const std::string_view name = FullName(lua, part, storage);
  const std::string_view key = TextAt(lua, 2);
  if (const std::optional<PropertyId> property = type.FindProperty(name)) {
    WriteProperty(lua, CheckActor(lua, 1), *property, 3);
  } else if (FindByName<size_t>(type.components, name)) {
    RefuseComponent(lua);
  } else if (type.FindRpc(name) || (!key.empty() && key.front() >= 'A' && key.front() <= 'Z')) {
    Fail(lua, TypeNameOf(lua, part) + " has no property " + Quote(key) +
                  "; a script's own fields start with a small letter");
  } else {
    AssignOwnField(lua);
  }
  return 0;
}

int DescribeActor(lua_State* lua) {
  const Part& part = CheckObject<Part>(lua, 1);
  const ActorType& type = TypeOf(lua, part);
  const std::string component = part.index == 0 ? "" : "." + type.components[part.index - 1].name;
  PushText(lua, type.name + " " + std::to_string(part.actor.Packed()) + component);
  return 1;
}

int IsValid(lua_State* lua) { return GiveFlag(lua, WorldOf(lua).Contains(CheckObject<Part>(lua, 1).actor)); }

int GetActorId(lua_State* lua) {
  lua_pushinteger(lua, CheckObject<Part>(lua, 1).actor.Packed());
  return 1;
}

int GetType(lua_State* lua) {
  PushText(lua, TypeNameOf(lua, CheckObject<Part>(lua, 1)));
  return 1;
}

int GetActor(lua_State* lua) {
  ContextOf(lua).objects.PushActor(lua, CheckActor(lua, 1));
  return 1;
}

int GetOwner(lua_State* lua) {
  ContextOf(lua).objects.PushClient(lua, WorldOf(lua).OwnerOf(CheckActor(lua, 1)));
  return 1;
}

Pose PoseOfSelf(lua_State* lua) { return WorldOf(lua).PoseOf(CheckActor(lua, 1)); }

int GetPosition(lua_State* lua) {
  PushPosition(lua, PoseOfSelf(lua).position);
  return 1;
}

int SetPosition(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  const Vec3 position = CheckPosition(lua, 2);
  // Reading a table may have run a script.
  if (!ContextOf(lua).world.Contains(actor)) CheckActor(lua, 1);
  const Pose& pose = ContextOf(lua).world.PoseOf(actor);
  ContextOf(lua).simulation.Move(actor, {position, pose.yaw, pose.pitch});
  return 0;
}

template <Angle Pose::* Member>
int GetAngle(lua_State* lua) {
  lua_pushnumber(lua, ToDegrees(PoseOfSelf(lua).*Member));
  return 1;
}

template <Angle Pose::* Member>
int SetAngle(lua_State* lua) {
  Pose pose = PoseOfSelf(lua);
  pose.*Member = CheckAngle(lua, 2);
  SimulationOf(lua).Move(CheckActor(lua, 1), pose);
  return 0;
}

int GetForward(lua_State* lua) {
  const double radians = ToDegrees(PoseOfSelf(lua).yaw) * std::numbers::pi / 180;
  PushVector(lua, {std::cos(radians), std::sin(radians), 0});
  return 1;
}

int Teleport(lua_State* lua) {
  Pose pose = PoseOfSelf(lua);
  pose.position = CheckPosition(lua, 2);
  if (!lua_isnoneornil(lua, 3)) pose.yaw = CheckAngle(lua, 3);
  SimulationOf(lua).Teleport(CheckActor(lua, 1), pose);
  return 0;
}

int Destroy(lua_State* lua) {
  Sandbox::Charge(lua, kCallCost);
  SimulationOf(lua).GetLifecycle().Destroy(CheckObject<Part>(lua, 1).actor);
  return 0;
}

int GetGroup(lua_State* lua) {
  const World& world = WorldOf(lua);
  PushText(lua, world.Game().groups[IndexOf(world.GroupOf(CheckActor(lua, 1)))].name);
  return 1;
}

int SetGroup(lua_State* lua) {
  WorldOf(lua).SetGroup(CheckActor(lua, 1), CheckGroup(lua, 2));
  return 0;
}

int SetPriorityForAll(lua_State* lua) {
  WorldOf(lua).SetPriority(CheckActor(lua, 1), CheckPriority(lua, 2));
  return 0;
}

// Its upvalues are the part, and a function or the name of a method, which it looks up anew so that a
// reloaded script is found.
int CallOnPart(lua_State* lua) {
  lua_pushvalue(lua, lua_upvalueindex(2));
  if (!lua_isfunction(lua, -1)) lua_gettable(lua, lua_upvalueindex(1));
  if (!lua_isfunction(lua, -1)) {
    const Part& part = *TestObject<Part>(lua, lua_upvalueindex(1));
    Fail(lua, ContextOf(lua).ScriptOf(part.type, part.index) + ": a timer's method " +
                  Quote(TextAt(lua, lua_upvalueindex(2))) + " is gone");
  }
  lua_pushvalue(lua, lua_upvalueindex(1));
  lua_call(lua, 1, 0);
  return 0;
}

template <bool Repeats>
int StartActorTimer(lua_State* lua) {
  const ActorId actor = CheckActor(lua, 1);
  lua_settop(lua, 3);
  lua_pushvalue(lua, 3);
  if (lua_type(lua, 3) == LUA_TSTRING) lua_gettable(lua, 1);
  if (!lua_isfunction(lua, -1)) Fail(lua, "a timer takes a function, or the name of one of the script's");
  lua_pushvalue(lua, 1);
  lua_pushvalue(lua, 3);
  lua_pushcclosure(lua, CallOnPart, 2);
  lua_replace(lua, 3);
  return Timers::Start(lua, 2, Repeats, actor);
}

}  // namespace

bool DeclaresMethodNames(lua_State* lua) {
  PushMethods(lua, Part::kClass);
  const auto is_method = [lua](const auto& member) {
    PushText(lua, std::string_view(member.name).substr(member.name.find('.') + 1));
    const bool is_there = lua_rawget(lua, -2) != LUA_TNIL;
    lua_pop(lua, 1);
    return is_there;
  };
  const bool declares = std::ranges::any_of(ContextOf(lua).world.Game().types, [&](const ActorType& type) {
    return std::ranges::any_of(type.properties, is_method) ||
           std::ranges::any_of(type.components, is_method) || std::ranges::any_of(type.rpcs, is_method);
  });
  lua_pop(lua, 1);
  return declares;
}

void OpenActorApi(lua_State* lua) {
  OpenPropertyViews(lua);
  DefineClass(lua, Part::kClass,
              {{"__index", IndexActor}, {"__newindex", AssignInActor}, {"__tostring", DescribeActor}},
              {{"IsValid", IsValid},
               {"GetId", GetActorId},
               {"GetType", GetType},
               {"GetActor", GetActor},
               {"GetOwner", GetOwner},
               {"GetPosition", GetPosition},
               {"SetPosition", SetPosition},
               {"GetYaw", GetAngle<&Pose::yaw>},
               {"SetYaw", SetAngle<&Pose::yaw>},
               {"GetPitch", GetAngle<&Pose::pitch>},
               {"SetPitch", SetAngle<&Pose::pitch>},
               {"GetForward", GetForward},
               {"Teleport", Teleport},
               {"Destroy", Destroy},
               {"GetGroup", GetGroup},
               {"SetGroup", SetGroup},
               {"SetPriority", SetPriorityForAll},
               {"After", StartActorTimer<false>},
               {"Every", StartActorTimer<true>},
               {"AddComponent", RefuseComponent}});
}

}  // namespace throng
