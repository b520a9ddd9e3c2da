#include "server/gameplay/ability_components.h"

#include <utility>

#include "common/base/prefetch.h"

namespace throng {
namespace {

std::vector<Amount> CurrentValues(const AbilityComponent& component) {
  std::vector<Amount> values;
  for (const AttributeAmount& start : component.Type().kit.attributes)
    values.push_back(component.Current(start.attribute).value_or(0));
  return values;
}

}  // namespace

// Begin-play comes before any other hook, so none hears of these.
void AbilityComponents::HandOutKit(ActorId actor) {
  const AbilityKit& kit = world_.TypeOf(actor).kit;
  if (kit == AbilityKit{}) return;
  Holder& holder = HolderOf(actor);
  for (const AbilityId ability : kit.abilities) {
    holder.grants[{ability, ""}] = 1;
    holder.component.SetGranted(ability, true);
  }
  for (const EffectId effect : holder.component.ApplyKit(actor)) FireCue(actor, effect, actor);
  for (size_t i = 0; i < kit.items.size(); ++i) holder.component.SetItem(i + 1, kit.items[i]);
  untold_.insert(actor);
  holder.component.ForgetSources();
  holder.attributes = CurrentValues(holder.component);
  holder.tags = holder.component.GetTags();
  Publish(holder);
}

void AbilityComponents::Change(ActorId actor, const std::function<void(AbilityComponent&)>& change) {
  untold_.insert(actor);
  ChangeUntold(actor, change);
}

void AbilityComponents::ChangeUntold(ActorId actor, const std::function<void(AbilityComponent&)>& change) {
  change(HolderOf(actor).component);
  Settle(actor);
}

void AbilityComponents::SetWindows(ActorId actor, const Windows& windows) {
  AbilityComponent& component = HolderOf(actor).component;
  if (component.GetWindows() == windows) return;
  component.SetWindows(windows);
  Settle(actor);
}

void AbilityComponents::Grant(ActorId actor, AbilityId ability, const std::string& source) {
  ++HolderOf(actor).grants[{ability, source}];
  Change(actor, [&](AbilityComponent& component) { component.SetGranted(ability, true); });
}

void AbilityComponents::Revoke(ActorId actor, AbilityId ability, const std::string& source) {
  auto& grants = HolderOf(actor).grants;
  const auto grant = grants.find({ability, source});
  if (grant == grants.end() || --grant->second > 0) return;
  grants.erase(grant);
  const auto other = grants.lower_bound({ability, ""});
  if (other != grants.end() && other->first.first == ability) return;
  Change(actor, [&](AbilityComponent& component) { component.SetGranted(ability, false); });
}

bool AbilityComponents::ApplyEffect(ActorId actor, EffectId effect, const EffectCause& cause) {
  bool applied = false;
  Change(actor, [&](AbilityComponent& component) {
    applied = component.Apply(effect, cause);
    if (applied) FireCue(actor, effect, cause.source);
  });
  return applied;
}

void AbilityComponents::ApplyEffects(ActorId actor, const std::vector<EffectId>& effects,
                                     const EffectCause& cause) {
  Change(actor, [&](AbilityComponent& component) {
    for (const EffectId effect : component.ApplyAll(effects, cause)) FireCue(actor, effect, cause.source);
  });
}

void AbilityComponents::FireCue(ActorId actor, EffectId effect, ActorId source, uint32_t request) {
  if (world_.Game().Effect(effect).cue.empty()) return;
  const PlayerId predictor = request != 0 ? world_.OwnerOf(actor) : PlayerId{};
  world_.Notify(
      {Recipients::ForegroundOf(actor, predictor), ability_message::CueFired{actor, effect, source}});
  if (predictor)
    world_.Notify({Recipients::Only(predictor), ability_message::CueFired{actor, effect, source, request}});
}

void AbilityComponents::Tick() {
  std::vector<ActorId> due;
  for (const auto& [tick, actor] : schedule_) {
    if (tick > TickAtOrBefore(world_.Now())) break;
    due.push_back(actor);
  }
  PrefetchAll(due);
  const ScriptBudget budget(hooks_.scheduler, Work::kEffects);
  while (!schedule_.empty() && schedule_.begin()->first <= TickAtOrBefore(world_.Now()) && budget.IsLeft()) {
    const ActorId actor = schedule_.extract(schedule_.begin()).value().second;
    holders_[actor.slot]->scheduled = kNeverTick;
    if (world_.Contains(actor)) Settle(actor);
  }
}

void AbilityComponents::Retune(Revision before) {
  for (const ActorId actor : world_.Actors()) {
    if (!world_.Contains(actor) || !Has(actor)) continue;
    AbilityComponent tuned = Of(actor);
    tuned.Retune(before);
    if (tuned.State() == Of(actor).State()) continue;
    // The body takes the same numbers by itself, on a step that its owner knows.
    if (std::optional<MovementSources>& told = HolderOf(actor).movement) {
      const GameDefinition& game = world_.Game();
      told->attributes =
          Retuned(game.Tuned(tuned.Type(), before), game.Tuned(tuned.Type()), told->attributes);
      for (ActiveEffect& active : told->effects) {
        if (active.TakesTunings()) active.cause.revision = game.tunings.current;
      }
    }
    Change(actor, [&](AbilityComponent& component) { component.Retune(before); });
  }
}

void AbilityComponents::RepeatLinkedAttributes() {
  for (const ActorId actor : world_.Actors()) {
    if (!Has(actor) || !HolderOf(actor).movement) continue;
    const MovementSources now(Of(actor));
    MovementSources unknown = now;
    unknown.attributes = {};
    on_movement(actor, unknown, now);
  }
}

void AbilityComponents::ListRevisions(RevisionSet& used) const {
  for (const std::unique_ptr<Holder>& holder : holders_) {
    if (!holder || !world_.Contains(holder->actor)) continue;
    for (const ActiveEffect& active : holder->component.State().effects)
      used.set(IndexOf(active.cause.revision.value_or(Revision{})));
  }
}

void AbilityComponents::SendToOwners() {
  for (const ActorId actor : std::exchange(untold_, {})) {
    if (!world_.Contains(actor) || !world_.OwnerOf(actor)) continue;
    const Holder& holder = HolderOf(actor);
    world_.Notify({Recipients::Only(world_.OwnerOf(actor)),
                   ability_message::AbilitiesChanged{actor, holder.answered, holder.component.State()}});
  }
}

void AbilityComponents::SendAgain(ActorId actor) {
  if (Has(actor)) untold_.insert(actor);
}

void AbilityComponents::PrefetchAll(std::span<const ActorId> actors) const {
  const auto for_each_holder = [&](const auto& visit) {
    for (const ActorId actor : actors) {
      if (actor.slot < holders_.size() && holders_[actor.slot]) visit(*holders_[actor.slot]);
    }
  };
  for_each_holder([](const Holder& holder) { Prefetch(&holder); });
  on_prefetch(actors);
  for_each_holder([](const Holder& holder) {
    const AbilityState& state = holder.component.State();
    PrefetchItems(state.bases);
    PrefetchItems(state.effects);
    PrefetchItems(state.granted);
    PrefetchItems(state.cooldowns);
    PrefetchItems(state.items);
    PrefetchItems(holder.attributes);
  });
}

AbilityComponents::Holder& AbilityComponents::HolderOf(ActorId actor) {
  if (actor.slot >= holders_.size()) holders_.resize(actor.slot + 1U);
  std::unique_ptr<Holder>& holder = holders_[actor.slot];
  const TickNumber now = TickAtOrBefore(world_.Now());
  if (!holder || holder->actor != actor) {
    if (holder) schedule_.erase({holder->scheduled, holder->actor});
    const AbilityComponent fresh(world_.Game(), world_.TypeOf(actor), now);
    holder = std::make_unique<Holder>(Holder{
        .actor = actor, .component = fresh, .attributes = CurrentValues(fresh), .tags = fresh.GetTags()});
    if (!fresh.Type().movement_links.IsEmpty()) holder->movement.emplace(fresh);
  }
  holder->component.Advance(now);
  return *holder;
}

void AbilityComponents::Publish(Holder& holder) {
  if (const TickNumber next = holder.component.NextEvent(); next != holder.scheduled) {
    if (holder.scheduled != kNeverTick) schedule_.erase({holder.scheduled, holder.actor});
    if (next != kNeverTick) schedule_.emplace(next, holder.actor);
    holder.scheduled = next;
  }

  if (std::optional<MovementSources>& movement = holder.movement) {
    const MovementSources before =
        std::exchange(*movement, MovementSources(holder.component, holder.component.TakeApplications()));
    on_movement(holder.actor, before, *movement);
  }
  const TagSet tags = holder.component.GetTags();
  const ActorType& type = holder.component.Type();
  for (const auto& [attribute, start] : type.kit.attributes) {
    if (const std::optional<size_t> word = type.layout.WordOf(attribute))
      world_.SetWord(
          holder.actor, *word,
          world_.Game().Attribute(attribute).Quantise(holder.component.Current(attribute).value_or(0)));
  }
  for (size_t word = type.layout.first_tag_word; word < type.layout.words.size(); ++word)
    world_.SetWord(holder.actor, word, TagWord(tags, word - type.layout.first_tag_word));
}

// A hook may change the actor again, so each hears the difference as it is by then. A slot rests after a
// destroy, so the holder outlasts this.
void AbilityComponents::Settle(ActorId actor) {
  Holder& holder = HolderOf(actor);
  Publish(holder);
  on_change(actor);
  for (size_t i = 0; i < holder.attributes.size() && world_.Contains(actor); ++i) {
    const AttributeId attribute = holder.component.Type().kit.attributes[i].attribute;
    const Amount old = std::exchange(holder.attributes[i], holder.component.Current(attribute).value_or(0));
    if (old != holder.attributes[i])
      hooks_.attribute_changed(actor, attribute, old,
                               holder.component.SourceOfChange(i, holder.attributes[i] < old));
  }
  holder.component.ForgetSources();
  TagSet tags = holder.component.GetTags();
  for (size_t tag = 0; tags != holder.tags && tag < kMaxTags && world_.Contains(actor); ++tag) {
    if (tags.test(tag) == holder.tags.test(tag)) continue;
    holder.tags.flip(tag);
    hooks_.tag_changed(actor, static_cast<TagId>(tag), tags[tag]);
    tags = holder.component.GetTags();
  }
}

}  // namespace throng
