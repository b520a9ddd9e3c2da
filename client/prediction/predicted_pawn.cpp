#include "client/prediction/predicted_pawn.h"

#include <algorithm>

#include "common/abilities/validation.h"

namespace throng {

void PredictedPawn::Possess(const Possession& possession) {
  if (possession_.pawn) keeps_yaw_ = false;
  possession_ = possession;
  pose_.reset();
  body_ = {.loaded_maps = body_.loaded_maps, .colliders = body_.colliders};
  repeatable_ = 0;
  commands_.clear();
  serial_.reset();
  teleports_ = 0;
  has_teleported_ = false;
  turned_to_.reset();
}

// The server forgets the moves that it had.
void PredictedPawn::Pause() {
  is_paused_ = true;
  repeatable_ = 0;
}

void PredictedPawn::FollowTunings() {
  for (Made& made : history_) StopIfForgotten(game_, made.body.playback);
  StopIfForgotten(game_, body_.playback);
  Report();
}

void PredictedPawn::SetInput(const MoveInput& input) {
  keeps_yaw_ |= !IsPlaced();
  const bool unsent_jump = input_.jump;
  input_ = input;
  input_.jump |= unsent_jump;
  input_.pitch = ClampPitch(input.pitch);
  pose_.reset();
}

bool PredictedPawn::SetPose(const Pose& pose) {
  if (!IsPlaced() || !Type().IsOwnerMoved()) return false;
  pose_ = !IsRestrained(body_) ? pose : body_.motion.pose;
  return true;
}

void PredictedPawn::Follow(const Pose& pose) { body_.motion = RestingAt(pose); }

Motion PredictedPawn::RestingAt(const Pose& pose) const {
  return MotionAt(TerrainOf(game_, body_), Type().movement.value_or(MovementTuning{}), pose);
}

void PredictedPawn::Step() {
  const bool is_restrained = IsRestrained(body_);
  Made& made = At(++step_);
  made = {pose_ ? MoveInput{.yaw = pose_->yaw, .pitch = ClampPitch(pose_->pitch)} : input_, 0, pose_};
  made.input.yaw = std::exchange(turned_to_, std::nullopt).value_or(made.input.yaw);
  input_.jump = false;
  Run(made);

  repeatable_ = std::min(repeatable_ + 1, kMaxMovesPerInput);
  oldest_ = std::max(oldest_, step_ - kHistorySteps + 1);
  while (!commands_.empty() && commands_.front().step <= oldest_) commands_.pop_front();
  if (is_restrained && pose_) ReportPlacement();
  Report();
}

void PredictedPawn::Run(Made& made) {
  const std::optional<Pose> given =
      IsMovedByServer(Type(), body_) || body_.is_attached ? std::nullopt : made.pose;
  previous_ = body_.motion.pose;
  StepBody(game_, Type(), made.input, !given, body_, fired_, &cache_);
  if (given) body_.motion = RestingAt(*given);
  made.body = body_;
  made.checksum = Checksum(Type(), body_);
}

void PredictedPawn::Fill(message::Input& input) const {
  input.possession = possession_.number;
  input.newest_move = Wrap(step_);
  input.move_count = repeatable_;
  for (size_t i = 0; i < repeatable_; ++i) {
    const Made& made = At(step_ - static_cast<int64_t>(repeatable_ - 1 - i));
    input.moves[i] = made.input;
    input.checksum = made.checksum;
  }
  if (CanStep() && Type().IsOwnerMoved()) input.claim = {body_.motion.pose, body_.placement};
}

bool PredictedPawn::Order(uint32_t request, const MontageOrder& order, std::optional<AbilityId> ability) {
  if (!Apply(game_, order, body_.playback, body_.revision)) return false;
  commands_.push_back({step_ + 1, request, order, ability});
  Report();
  return true;
}

void PredictedPawn::Change(uint32_t request, const MovementChange& change) {
  if (!body_.effects || change.IsEmpty()) return;
  Apply(game_, Type(), change, body_);
  commands_.push_back({step_ + 1, request, change});
}

Pose PredictedPawn::Facing(Vec3 position) const {
  if (!MayTurn(game_, Type(), body_)) return {position, body_.motion.pose.yaw, body_.motion.pose.pitch};
  return pose_ ? Pose{position, pose_->yaw, pose_->pitch} : Pose{position, input_.yaw, input_.pitch};
}

void PredictedPawn::Reject(uint32_t request) {
  const auto first = std::ranges::find(commands_, request, &Command::request);
  if (first == commands_.end()) return;
  const int64_t from = first->step - 1;
  std::erase_if(commands_, [&](const Command& command) { return command.request == request; });
  ++corrections_;
  Replay(from, At(from).body, false);
}

bool PredictedPawn::Take(const Correction& correction) {
  // It may have overtaken the tuning that it names. Then another follows.
  Body body = correction.body;
  StopIfForgotten(game_, body.playback);
  if (!IsValid(body, game_)) return false;
  if (!possession_.pawn || correction.possession != possession_.number) return true;
  const bool is_first = !serial_;
  // A later one may overtake the first, which is then out of date.
  if (serial_ && static_cast<int16_t>(correction.serial - *serial_) <= 0) return true;
  serial_ = correction.serial;
  is_paused_ = false;
  if (is_first && !std::exchange(keeps_yaw_, false)) input_.yaw = correction.body.motion.pose.yaw;

  const int64_t named = correction.step ? Unwrap(*correction.step, step_) : step_;
  const int64_t step = IsBetween(named, oldest_, step_) ? named : step_;
  const Body& expected = At(step).body;
  body.colliders = body_.colliders;
  if (body.effects)
    body.effects = Type().movement_links.IsEmpty()
                       ? nullptr
                       : Evaluate(game_, game_.Tuned(Type(), body.revision), *body.effects);
  const bool placed = is_first || body.placement != expected.placement;
  const bool overrules = placed || IsMovedByServer(Type(), body) || IsRestrained(expected);
  if (!overrules) body.motion = expected.motion;
  // One that only sets the colliders' clock, or tells of a tuning to come, has found no mistake.
  Body on_time = expected;
  on_time.clock = body.clock;
  on_time.next_revision = body.next_revision;
  on_time.steps_to_next = body.steps_to_next;
  corrections_ += !is_first && Checksum(Type(), body) != Checksum(Type(), on_time) ? 1 : 0;

  // A request that came late to the server is still to happen.
  std::erase_if(commands_,
                [&](const Command& c) { return c.step <= step && c.request <= correction.answered; });
  for (Command& command : commands_) command.step = std::max(command.step, step + 1);
  oldest_ = step;

  const bool teleported = std::exchange(teleports_, correction.teleports) != correction.teleports;
  has_teleported_ |= teleported;
  if (teleported && correction.turned_to) Turn(*correction.turned_to, step);

  ListFired(game_, body.playback, fired_);
  Replay(step, body, overrules && Type().IsOwnerMoved());
  // An impulse places an owner-moved pawn too, and that is eased.
  if (is_first || teleported || (placed && body.carried == 0)) error_ = {};
  if (overrules && Type().IsOwnerMoved()) {
    if (placed && body.carried == 0) input_.yaw = body_.motion.pose.yaw;
    ReportPlacement();
  }
  return true;
}

// The server makes the moves that are on their way with this yaw too.
void PredictedPawn::Turn(Angle yaw, int64_t after_step) {
  for (int64_t step = after_step + 1; step <= step_; ++step) At(step).input.yaw = yaw;
  turned_to_ = input_.yaw = yaw;
}

// The server has ignored the poses that were claimed since it `placed` the pawn, so those are not made again.
void PredictedPawn::Replay(int64_t from, const Body& body, bool placed) {
  const Pose before = body_.motion.pose;
  body_ = At(from).body = body;
  At(from).checksum = Checksum(Type(), body_);
  if (from == step_) previous_ = body_.motion.pose;

  auto command = std::ranges::find_if(commands_, [&](const Command& c) { return c.step > from; });
  for (int64_t step = from + 1;; ++step) {
    for (; command != commands_.end() && command->step == step; ++command) Redo(*command);
    if (step > step_) break;
    if (placed) At(step).pose = body_.motion.pose;
    Run(At(step));
  }
  // Facing is the player's own, and is never eased.
  const Pose& after = body_.motion.pose;
  error_.Hide({before.position, after.yaw, after.pitch}, after, static_cast<double>(step_));
  Report();
}

// As the server will: what a press plays, if anything, depends on what the pawn is doing by then.
void PredictedPawn::Redo(const Command& command) {
  if (const auto* change = std::get_if<MovementChange>(&command.action))
    return Apply(game_, Type(), *change, body_);
  MontageOrder order = std::get<MontageOrder>(command.action);
  if (auto* start = std::get_if<order::Play>(&order)) {
    if (body_.playback.phase != MontagePhase::kNone && start->key == body_.playback.key) return;
    if (command.ability) {
      const BodyStatus status = BodyStatusFor(game_, *command.ability, body_);
      if (!Permits(status, game_.Ability(*command.ability))) return;
      start->attack = status.attack;
      start->play = MontageOf(game_, *command.ability, status).value_or(start->play);
    }
  }
  Apply(game_, order, body_.playback, body_.revision);
}

void PredictedPawn::ReportPlacement() {
  if (pose_) pose_ = body_.motion.pose;
  events_.emplace_back(on::PawnPlaced{body_.motion.pose});
}

void PredictedPawn::Report() {
  on_playback(fired_);
  fired_.clear();
}

Pose PredictedPawn::Drawn(double fraction) const {
  if (pose_ && !IsRestrained(body_)) return *pose_;
  return error_.AddTo(Blend(previous_, body_.motion.pose, fraction),
                      static_cast<double>(step_) + fraction - 1);
}

}  // namespace throng
