#include "server/gameplay/requests/owner_writes.h"

namespace throng {

void OwnerWrites::Receive(PlayerId from, const PackedEdit& write) {
  // An honest write may cross the actor's destruction on the wire.
  if (!world_.Contains(write.actor)) return;
  const ActorType& type = world_.TypeOf(write.actor);
  const bool allowed = world_.OwnerOf(write.actor) == from &&
                       IndexOf(write.property) < type.properties.size() &&
                       type.Property(write.property).writer == Writer::kOwner;
  std::optional<Edit> edit = allowed ? UnpackEdit(type.Property(write.property), write.bytes) : std::nullopt;
  if (edit) {
    waiting_[{write.actor, write.property}].Merge(std::move(*edit));
  } else {
    ++refused_;
  }
}

void OwnerWrites::ApplyDue() {
  const ScriptBudget budget(hooks_.scheduler, Work::kOwnerWrites);
  auto write = waiting_.lower_bound(resume_at_);
  for (size_t left = waiting_.size(); left > 0 && budget.IsLeft(); --left) {
    if (write == waiting_.end()) write = waiting_.begin();
    write = Apply(write->first, write->second) ? waiting_.erase(write) : std::next(write);
  }
  resume_at_ = write == waiting_.end() ? Target{} : write->first;
}

bool OwnerWrites::Apply(const Target& target, const Edit& edit) {
  const auto [actor, property] = target;
  if (!world_.Contains(actor)) return true;
  const double rate = world_.TypeOf(actor).Property(property).writes_per_second;
  if (!limits_.Admit(target, RateLimit::Of(rate, kBunching), world_.Time())) return false;

  const Edit undo = UndoOf(target, edit);
  world_.Write(actor, property, edit);
  if (!hooks_.review_write(actor, property, undo) && world_.Contains(actor))
    world_.Write(actor, property, undo);
  return true;
}

Edit OwnerWrites::UndoOf(const Target& target, const Edit& edit) const {
  const size_t length = world_.LengthOf(target.first, target.second);
  Edit undo{.keep = static_cast<uint16_t>(length)};
  const auto remember = [&](size_t index) {
    if (index < length)
      undo.elements[static_cast<uint16_t>(index)] = world_.ReadElement(target.first, target.second, index);
  };
  for (const auto& [index, value] : edit.elements) remember(index);
  for (size_t index = edit.Kept(length); index < length; ++index) remember(index);
  return undo;
}

}  // namespace throng
