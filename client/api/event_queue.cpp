#include "client/api/event_queue.h"

#include "client/animation/montage_parts.h"
#include "common/abilities/validation.h"

namespace throng::api {

class EventQueue::AbilityHooks final : public Ability {
 public:
  explicit AbilityHooks(EventQueue& queue) : queue_(queue) {}

  void ExecuteOwner(Execution& execution) override { queue_.Begin(execution, true); }
  void ExecuteRemote(Execution& execution) override { queue_.Begin(execution, false); }
  void OnSignal(const Execution& execution, std::string_view name) override {
    queue_.Note(THRONG_EVENT_ABILITY_SIGNALLED, execution, name);
  }
  void OnEnd(const Execution& execution, Ending ending) override {
    queue_.Note(THRONG_EVENT_ABILITY_ENDED, execution, NameOf(ending));
    queue_.running_.erase(&execution);
  }

 private:
  EventQueue& queue_;
};

// Adds the events that stand for one of the client's.
class EventQueue::Translator {
 public:
  Translator(EventQueue& queue, ExportedData& exports)
      : queue_(queue), out_(exports), game_(queue.client_->Game()), pawn_(queue.client_->Pawn()) {}

  void operator()(const on::Welcomed& /*welcomed*/) { Add(THRONG_EVENT_WELCOMED); }
  void operator()(const on::Ready& /*ready*/) { Add(THRONG_EVENT_READY); }
  void operator()(const on::Disconnected& e) {
    Change(Add(THRONG_EVENT_DISCONNECTED), {}, e.text).detail = out_.Text(NameOf(e.reason));
  }
  void operator()(const on::Reconnecting& /*reconnecting*/) { Add(THRONG_EVENT_RECONNECTING); }
  void operator()(const on::Resumed& e) { Add(THRONG_EVENT_RESUMED).index = e.missed_calls; }
  void operator()(const on::Tuned& /*tuned*/) { Add(THRONG_EVENT_TUNED); }
  void operator()(const on::Possessed& e) {
    Add(THRONG_EVENT_POSSESSED, e.pawn).pose = Export(queue_.client_->GetPose(e.pawn).value_or(Pose{}));
  }

  void operator()(const on::Spawned& e) {
    queue_.types_[e.actor] = e.type;
    Add(THRONG_EVENT_SPAWNED, e.actor, &game_.Type(e.type).name).pose = Export(e.pose);
  }
  void operator()(const on::Destroyed& e) {
    queue_.types_.erase(e.actor);
    Add(THRONG_EVENT_DESTROYED, e.actor);
  }
  void operator()(const on::LevelChanged& e) {
    Change(Add(THRONG_EVENT_LEVEL_CHANGED, e.actor), static_cast<int64_t>(e.from),
           static_cast<int64_t>(e.to));
  }
  void operator()(const on::Teleported& e) {
    Add(THRONG_EVENT_TELEPORTED, e.actor).pose = Export(queue_.client_->GetPose(e.actor).value_or(Pose{}));
  }
  void operator()(const on::PawnPlaced& e) { Add(THRONG_EVENT_PAWN_PLACED, pawn_).pose = Export(e.pose); }

  void operator()(const on::PropertyChanged& e) {
    Change(Add(THRONG_EVENT_PROPERTY_CHANGED, e.actor, PropertyName(e.actor, e.property)), e.from, e.to);
  }
  void operator()(const on::ArrayChanged& e) {
    for (const auto* elements : {&e.changed, &e.removed}) {
      for (const auto& [index, from, to] : *elements)
        Change(Add(THRONG_EVENT_ELEMENT_CHANGED, e.actor, PropertyName(e.actor, e.property)), from, to)
            .index = static_cast<uint32_t>(index);
    }
  }
  void operator()(const on::MapChanged& e) {
    for (const auto& [key, from, to] : e.entries)
      Change(Add(THRONG_EVENT_ENTRY_CHANGED, e.actor, PropertyName(e.actor, e.property)), from, to).key =
          out_.Of(key);
  }
  void operator()(const on::Revealed& e) { Change(Add(THRONG_EVENT_REVEALED, e.actor), {}, e.is_revealed); }
  void operator()(const on::AttachmentChanged& e) {
    Add(THRONG_EVENT_ATTACHED, e.actor).source = e.parent.Packed();
  }
  void operator()(const on::Called& e) {
    Add(THRONG_EVENT_CALLED, e.actor, &game_.Type(e.type).Rpc(e.rpc).name).value = out_.Of(e.arguments);
  }
  void operator()(const on::CallRefused& e) {
    Add(THRONG_EVENT_CALL_REFUSED, e.actor, &game_.Type(e.type).Rpc(e.rpc).name).detail =
        out_.Text(NameOf(e.reason));
  }

  void operator()(const on::AttributeChanged& e) {
    Change(Add(THRONG_EVENT_ATTRIBUTE_CHANGED, e.actor, &game_.Attribute(e.attribute).name), e.from, e.to);
  }
  void operator()(const on::TagChanged& e) {
    Change(Add(THRONG_EVENT_TAG_CHANGED, e.actor, &game_.tags[IndexOf(e.tag)].name), {}, e.present);
  }
  void operator()(const on::AbilityGrantChanged& e) {
    Change(Add(THRONG_EVENT_GRANT_CHANGED, e.actor, AbilityName(e.ability)), {}, e.granted);
  }
  void operator()(const on::InventoryChanged& e) { Add(THRONG_EVENT_INVENTORY_CHANGED, e.actor); }
  void operator()(const on::CooldownStarted& e) {
    Add(THRONG_EVENT_COOLDOWN_STARTED, e.actor, AbilityName(e.ability)).seconds = ToSeconds(e.left);
  }
  void operator()(const on::CooldownEnded& e) {
    Add(THRONG_EVENT_COOLDOWN_ENDED, e.actor, AbilityName(e.ability));
  }
  void operator()(const on::AimingChanged& e) {
    Change(Add(THRONG_EVENT_AIMING_CHANGED, pawn_, AbilityName(e.ability)), {}, e.active);
  }
  void operator()(const on::AbilityJudged& e) {
    Add(THRONG_EVENT_ABILITY_JUDGED, pawn_, AbilityName(e.ability)).detail = out_.Text(NameOf(e.verdict));
  }
  void operator()(const on::Cue& e) {
    throng_event& event = Add(THRONG_EVENT_CUE, e.actor, &game_.effects[IndexOf(e.effect)].cue);
    event.detail = game_.effects[IndexOf(e.effect)].name.c_str();
    event.source = e.source.Packed();
    event.is_predicted = e.predicted ? 1 : 0;
  }

  // The hooks tell of these, and of predicted executions too.
  void operator()(const on::AbilityExecuted& /*executed*/) {}
  void operator()(const on::AbilitySignalled& /*signalled*/) {}
  void operator()(const on::AbilityEnded& /*ended*/) {}
  void operator()(const Moment& moment) {
    throng_event& event = Add(moment.kind, moment.cast.caster, AbilityName(moment.cast.ability));
    event.detail = out_.Text(moment.detail);
    event.value = out_.Of(moment.cast.parameters);
    event.target = out_.Of(moment.cast.target);
    event.seconds = ToSeconds(moment.cast.sync_time);
    event.execution = moment.execution;
    event.is_predicted = moment.is_predicted ? 1 : 0;
  }

  void operator()(const on::MontageStarted& e) {
    AddPlay(THRONG_EVENT_MONTAGE_STARTED, e.actor, e.state).seconds = e.blend;
  }
  void operator()(const on::MontageSectionChanged& e) {
    AddPlay(THRONG_EVENT_MONTAGE_SECTION, e.actor, e.state);
  }
  void operator()(const on::MontageActionFired& e) {
    throng_event& event = Add(THRONG_EVENT_MONTAGE_ACTION, e.actor, MontageName(e.montage));
    event.detail = ActionOf(game_, e).name.c_str();
    event.index = static_cast<uint32_t>(e.action);
  }
  void operator()(const on::MontageBlendingOut& e) {
    Add(THRONG_EVENT_MONTAGE_BLENDING_OUT, e.actor, MontageName(e.montage)).seconds = e.blend;
  }
  void operator()(const on::MontageEnded& e) {
    Change(Add(THRONG_EVENT_MONTAGE_ENDED, e.actor, MontageName(e.montage)), {}, e.completed).seconds =
        e.blend;
  }
  void operator()(const on::MontageMissed& e) {
    Add(THRONG_EVENT_MONTAGE_MISSED, e.actor, MontageName(e.montage));
  }
  void operator()(const on::MontageHeldTooLong& e) {
    Add(THRONG_EVENT_MONTAGE_HELD_TOO_LONG, e.actor, MontageName(e.montage));
  }

 private:
  // A name is the game's own, and so lasts.
  throng_event& Add(int32_t kind, ActorId actor = {}, const std::string* name = nullptr) {
    return queue_.events_.emplace_back(
        throng_event{kind, actor.Packed(), name != nullptr ? name->c_str() : "", ""});
  }
  throng_event& AddPlay(int32_t kind, ActorId actor, const MontageState& state) {
    throng_event& event = Add(kind, actor, MontageName(state.montage));
    event.montage = out_.Of(game_, state);
    return event;
  }
  throng_event& Change(throng_event& event, const std::optional<Value>& from,
                       const std::optional<Value>& to) {
    if (from) event.old_value = out_.Of(*from);
    if (to) event.value = out_.Of(*to);
    return event;
  }

  const std::string* AbilityName(std::optional<AbilityId> id) const {
    return id ? &game_.abilities[IndexOf(*id)].name : nullptr;
  }
  const std::string* MontageName(std::optional<MontageId> id) const {
    return id ? &game_.montages[IndexOf(*id)].name : nullptr;
  }
  const std::string* PropertyName(ActorId actor, PropertyId id) const {
    const auto type = queue_.types_.find(actor);
    return type != queue_.types_.end() ? &game_.Type(type->second).Property(id).name : nullptr;
  }

  EventQueue& queue_;
  ExportedData& out_;
  const GameDefinition& game_;
  ActorId pawn_;
};

void EventQueue::Attach(Client& client) {
  client_ = &client;
  client.SetAbilityFactory([this](AbilityId /*any*/) { return std::make_unique<AbilityHooks>(*this); });
}

void EventQueue::BeginUpdate() {
  events_.clear();
  polled_ = 0;
  is_updating_ = true;
}

void EventQueue::EndUpdate(ExportedData& exports) {
  is_updating_ = false;
  Translator translate(*this, exports);
  const std::vector<Moment> moments = std::exchange(moments_, {});
  const std::span<const ClientEvent> events = client_->Events();
  auto moment = moments.begin();
  for (size_t done = 0; done <= events.size(); ++done) {
    for (; moment != moments.end() && moment->events_before <= done; ++moment) translate(*moment);
    if (done < events.size()) std::visit(translate, events[done]);
  }
}

Execution* EventQueue::FindExecution(throng_execution number) const {
  const auto found =
      std::ranges::find(running_, number, [](const auto& entry) { return entry.second.number; });
  return found != running_.end() ? found->second.execution : nullptr;
}

void EventQueue::Begin(Execution& execution, bool is_predicted) {
  last_number_ = std::max(last_number_ + 1, 1U);
  running_[&execution] = {&execution, last_number_, is_predicted};
  if (is_predicted) last_predicted_ = last_number_;
  Note(THRONG_EVENT_ABILITY_STARTED, execution);
  if (client_->Game().Ability(execution.ability).sync_delay > Duration::zero())
    execution.WaitForSync([this, &execution] { Note(THRONG_EVENT_ABILITY_SYNCED, execution); });
}

void EventQueue::Note(int32_t kind, const Execution& execution, std::string_view detail) {
  const auto running = running_.find(&execution);
  if (running == running_.end()) return;
  moments_.push_back({is_updating_ ? client_->Events().size() : 0, kind, running->second.number,
                      running->second.is_predicted, static_cast<const Cast&>(execution),
                      std::string(detail)});
}

}  // namespace throng::api
