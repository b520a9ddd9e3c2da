#include "tests/simulation/guest.h"

#include <array>
#include <tuple>

#include "tests/support/replica_difference.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

constexpr std::array kPossessed{"Hero", "Hero", "Mount", "Nothing"};
constexpr int kMaxFaultFrames = 2 * kFramesPerSecond;

// A player is kept for 40 s. The rest is for a resume over a bad link, and for the faults that follow.
constexpr int kSurvivableCutFrames = 30 * kFramesPerSecond;

}  // namespace

// A client that has yet to get the game's definition cannot resume.
void Guest::Disturb(int frame, int longest_cut, Random& random) {
  const bool can_resume = client_.State() >= ClientState::kJoining;
  if (random.Chance(0.001)) {
    player_.link.port = ++weather_.port;
    may_time_out_ |= !can_resume;
  }
  if (frame < fault_ends_) return;
  player_.link = weather_;
  player_.frozen = false;
  if (!random.Chance(0.003)) return;
  const uint32_t fault = random.Below(4);
  player_.frozen = fault == 0;
  if ((fault & 1) != 0) player_.link.up.loss = 1;
  if ((fault & 2) != 0) player_.link.down.loss = 1;
  const int longest =
      can_resume && random.Chance(0.3) ? std::max(longest_cut, kMaxFaultFrames) : kMaxFaultFrames;
  const int frames = static_cast<int>(random.Below(static_cast<uint32_t>(longest)));
  fault_ends_ = frame + frames;
  cut_frames_ = client_.IsReconnecting() ? cut_frames_ + frames : frames;
  may_time_out_ |= cut_frames_ > kSurvivableCutFrames;
}

// Much of this is refused, as a real player's would be.
void Guest::Act(Random& random) {
  if (client_.State() != ClientState::kReady || player_.frozen) return;
  const ActorId hero = promises_.Hero();
  const ActorType& type = client_.Game().Type(client_.Game().pawn_type);
  const auto tilt = [&] { return static_cast<int16_t>(random.Next()); };
  const auto small = [&] { return int64_t{random.Below(16)}; };
  const auto property = [&](std::string_view name) { return type.FindProperty(name).value(); };
  const auto named = [&](std::string_view ability) { return client_.Game().FindAbility(ability).value(); };
  const auto any_actor = [&] {
    const std::vector<ActorId> actors = harness_.GetWorld().Actors();
    return actors[random.Below(static_cast<uint32_t>(actors.size()))];
  };
  if (is_greedy_ && random.Chance(0.3)) std::ignore = client_.RequestAbility(named("Zap"));

  switch (random.Below(64)) {
    case 0:
    case 1:
      return client_.SetInput(
          {tilt(), tilt(), static_cast<Angle>(tilt()), random.Chance(0.3), static_cast<Angle>(tilt())});
    case 2: std::ignore = client_.ExecuteAbility("Zap"); break;
    case 3: std::ignore = client_.ExecuteAbility("Dash"); break;
    case 4:
    case 5: std::ignore = client_.ExecuteAbility("Swing"); break;
    case 6: std::ignore = client_.RequestAbility(named("Hex"), TargetHandle::OfActor(any_actor())); break;
    case 7:
      std::ignore = random.Chance(0.5) ? client_.JumpToSection("Down") : client_.CancelAbility(named("Dash"));
      break;
    case 8: std::ignore = client_.Write(hero, property(random.Chance(0.5) ? "Hat" : "Emote"), small()); break;
    case 9: std::ignore = client_.WriteElement(hero, property("Bag"), random.Below(16), small()); break;
    case 10: std::ignore = client_.Write(hero, property("Friend"), any_actor()); break;
    case 11:
    case 12: said_ += client_.Call(hero, type.FindRpc("Say").value(), List{said_ + 1}) ? 1 : 0; break;
    case 13: std::ignore = client_.ChangeRelevancy(relevancy::SetPriority{any_actor(), Priority{1}}); break;
    case 14:
      if (random.Chance(0.3)) std::ignore = client_.Call(hero, type.FindRpc("Poke").value());
      break;
    case 15:
      has_left_ = random.Chance(0.04);
      if (has_left_) client_.Leave();
      break;
    case 16: std::ignore = client_.ExecuteAbility("Sprint"); break;
    case 17: std::ignore = client_.ReleaseAbility(named("Sprint")); break;
    case 18:
      if (random.Chance(0.5))
        std::ignore = client_.Call(hero, type.FindRpc("Possess").value(),
                                   List{kPossessed[random.Below(kPossessed.size())]});
      break;
    default: break;
  }
}

void Guest::Rest() {
  player_.link = Link::Symmetric(40ms);
  player_.link.port = weather_.port;
  player_.frozen = false;
  client_.SetInput({});
  const AbilityComponent* own = client_.GetAbilityComponent(client_.Pawn());
  if (own != nullptr && !own->State().holds.empty())
    std::ignore = client_.ReleaseAbility(own->State().holds.front().ability);
}

void Guest::Observe(Caps largest, ReplicaChecker& checker, bool has_rival) {
  has_downloaded_ |= client_.State() == ClientState::kJoining || client_.State() == ClientState::kReady;
  if (player_.frozen || client_.Events().empty()) return;
  promises_.Observe(largest);
  if (client_.State() <= ClientState::kReady) checker.Check(client_);
  for (const ClientEvent& event : client_.Events()) {
    if (const auto* end = std::get_if<on::Disconnected>(&event)) CheckEnd(end->reason, has_rival);
  }
}

void Guest::CheckEnd(DisconnectReason reason, bool has_rival) const {
  // An edge that is in trouble turns a newcomer away.
  const bool was_turned_away =
      harness_.Cluster() != nullptr && !has_downloaded_ &&
      (reason == DisconnectReason::kTimeout || reason == DisconnectReason::kDraining);
  const bool is_due =
      was_turned_away || (reason == DisconnectReason::kLeft && has_left_) ||
      (reason == DisconnectReason::kReplaced && has_rival) ||
      (reason == DisconnectReason::kTimeout && (may_time_out_ || player_.host.TotalTraffic().received == 0));
  if (!is_due) throw Violation("no honest client is dropped: " + std::string(NameOf(reason)));
}

std::string Guest::Difference(const ViewSettings& views) const {
  const World& world = harness_.GetWorld();
  if (client_.State() != ClientState::kReady || client_.IsReconnecting() || !world.Contains(promises_.Hero()))
    return "a client is not playing";
  for (const std::string& difference :
       {FindDifference(world, client_), PawnDifference(), AudienceDifference()}) {
    if (!difference.empty()) return difference;
  }

  const ActorId ferry = world.GetColliders().All().begin()->first;
  const Vec3 deck = world.PoseOf(ferry).position;
  const Sweep drop = SweepBetween(Shifted(deck, 0, 0, FromMetres(0.25)), deck);
  if (client_.GetPose(ferry) != world.PoseOf(ferry) ||
      client_.Raycast(Rounded(drop.from), deck).value().actor !=
          CastThrough(world.GetTerrain(), drop).value().actor)
    return "the collider";

  const auto [background, midground, foreground] = client_.ActorCounts();
  if (std::cmp_not_equal(foreground - promises_.Uncapped(), views.foreground_cap) ||
      std::cmp_not_equal(midground, views.midground_cap))
    return "the levels are not filled to their caps";
  if (ReadOwn("Secret") != Value{said_}) return "the last call's effect";
  bool animates = false;
  client_.ForEachActor([&](const Actor& actor) { animates |= client_.GetMontage(actor.id).has_value(); });
  return animates ? "a montage goes on" : "";
}

std::string Guest::PawnDifference() const {
  const World& world = harness_.GetWorld();
  Simulation& simulation = harness_.GetServer().GetSimulation();
  const ActorId hero = promises_.Hero();
  const ActorId pawn = simulation.GetPlayers().PawnOf(world.OwnerOf(hero));
  if (client_.Pawn() != pawn) return "the possession";
  if (pawn && client_.GetPose(pawn) != world.PoseOf(pawn)) return "the predicted pose";
  const AbilityComponent* own = client_.GetAbilityComponent(hero);
  const AbilityState& truth = simulation.GetAbilities().Components().Of(hero).State();
  if (own == nullptr || own->State().bases != truth.bases || client_.UnansweredRequests() > 0)
    return "the predicted attributes";
  return truth.holds.empty() ? "" : "an ability is still held";
}

std::string Guest::AudienceDifference() const {
  World& world = harness_.GetWorld();
  const ActorId crier = world.Actors().front();
  const PropertyId orders = world.TypeOf(crier).FindProperty("Orders").value();
  const bool is_member =
      IsMember(world.GetAudiences().MembersOf(world.AudienceOf(crier)), world.OwnerOf(promises_.Hero()));
  if (client_.Read(crier, orders) != (is_member ? std::optional(world.Read(crier, orders)) : std::nullopt))
    return "the property for an audience";
  return ReadOwn("Rallies") == Value{promises_.Rallies()} ? "" : "the calls to its audience";
}

Value Guest::ReadOwn(std::string_view property) const {
  const ActorId hero = promises_.Hero();
  return harness_.GetWorld().Read(hero, harness_.GetWorld().TypeOf(hero).FindProperty(property).value());
}

}  // namespace throng
