// Random effects, applied at random, against the rules as docs/abilities.md states them.
#include <rapidcheck.h>

#include "common/abilities/ability_component.h"
#include "common/base/random.h"
#include "tests/support/games.h"

namespace throng {
namespace {

// The model looks at every moment. A tick and 5 ms are both whole numbers of them.
constexpr int kMomentsPerSecond = 600;
constexpr int kMomentsPerTick = kMomentsPerSecond / kTicksPerSecond;
constexpr int kModelEffects = 6;
constexpr int kModelMax = 500;

enum ModelAttribute : uint8_t { kCap, kLife };

struct ModelEffect {
  int duration = 0;
  int period = 0;
  std::vector<std::pair<ModelAttribute, int>> additions;
  std::string stacking;
  int max_stacks = 1;
  bool by_source = false;
  bool is_meal = false;
  bool removes_meals = false;

  static ModelEffect Any(Random& random) {
    const auto up_to = [&](uint32_t most) { return 1 + static_cast<int>(random.Below(most)); };
    ModelEffect effect{.duration = random.Chance(0.7) ? 3 * up_to(400) : 0,
                       .stacking = std::array{"Refresh", "KeepTime", "Independent"}[random.Below(3)],
                       .max_stacks = up_to(3),
                       .by_source = random.Chance(0.3),
                       .is_meal = random.Chance(0.3),
                       .removes_meals = random.Chance(0.2)};
    if (effect.duration > 0 && random.Chance(0.5)) effect.period = 3 * up_to(100);
    for (int count = up_to(3); count > 0; --count) {
      const ModelAttribute attribute = random.Chance(0.3) ? kCap : kLife;
      effect.additions.emplace_back(attribute, up_to(160) - 80);
    }
    return effect;
  }

  std::string Toml() const {
    const auto seconds = [](int moments) { return std::to_string(1.0 * moments / kMomentsPerSecond); };
    std::string toml = "Modifiers = [";
    for (const auto& [attribute, amount] : additions) {
      toml += attribute == kCap ? "{ Attribute = 'Cap', Add = " : "{ Attribute = 'Life', Add = ";
      toml += std::to_string(amount) + " },";
    }
    toml += is_meal ? "]\nTags = ['Meal']\n" : "]\n";
    if (removes_meals) toml += "Removes = ['Meal']\n";
    if (duration == 0) return toml;
    return toml + "Duration = " + seconds(duration) + "\nPeriod = " + seconds(period) + "\nStacking = '" +
           stacking + "'\nMaxStacks = " + std::to_string(max_stacks) +
           (by_source ? "\nStacksBySource = true\n" : "\n");
  }
};

class EffectsModel {
 public:
  void Apply(const ModelEffect& effect, int source) {
    Instance fresh{&effect, source, 1, effect.duration, effect.period};
    if (effect.removes_meals) {
      for (const Instance& old : lasting_) {
        if (old.effect == &effect && effect.is_meal) fresh.to_beat = old.to_beat;
      }
      std::erase_if(lasting_, [](const Instance& old) { return old.effect->is_meal; });
    }
    effect.duration == 0 ? Act(fresh) : Add(fresh);
    ClampBases();
  }

  void PassMoment() {
    for (Instance& instance : lasting_) {
      if (instance.effect->period == 0 || --instance.to_beat > 0) continue;
      instance.to_beat = instance.effect->period;
      Act(instance);
      ClampBases();
    }
    for (Instance& instance : lasting_) --instance.to_end;
    std::erase_if(lasting_, [](const Instance& instance) { return instance.to_end == 0; });
    ClampBases();
  }

  int Base(ModelAttribute attribute) const { return bases_[attribute]; }
  int Current(ModelAttribute attribute) const {
    return std::clamp(bases_[attribute] + Sum(attribute, false), 0, Ceiling(attribute));
  }
  int Stacks(const ModelEffect& effect) const {
    int stacks = 0;
    for (const Instance& instance : lasting_) stacks += instance.effect == &effect ? instance.stacks : 0;
    return stacks;
  }

 private:
  struct Instance {
    const ModelEffect* effect;
    int source;
    int stacks;
    int to_end;
    int to_beat;
  };

  void Add(Instance fresh) {
    const ModelEffect& effect = *fresh.effect;
    const auto is_same = [&](const Instance& old) {
      return old.effect == &effect && (!effect.by_source || old.source == fresh.source);
    };
    const bool apart = effect.stacking == "Independent";
    if (apart && effect.period > effect.duration && std::ranges::any_of(lasting_, is_same))
      fresh.to_beat = std::ranges::find_if(lasting_, is_same)->to_beat;
    if (std::ranges::count_if(lasting_, is_same) == (apart ? effect.max_stacks : 1)) {
      const auto old = std::ranges::find_if(lasting_, is_same);
      fresh.to_beat = old->to_beat;
      if (!apart) fresh.stacks = std::min(old->stacks + 1, effect.max_stacks);
      if (effect.stacking == "KeepTime") fresh.to_end = old->to_end;
      lasting_.erase(old);
    }
    lasting_.push_back(fresh);
  }

  void Act(const Instance& instance) {
    for (const auto& [attribute, amount] : instance.effect->additions)
      bases_[attribute] += amount * instance.stacks;
  }

  int Sum(ModelAttribute wanted, bool only_bonuses) const {
    int sum = 0;
    for (const Instance& instance : lasting_) {
      for (const auto& [attribute, amount] : instance.effect->additions) {
        if (attribute == wanted && instance.effect->period == 0 && (amount > 0 || !only_bonuses))
          sum += amount * instance.stacks;
      }
    }
    return sum;
  }

  int Ceiling(ModelAttribute attribute) const { return attribute == kLife ? Current(kCap) : kModelMax; }

  void ClampBases() {
    for (const ModelAttribute attribute : {kCap, kLife})
      bases_[attribute] = std::clamp(bases_[attribute], -Sum(attribute, true), Ceiling(attribute));
  }

  std::array<int, 2> bases_{200, 100};
  std::vector<Instance> lasting_;
};

GameDefinition GameWith(const std::vector<ModelEffect>& effects) {
  std::string toml = R"(Attributes = ["Life", "Cap"]
    Tags = ["Meal"]
    [Attributes]
    Cap = { Max = 500, Default = 200 }
    Life = { Max = 500, Default = 100, CappedBy = "Cap" }
  )";
  for (size_t i = 0; i < effects.size(); ++i)
    toml += "[Effects.E" + std::to_string(i) + "]\n" + effects[i].Toml();
  const Result<GameContent> content = LoadGameOf(SmallGame(toml));
  if (!content) RC_FAIL(ErrorOf(content));
  return content->definition;
}

}  // namespace

TEST_CASE("Effects do what a simple model of them does") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    std::vector<ModelEffect> effects(kModelEffects);
    std::ranges::generate(effects, [&] { return ModelEffect::Any(random); });
    const GameDefinition game = GameWith(effects);
    const auto id_of = [&](size_t index) {
      return FindByName<EffectId>(game.effects, "E" + std::to_string(index)).value();
    };

    EffectsModel model;
    AbilityComponent component(game, game.Type(game.pawn_type), TickNumber{random.Below(1000)});
    for (int round = 0; round < 60; ++round) {
      const uint32_t index = random.Below(kModelEffects);
      const auto source = static_cast<Slot>(random.Below(2));
      model.Apply(effects[index], source);
      RC_ASSERT(component.Apply(id_of(index), {{source, 1}}));

      const uint32_t ticks = random.Below(8);
      for (uint32_t moment = 0; moment < ticks * kMomentsPerTick; ++moment) model.PassMoment();
      component.Advance(component.State().tick + ticks);

      for (const auto& [attribute, name] : {std::pair(kCap, "Cap"), {kLife, "Life"}}) {
        const AttributeId id = FindByName<AttributeId>(game.attributes, name).value();
        RC_ASSERT(component.Current(id).value() == ToAmount(model.Current(attribute)));
        RC_ASSERT(component.Base(id).value() == ToAmount(model.Base(attribute)));
      }
      for (size_t i = 0; i < effects.size(); ++i)
        RC_ASSERT(component.StacksOf(id_of(i)) == model.Stacks(effects[i]));
    }
  }));
}

}  // namespace throng
