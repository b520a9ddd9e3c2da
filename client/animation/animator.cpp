#include "client/animation/animator.h"

#include <algorithm>
#include <utility>

#include "common/movement/body.h"

namespace throng {
namespace {

// A path has to last until the next Update has replaced it.
constexpr int kSpareFrames = 4;

}  // namespace

// A montage that goes on across the change ends here, and starts again from where it has come to.
void Animator::SetPawn(ActorId pawn) {
  if (pawn_montage_events_ && replica_.Find(pawn_) != nullptr) pawn_montage_events_->Interrupt();
  pawn_montage_events_.reset();
  pawn_playback_ = {};
  Notice(std::exchange(pawn_, pawn));
  if (!pawn) return;
  pawn_montage_events_.emplace(pawn, events_);
  if (auto follower = followers_.extract(pawn)) follower.mapped().Close();
  busy_.erase(pawn);
  if (const Actor* actor = replica_.Find(pawn)) interpolator_.Lead(*actor, {});
}

void Animator::FollowTunings() {
  for (auto& [id, follower] : followers_) follower.StopIfForgotten();
}

void Animator::Notice(ActorId id) {
  if (game_.montages.empty()) return;
  const Actor* actor = replica_.Find(id);
  if (actor != nullptr && actor->level != Level::kBackground && id != pawn_)
    followers_.try_emplace(id, game_, id, events_);
  if (followers_.contains(id)) busy_.insert(id);
}

// A player can be given a pawn before that has appeared.
bool Animator::IsReady(ActorId actor) const {
  const bool is_hidden = replica_.Find(actor) == nullptr && replica_.FindEvenHidden(actor) != nullptr;
  return has_begun_ && !is_hidden && ready_at_once_ != exceptions_.contains(actor);
}

void Animator::SetReady(ActorId actor, bool ready) {
  if (ready == ready_at_once_) {
    exceptions_.erase(actor);
  } else {
    exceptions_.insert(actor);
  }
}

// The pawn's montage moves it whether or not it is shown, so one that was held starts wherever it has come
// to.
void Animator::OnPawnMontage(const Playback& playback, std::span<const Firing> fired) {
  if (!pawn_montage_events_) return;
  MontageEvents& montage_events = *pawn_montage_events_;
  const Playback before = std::exchange(pawn_playback_, playback);
  const bool is_new = playback.IsLive() && (!before.IsLive() || playback.key != before.key);
  if (is_new && (!IsReady(pawn_) || montage_events.IsHolding()))
    montage_events.Hold(playback.montage, playback.play);
  if (!montage_events.IsHolding()) return montage_events.Report(playback, fired);
  if (!IsReady(pawn_)) return;
  if (playback.IsLive()) return montage_events.Report(playback, fired);
  montage_events.PassOver(playback);
}

void Animator::Watch(std::span<const ClientEvent> events, std::span<const ActorId> news) {
  for (const ActorId id : news) Notice(id);
  for (const ClientEvent& event : events) {
    if (const auto* spawned = std::get_if<on::Spawned>(&event)) Notice(spawned->actor);
    if (const auto* change = std::get_if<on::LevelChanged>(&event)) Notice(change->actor);
    if (const auto* destroyed = std::get_if<on::Destroyed>(&event)) {
      if (destroyed->actor == pawn_) pawn_montage_events_.reset();
      followers_.erase(destroyed->actor);
      busy_.erase(destroyed->actor);
      exceptions_.erase(destroyed->actor);
    }
  }
}

void Animator::Update(MapMask loaded_maps) {
  present_ = {static_cast<int64_t>(interpolator_.PresentFrame())};
  has_begun_ = true;
  if (pawn_montage_events_ && pawn_montage_events_->IsHolding()) {
    IsReady(pawn_) ? OnPawnMontage(pawn_playback_, {}) : pawn_montage_events_->WarnIfOverdue(present_);
  }
  std::erase_if(busy_, [&](ActorId id) {
    const auto entry = followers_.find(id);
    const Actor* actor = replica_.Find(id);
    if (actor != nullptr && actor->level != Level::kBackground)
      return !Follow(*actor, entry->second, loaded_maps);
    if (actor != nullptr) interpolator_.Lead(*actor, {});
    entry->second.Close();
    followers_.erase(entry);
    return true;
  });
}

// The pawn may have been destroyed since a correction replayed its montage.
void Animator::Report(std::vector<ClientEvent>& events) {
  const auto is_present = [this](const auto& event) {
    if constexpr (requires { event.actor; }) return replica_.Find(event.actor) != nullptr;
    return true;
  };
  for (ClientEvent& event : events_) {
    if (std::visit(is_present, event)) events.push_back(std::move(event));
  }
  events_.clear();
}

// Returns whether there is more to follow.
bool Animator::Follow(const Actor& actor, MontageFollower& follower, MapMask loaded_maps) {
  follower.PlayUntil(std::max(present_, actor.pose_frame));
  const std::optional<MontageWords> words = replica_.ReadMontage(actor);
  // A snapshot may overtake the tuning that it names.
  const bool is_early = words && words->IsLive() && !game_.tunings.Knows(words->revision);
  if (words && !is_early) follower.Receive(*words, actor.level == Level::kForeground);
  IsReady(actor.id) ? follower.StartIfHeld() : follower.WarnIfOverdue();

  const std::optional<Playback> playback = follower.LeadFrom(actor.pose_frame);
  interpolator_.Lead(actor, playback ? PathOf(actor, *playback, loaded_maps) : std::vector<Pose>{});
  return !words || is_early || !follower.IsIdle();
}

// By the same steps as the server's, so that walls stop it.
std::vector<Pose> Animator::PathOf(const Actor& actor, Playback playback, MapMask loaded_maps) const {
  const ActorType& type = game_.Type(actor.type);
  const TagSet tags = replica_.ReadTags(actor.id).value_or(TagSet{});
  if (!type.movement || HasAny(tags, type.movement_links.no_move_tags)) return {};
  playback.heading = actor.pose.yaw;
  Body body{MotionAt(game_.TerrainOf(loaded_maps), *type.movement, actor.pose), playback, loaded_maps};
  const int64_t steps = std::clamp<int64_t>(present_ - actor.pose_frame + kSpareFrames, 0, kMaxLeadFrames);

  body.revision = game_.tunings.current;
  std::vector<Pose> path{actor.pose};
  std::vector<Firing> unheard;
  while (std::ssize(path) <= steps && body.playback.IsLive()) {
    StepBody(game_, type, {.yaw = body.motion.pose.yaw, .pitch = body.motion.pose.pitch}, true, body,
             unheard);
    path.push_back(body.motion.pose);
  }
  return path;
}

std::optional<MontageState> Animator::StateOf(ActorId actor) const {
  if (actor == pawn_ && pawn_montage_events_) return pawn_montage_events_->State();
  const auto follower = followers_.find(actor);
  return follower != followers_.end() ? follower->second.State() : std::nullopt;
}

}  // namespace throng
