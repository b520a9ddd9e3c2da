// One player's connection: the replica of the world, the clock, inputs and abilities. A ClientHost makes it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "client/events.h"
#include "client/prediction/predicted_projectiles.h"
#include "client/replica/actor.h"
#include "common/abilities/execution.h"
#include "common/abilities/validation.h"
#include "common/base/result.h"
#include "common/game/game_definition.h"
#include "protocol/coding/bit_counts.h"

namespace throng {

class Ability;
class Session;

// Makes the game's object for an ability, or none for the default. Each actor gets its own.
using AbilityFactory = std::function<std::unique_ptr<Ability>(AbilityId)>;

struct ClientOptions {
  // Without this the client acknowledges state unread and has no replica. The server cannot tell.
  bool decode = true;

  // Without this it waits, once welcomed, until the game has loaded its scene and calls EnterWorld.
  bool enter_world = true;

  // Without this an actor's montages are held until the game calls SetReadyToAnimate for it.
  bool ready_to_animate = true;

  // The player's JWT, for a server that wants one.
  std::string token;

  // The server's public key, as 64 hexadecimal digits. Without it anyone on the path can pose as the server,
  // so a token then goes only to a loopback address.
  std::string server_key;
};

enum class ClientState : uint8_t { kConnecting, kLoading, kJoining, kReady, kLeaving, kDisconnected };

struct JoinProgress {
  size_t definition_bytes = 0;  // 0 until the server has begun to send it

  // The shares that have arrived, from 0 to 1.
  double definition = 0;
  double world = 0;
};

// Both are empty for a game that has none.
struct PackedGeometry {
  const std::string& hash;  // 64 hexadecimal digits
  const std::string& bytes;
};

class Client {
 public:
  explicit Client(Session& session) : session_(&session) {}

  ClientState State() const;
  // Its state stays as it was meanwhile, and its requests wait.
  bool IsReconnecting() const;
  // From the start of the world's download, until it leaves.
  bool IsInWorld() const;
  JoinProgress GetJoinProgress() const;

  // Before the first Update: the bytes that GetGeometry gave on an earlier join. If they are the server's,
  // they are not downloaded.
  Result<> OfferGeometry(std::string bytes);
  // Once welcomed. It lasts as long as the client.
  PackedGeometry GetGeometry() const;

  // For a client that is kLoading.
  void EnterWorld();

  // What happened in the last ClientHost::Update.
  std::span<const ClientEvent> Events() const;

  // Empty while connecting.
  const GameDefinition& Game() const;
  // No actor, for a spectator.
  ActorId Pawn() const;
  // Null if there is none. The pawn has one before it has arrived.
  const ActorType* TypeOf(ActorId actor) const;

  // The pointer lasts until the next Update.
  const Actor* Find(ActorId actor) const;
  void ForEachActor(const std::function<void(const Actor&)>& visit) const;
  PerLevel<size_t> ActorCounts() const;

  // Where to draw it, as of the last Update: the pawn as predicted, and any other actor interpolated.
  std::optional<Pose> GetPose(ActorId actor) const;

  // Those of the pawn's abilities that are in flight here, and have no actors yet.
  std::vector<PredictedProjectile> GetProjectiles() const;
  // The first thing that a ray, or a sphere with this radius, meets in the level. Colliders count, and other
  // actors do not.
  std::optional<RayHit> Raycast(Vec3 from, Vec3 to, int32_t radius = 0) const;

  // No actor unless it is attached to one.
  ActorId ParentOf(ActorId actor) const;
  // Nothing unless the actor is near, and playing one here.
  std::optional<MontageState> GetMontage(ActorId actor) const;
  Result<> SetReadyToAnimate(ActorId actor, bool ready = true);

  // Nothing if the actor is unknown, or this client does not get the property. A reference to an actor
  // that this client does not have, yet or any more, reads as no actor.
  std::optional<Value> Read(ActorId actor, PropertyId property) const;

  // As of the last Update.
  Duration ServerTime() const;
  Duration RoundTrip() const;

  // Snapshots received at the near levels. For the background, the rounds of an average slice.
  PerLevel<double> UpdatesReceived() const;
  // On this connection.
  BitCounts BitsReceived() const;

  // Which of the game's map geometries are loaded.
  MapMask LoadedMaps() const;

  // How often the pawn has been rewound because its prediction was wrong.
  uint64_t Corrections() const;

  // The actors in the world by the reliable stream's account, which needs no decoding.
  size_t WorldSize() const;

  // Repeated on each frame until the next call. A jump is sent once.
  void SetInput(const MoveInput& input);
  // As it stands. A teleport or a new pawn turns its yaw.
  MoveInput GetInput() const;

  // For an owner-moved pawn that the game moves itself, from its first on::PawnPlaced on. Until the next
  // SetInput, the library does not move it.
  Result<> SetPose(const Pose& pose);

  // Asks the server to change an owner-written property, or one element of an array, which grows to hold it.
  // The replica shows the change when the server has made it.
  Result<> Write(ActorId actor, PropertyId property, const Value& value);
  Result<> WriteElement(ActorId actor, PropertyId property, size_t index, const Value& element);

  // Calls a Server RPC. Arguments left off the end get their defaults.
  Result<> Call(ActorId actor, RpcId rpc, std::span<const Value> arguments = {});

  // Asks the server to rank this client's view otherwise. Its settings bound what it grants.
  Result<> ChangeRelevancy(const RelevancyChange& change);

  // The current value, and the tags with all those above them. For an owned actor they are as predicted, and
  // for another they are nothing unless its level carries them.
  std::optional<double> GetAttribute(ActorId actor, AttributeId attribute) const;
  std::optional<TagSet> GetTags(ActorId actor) const;

  // An owned actor's grants, cooldowns, effects and items, or null if it has none. It lasts until the next
  // Update.
  const AbilityComponent* GetAbilityComponent(ActorId actor) const;

  // Set it before the first Update. An object lasts as long as its actor; without one it is the pawn's.
  void SetAbilityFactory(AbilityFactory factory);
  Result<Ability*> GetOrCreateAbility(AbilityId ability, ActorId actor = {});

  // The rest are for the pawn. One ability is active, being aimed, at a time.
  Result<> ActivateAbility(AbilityId ability);
  void DeactivateAbility(AbilityId ability);

  // These return the local verdict. The first two check all but the target, and call the object's CanExecute
  // and HandleExecute. A confirm checks everything, and only if that accepts, predicts and asks the server.
  // A kBuffered attack is confirmed again when its combo window opens.
  Result<Verdict> ExecuteAbility(std::string_view name, const TargetHandle& override_target = {});
  Result<Verdict> ExecuteAbilityById(AbilityId ability, const TargetHandle& override_target = {});
  Result<Verdict> ConfirmExecute(AbilityId ability, const TargetHandle& target,
                                 const Record& parameters = {});

  // A confirm that asks the server whatever the local check says.
  Result<> RequestAbility(AbilityId ability, const TargetHandle& target = {}, const Record& parameters = {});
  size_t UnansweredRequests() const;

  // For the ability's running executions: the player has let go of its input, or gives up.
  Result<> ReleaseAbility(AbilityId ability);
  Result<> CancelAbility(AbilityId ability);

  // For the pawn's montage. The section must be among the Branches of the one that is playing.
  Result<> JumpToSection(std::string_view section);
  Result<> SetNextSection(std::string_view section);

  // The longer of its own and the global one.
  Duration GetCooldownLeft(AbilityId ability) const;

  // Slots count from 1, and 0 empties the hands.
  Result<> Equip(size_t slot);
  Result<Verdict> UseEquipped(const TargetHandle& override_target = {});

  // Delivers what is queued, and then disconnects. Keep updating until the state is kDisconnected.
  void Leave();

 private:
  Session* session_;
};

}  // namespace throng
