#include "common/base/simd_dispatch.h"
#include "common/collision/casts.h"
#include "common/collision/colliders.h"
#include "common/collision/geometry_index.h"
#include "common/movement/movement_cache.h"
#include "tests/support/levels.h"

namespace throng {
namespace {

// A closed mesh of 10 by 10 by 6 m with a rough floor, turned at random, with clutter in it.
class RandomRoom {
 public:
  explicit RandomRoom(Random& random) : random_(random), placement_({{}, static_cast<Angle>(random.Next())}) {
    Geometry& room = game.map_geometries.emplace_back(Geometry{"Room"});
    AddShell(room.mesh);
    for (uint32_t count = random.Below(10); count > 0; --count) {
      const bool is_tilted = random.Chance(0.4);
      const auto tilt = [&] { return is_tilted ? FromDegrees(random.Between(-60, 60)) : Angle{0}; };
      room.blocks.push_back({Anywhere(random.Chance(0.6) ? 0 : 3),
                             {Length(0.05, 3), Length(0.05, 3), Length(0.05, 2.5)},
                             static_cast<Angle>(random.Next()),
                             random.Chance(0.4),
                             tilt(),
                             tilt()});
    }
    for (uint32_t count = random.Below(6); count > 0; --count) {
      const Vec3 at = Anywhere(2);
      for (int corner = 0; corner < 3; ++corner)
        Add(room.mesh, Shifted(at, Length(-2, 2), Length(-2, 2), Length(-1, 1)));
    }
    MovementTuning tuning{Length(1, 15),    Length(5, 100),    Length(0, 9),
                          Length(4, 30),    Mover::kServer,    Length(0.15, 0.7),
                          Length(0.8, 2.4), Length(0.05, 0.6), Length(0.3, 2.5)};
    game.name = "Rooms";
    game.has_flat_ground = false;
    game.types = {{.name = "Pawn", .movement = tuning}};
    const auto shift = [&](double least, double most) { return static_cast<int16_t>(Length(least, most)); };
    game.montages = {
        {.name = "Dash",
         .length = 20,
         .sections = {{"All", 0, 20}},
         .root_motion = std::vector(20, RootStep{shift(0, 0.6), shift(-0.2, 0.2), shift(-0.1, 0.1), 300})}};
    game.montages.front().lifts = random.Chance(0.3);
    game = *LayOut(std::move(game));
  }

  bool Contains(Vec3 feet) const {
    const Real3 at = placement_.ToLocal(ToReal(feet)) * ToMetres(1);
    const MovementTuning tuning = TuningOf(game.types.front(), {});
    return std::max(std::abs(at.x), std::abs(at.y)) <= 5.001 - ToMetres(tuning.radius) && at.z >= -1.5 &&
           at.z + ToMetres(tuning.height) <= 6.001;
  }

  int32_t Length(double least, double most) { return FromMetres(random_.Between(least, most)); }
  Vec3 Anywhere(double highest) {
    return placement_.ToWorld(ToReal({Length(-4, 4), Length(-4, 4), Length(0, highest)}));
  }

  GameDefinition game;

 private:
  static void Add(Mesh& mesh, Vec3 vertex) {
    mesh.indices.push_back(static_cast<uint32_t>(mesh.vertices.size()));
    mesh.vertices.push_back(vertex);
  }

  void AddQuad(Mesh& mesh, const std::array<Real3, 4>& corners) const {
    for (const size_t corner : {0, 1, 2, 0, 2, 3})
      Add(mesh, placement_.ToWorld(corners[corner] * kUnitsPerMetre));
  }

  void AddShell(Mesh& mesh) {
    const double roughness = random_.Chance(0.5) ? 0 : random_.Fraction();
    std::array<std::array<Real3, 6>, 6> floor;
    for (int x = 0; x < 6; ++x) {
      for (int y = 0; y < 6; ++y) {
        floor[x][y] = {2.0 * x - 5, 2.0 * y - 5, random_.Between(-roughness, 0)};
        if (x > 0 && y > 0)
          AddQuad(mesh, {floor[x - 1][y - 1], floor[x][y - 1], floor[x][y], floor[x - 1][y]});
      }
    }
    for (const double side : {-5, 5}) {
      AddQuad(mesh, {{{side, -5, -2}, {side, 5, -2}, {side, 5, 6}, {side, -5, 6}}});
      AddQuad(mesh, {{{-5, side, -2}, {5, side, -2}, {5, side, 6}, {-5, side, 6}}});
    }
    AddQuad(mesh, {{{-5, -5, 6}, {5, -5, 6}, {5, 5, 6}, {-5, 5, 6}}});
  }

  Random& random_;
  Placement placement_;
};

// A little thinner than the pawn, and above its knees.
bool CutsAnything(const GameDefinition& game, Vec3 feet) {
  const MovementTuning tuning = TuningOf(game.types.front(), {});
  const Terrain terrain = game.TerrainOf(1);
  const Vec3 knee = Shifted(feet, 0, 0, tuning.step_height + 1);
  const Vec3 head = Shifted(feet, 0, 0, tuning.height - 1);
  bool cuts = !IsClear(terrain, knee, head);
  for (int eighth = 0; eighth < 8; ++eighth) {
    const Planar out = Rotate({tuning.radius - 10, 0}, DirectionOfYaw(FromDegrees(45 * eighth)));
    cuts |= !IsClear(terrain, head, Shifted(head, out.x, out.y, 0));
  }
  return cuts || std::ranges::any_of(game.map_geometries.front().index->solids,
                                     [&](const Solid& solid) { return solid.Contains(ToReal(head)); });
}

constexpr const char* kNoRoom = "no room";

// One that can hardly jump may have fallen into a pit.
bool IsStuck(const GameDefinition& game, Body body) {
  const Vec3 rest = body.motion.pose.position;
  std::vector<Firing> fired;
  for (int step = 0; step < 16 * 20; ++step) {
    const int way = step / 20;
    MoveInput input = Toward(45 * way);
    input.jump = way >= 8;
    StepBody(game, game.types.front(), input, true, body, fired);
    if (ExactDistance(body.motion.pose.position, rest) > FromMetres(0.03)) return false;
  }
  return TuningOf(game.types.front(), {}).jump_speed > FromMetres(2);
}

std::string FaultInRoom(uint64_t seed) {
  Random random(seed);
  RandomRoom room(random);
  const GameDefinition& game = room.game;
  const ActorType& type = game.types.front();
  const std::optional<Vec3> start = LowestRoomAt(game.TerrainOf(1), TuningOf(type, {}), room.Anywhere(0));
  if (!start || !room.Contains(*start)) return kNoRoom;
  Body body{.motion = {{*start}}, .loaded_maps = 1};
  Body twin = body;
  MovementCache kept;
  std::vector<Firing> fired;
  std::string fault;
  const auto go = [&](const MoveInput& input, int steps) {
    for (int step = 0; step < steps && fault.empty(); ++step) {
      twin = body;
      StepBody(game, type, input, true, body, fired, &kept);
      widest_allowed = static_cast<Vectors>(seed % 2);
      StepBody(game, type, input, true, twin, fired);
      widest_allowed = Vectors::kAvx512;
      if (twin != body) fault = "its step depended on what it had kept, or on the width of vectors";
      if (!room.Contains(body.motion.pose.position)) fault = "it escaped";
      if (CutsAnything(game, body.motion.pose.position)) fault = "it is in something";
    }
  };
  for (int turn = 0; turn < 25; ++turn) {
    if (random.Chance(0.25))
      AddImpulse(type, {room.Length(-80, 80), room.Length(-80, 80), room.Length(-40, 40)}, body);
    if (random.Chance(0.15)) Apply(game, order::Play{FirstKeyOfRequest(turn + 1), {}}, body.playback);
    MoveInput input = Toward(random.Between(0, 360));
    input.jump = random.Chance(0.3);
    go(input, 15);
  }

  for (int second = 0;
       second < 60 && (body.motion.velocity != Vec3{} || !body.motion.grounded || body.playback.IsLive());
       ++second)
    go({}, 60);
  go({}, 30);
  const Vec3 rest = body.motion.pose.position;
  for (int step = 0; step < 10 && fault.empty(); ++step) {
    go({}, 1);
    if (body.motion.pose.position != rest || !body.motion.grounded) fault = "it jitters";
  }
  return fault.empty() && IsStuck(game, body) ? "it is stuck" : fault;
}

}  // namespace

TEST_CASE("A pawn of any tuning that is thrown about any closed room never escapes, sticks or jitters") {
  int rooms = 0;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    const std::string fault = FaultInRoom(seed);
    if (fault == kNoRoom) continue;
    ++rooms;
    CAPTURE(seed, fault);
    CHECK(fault.empty());
  }
  CHECK(rooms > 250);
}

}  // namespace throng
