#include "client/replica/state_receiver.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// Returns whether `slots` had to change.
bool Remember(const Snapshot& snapshot, std::vector<Slot>& slots) {
  if (std::ranges::equal(snapshot.members, slots, {}, &Snapshot::Member::slot)) return false;
  slots.resize(snapshot.members.size());
  std::ranges::transform(snapshot.members, slots.begin(), &Snapshot::Member::slot);
  return true;
}

}  // namespace

StateReceiver::StateReceiver(const GameTypes& game, Replica& replica, FrameNumber first_frame, bool decode)
    : replica_(replica),

      newest_frame_(first_frame),
      foreground_(game, Level::kForeground, decode, counts_),
      midground_(game, Level::kMidground, decode, counts_),
      background_(game, decode, counts_, [this](size_t slice, const Slice& state) {
        const SliceContents& contents = state.Contents();
        slowness_ = state.Slowness();
        newest_by_level_.background = std::max(newest_by_level_.background, contents.frame);
        replica_.Apply(contents, slice * kSliceSlots, 0, kSliceSlots);
      }) {}

void StateReceiver::Succeed(const StateReceiver& earlier) {
  newest_by_level_ = earlier.newest_by_level_;
  near_actors_ = earlier.near_actors_;
  placed_ = earlier.placed_;
  actors_added_ = true;
  earlier_updates_ = earlier.UpdatesReceived();
}

bool StateReceiver::Receive(Level level, Bytes bytes, int64_t stream_position) {
  counts_.messages += 8 * bytes.size();
  if (level != Level::kBackground) return ReceiveSnapshot(level, bytes, stream_position);
  const std::optional<message::Background> message = DecodeBackground(bytes);
  return message && background_.Receive(*message);
}

bool StateReceiver::ReceiveSnapshot(Level level, Bytes bytes, int64_t stream_position) {
  const std::optional<message::Snapshot> message = DecodeSnapshot(bytes);
  if (!message) return false;
  const FrameNumber frame = Unwrap(message->frame, newest_frame_);
  SnapshotReceiver& receiver = level == Level::kForeground ? foreground_ : midground_;
  if (!receiver.HasCodebook(message->codebook) || frame.value < 0 || newest_frame_ - frame >= kHistoryFrames)
    return true;
  newest_frame_ = std::max(newest_frame_, frame);
  newest_by_level_[level] = std::max(newest_by_level_[level], frame);

  const int64_t needs = message->needs ? Unwrap(*message->needs, stream_position) : stream_position;
  const auto [malformed, decoded] = receiver.Receive(*message, frame, needs);
  if (decoded != nullptr) replica_.Apply(*decoded, level, frame);
  return !malformed;
}

bool StateReceiver::AddCodes(Level level, Bytes codes) {
  if (level == Level::kBackground) return background_.AddOdds(codes);
  return (level == Level::kForeground ? foreground_ : midground_).AddCodebook(codes);
}

void StateReceiver::CatchUp(Slot slot) {
  actors_added_ = true;
  RefreshFromBackground(slot);
}

void StateReceiver::UpdateLevels(int64_t stream_position) {
  const SnapshotReceiver::Entry* foreground = foreground_.Newest(stream_position);
  const SnapshotReceiver::Entry* midground = midground_.Newest(stream_position);
  if (foreground == nullptr || midground == nullptr) return;
  placed_frame_ = foreground->frame;
  const bool foreground_changed = Remember(foreground->whole, placed_slots_.foreground);
  const bool midground_changed = Remember(midground->whole, placed_slots_.midground);
  if (std::exchange(actors_added_, false) || foreground_changed || midground_changed)
    PlaceAll(*foreground, *midground);
}

// The midground's snapshots list the foreground's members too, so a swap between the two is one change.
void StateReceiver::PlaceAll(const SnapshotReceiver::Entry& foreground,
                             const SnapshotReceiver::Entry& midground) {
  before_.swap(near_actors_);
  near_actors_.clear();
  for (const ActorId actor : before_) placed_[actor.slot] = {};
  for (const auto& [level, entry] :
       {std::pair(Level::kForeground, &foreground), std::pair(Level::kMidground, &midground)}) {
    for (size_t i = 0; i < entry->whole.members.size(); ++i) {
      const StateUpdate update = StateUpdateOf(entry->whole, i, level, entry->frame);
      if (update.slot >= placed_.size()) placed_.resize(update.slot + 1U);
      if (placed_[update.slot]) continue;
      if (const ActorId actor = replica_.Place(update)) near_actors_.push_back(placed_[actor.slot] = actor);
    }
  }
  for (const ActorId actor : before_) {
    if (placed_[actor.slot] == actor) continue;
    replica_.Demote(actor);
    RefreshFromBackground(actor.slot);
  }
}

// A slice at rest sends nothing more, so its last word on an actor may have to be read again.
void StateReceiver::RefreshFromBackground(Slot slot) {
  const size_t row = slot % kSliceSlots;
  if (const SliceContents* contents = background_.ContentsOf(slot / kSliceSlots))
    replica_.Apply(*contents, slot - row, row, row + 1);
}

PerLevel<double> StateReceiver::UpdatesReceived() const {
  return {earlier_updates_.background + background_.RoundsPerSlice(),
          earlier_updates_.midground + static_cast<double>(midground_.CompleteCount()),
          earlier_updates_.foreground + static_cast<double>(foreground_.CompleteCount())};
}

}  // namespace throng
