// What the server tells clients of abilities. Gameplay makes these, and the stream carries them as they are.
#pragma once

#include <string>
#include <variant>

#include "common/abilities/outcomes.h"
#include "common/abilities/state.h"
#include "common/abilities/target.h"
#include "common/values/value_type.h"

namespace throng {

// A `run` is 0 for an execution that is over as soon as it begins. Any other is followed by its AbilityEnded.
namespace ability_message {

struct AbilitiesChanged {
  ActorId actor;
  uint32_t answered = 0;  // the owner's last request whose outcome the state includes
  AbilityState state;
};
struct AbilityJudged {
  uint32_t request = 0;
  AbilityId ability{};
  Verdict verdict{};
  RunId run{};
  Duration sync_time{};  // that the server has settled on; zero without a sync delay
};
struct AbilityExecuted {
  ActorId actor;
  AbilityId ability{};
  RunId run{};
  Duration sync_time{};
  TargetHandle target;
  Packed parameters;
};
struct AbilityEnded {
  ActorId actor;
  RunId run{};
  Ending ending{};
};
struct AbilitySignalled {
  ActorId actor;
  RunId run{};
  std::string name;  // none for the release of the input
};
struct CueFired {
  ActorId actor;
  EffectId effect{};
  ActorId source;
  uint32_t request = 0;  // of the receiver's, which may have fired it already
};

}  // namespace ability_message

using AbilityMessage = std::variant<ability_message::AbilitiesChanged, ability_message::AbilityJudged,
                                    ability_message::AbilityExecuted, ability_message::AbilityEnded,
                                    ability_message::AbilitySignalled, ability_message::CueFired>;

}  // namespace throng
