// An actor's methods for its movement.
#include <cmath>

#include "server/scripting/api/options.h"
#include "server/scripting/context.h"
#include "server/scripting/values/values.h"
#include "server/scripting/values/vector.h"

namespace throng {
namespace {

constexpr int64_t kTerrainCost = 20;

Bodies& BodiesOf(lua_State* lua) { return SimulationOf(lua).GetBodies(); }

int AddImpulse(lua_State* lua) {
  const Triple velocity = CheckVector(lua, 2);
  const double limit = ToMetres(kMaxMovementRate);
  if (std::isnan(LengthOf(velocity)) || LengthOf(velocity) > limit)
    Fail(lua, "an impulse is at most " + FormatNumber(limit) + " m/s");
  BodiesOf(lua).Push(CheckActor(lua, 1),
                     {FromMetres(velocity[0]), FromMetres(velocity[1]), FromMetres(velocity[2])});
  return 0;
}

int SetMoveInput(lua_State* lua) {
  const Triple direction = CheckVector(lua, 2);
  const double length = LengthOf({direction[0], direction[1], 0});
  if (!std::isfinite(length)) Fail(lua, "a direction must be finite");
  const auto tilt = [&](double axis) {
    return static_cast<int16_t>(axis / std::max(length, 1.0) * MoveInput::kFullTilt);
  };
  SimulationOf(lua).GetPathFollowers().Stop(CheckSteerable(lua));
  BodiesOf(lua).Steer(CheckSteerable(lua), tilt(direction[0]), tilt(direction[1]));
  return 0;
}

int Jump(lua_State* lua) {
  BodiesOf(lua).Jump(CheckSteerable(lua));
  return 0;
}

int IsGrounded(lua_State* lua) {
  Sandbox::Charge(lua, kTerrainCost);
  return GiveFlag(lua, BodiesOf(lua).Of(CheckActor(lua, 1)).motion.grounded);
}

int AttachTo(lua_State* lua) {
  Sandbox::Charge(lua, kTerrainCost);
  Attachment attachment{.parent = CheckActor(lua, 2), .yaw = 0};
  const Options options(lua, 3, {"Offset", "Yaw", "FacesOwnWay"});
  if (options.Push("Offset")) attachment.offset = CheckPosition(lua, -1);
  const auto [x, y, z] = attachment.offset;
  if (std::max({std::abs(x), std::abs(y), std::abs(z)}) > kMaxAttachmentOffset)
    Fail(lua, "an Offset is at most " + FormatNumber(ToMetres(kMaxAttachmentOffset)) + " m on each axis");
  if (options.Push("Yaw")) attachment.yaw = CheckAngle(lua, -1);
  if (options.Push("FacesOwnWay") && lua_toboolean(lua, -1) != 0) attachment.yaw.reset();
  OrFail(lua, BodiesOf(lua).Attach(CheckActor(lua, 1), attachment));
  return 0;
}

int Detach(lua_State* lua) {
  Sandbox::Charge(lua, kTerrainCost);
  OrFail(lua, BodiesOf(lua).Attach(CheckActor(lua, 1), {}));
  return 0;
}

int GetParent(lua_State* lua) {
  ContextOf(lua).objects.PushActor(lua, WorldOf(lua).ParentOf(CheckActor(lua, 1)));
  return 1;
}

int GetChildren(lua_State* lua) { return GiveActors(lua, WorldOf(lua).ChildrenOf(CheckActor(lua, 1))); }

}  // namespace

void OpenMovementApi(lua_State* lua) {
  ExtendClass(lua, Part::kClass,
              {{"AddImpulse", AddImpulse},
               {"SetMoveInput", SetMoveInput},
               {"Jump", Jump},
               {"IsGrounded", IsGrounded},
               {"AttachTo", AttachTo},
               {"Detach", Detach},
               {"GetParent", GetParent},
               {"GetChildren", GetChildren}});
}

}  // namespace throng
