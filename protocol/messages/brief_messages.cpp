// A one; the serial; the kind in 5 bits; the actor's slot and generation; a number; the run. The serial and
// the run each follow a flag that they are not 0.
#include "protocol/messages/brief_messages.h"

#include "common/base/overloaded.h"

namespace throng {
namespace {

constexpr int kKindBits = 5;
constexpr int kNumberOrder = 2;

struct Brief {
  enum Kind : unsigned { kReveal, kExecution, kEnd, kRelease };

  Kind kind{};
  ActorId actor;
  uint32_t number = 0;
  RunId run{};
};

std::optional<Brief> BriefOf(const AbilityMessage& news) {
  using Result = std::optional<Brief>;
  return std::visit(
      Overloaded{[](const ability_message::AbilityExecuted& m) -> Result {
                   if (m.sync_time != Duration{} || m.target != TargetHandle{} || !m.parameters.empty())
                     return std::nullopt;
                   return Brief{Brief::kExecution, m.actor, static_cast<uint32_t>(m.ability), m.run};
                 },
                 [](const ability_message::AbilityEnded& m) -> Result {
                   return Brief{Brief::kEnd, m.actor, static_cast<uint32_t>(m.ending), m.run};
                 },
                 [](const ability_message::AbilitySignalled& m) -> Result {
                   if (!m.name.empty()) return std::nullopt;
                   return Brief{Brief::kRelease, m.actor, 0, m.run};
                 },
                 [](const auto&) -> Result { return std::nullopt; }},
      news);
}

void PutUnlessZero(BitWriter& out, uint32_t number) {
  out.Put(number != 0 ? uint64_t{number} << 1 | 1 : 0, number != 0 ? 33 : 1);
}
uint32_t GetUnlessZero(BitReader& in) { return in.GetFlag() ? in.Get(32) : 0; }

}  // namespace

std::optional<std::vector<uint8_t>> EncodeBrief(const ServerMessage& message, uint32_t serial) {
  std::optional<Brief> brief;
  if (const auto* reveal = std::get_if<message::Reveal>(&message))
    brief = {Brief::kReveal, reveal->actor, reveal->is_revealed ? 1U : 0U};
  if (const auto* news = std::get_if<AbilityMessage>(&message)) brief = BriefOf(*news);
  if (!brief) return std::nullopt;
  BitWriter out;
  out.PutFlag(true);
  PutUnlessZero(out, serial);
  out.Put(brief->kind, kKindBits);
  out.Put(brief->actor.slot, 16);
  out.PutUnsigned(brief->actor.generation, 1);
  out.PutUnsigned(brief->number, kNumberOrder);
  PutUnlessZero(out, static_cast<uint32_t>(brief->run));
  return std::vector(out.Written().begin(), out.Written().end());
}

std::optional<ServerMessage> DecodeBrief(Bytes bytes) {
  BitReader in(bytes);
  in.GetFlag();
  GetUnlessZero(in);
  const uint32_t kind = in.Get(kKindBits);
  if (in.Ok() && kind > Brief::kRelease) return message::Unknown{};
  const ActorId actor{static_cast<Slot>(in.Get(16)), static_cast<uint16_t>(in.GetUnsigned(1))};
  const uint32_t number = in.GetUnsigned(kNumberOrder);
  const auto run = static_cast<RunId>(GetUnlessZero(in));
  if (!in.Ok()) return std::nullopt;
  switch (kind) {
    case Brief::kReveal: return message::Reveal{actor, number != 0};
    case Brief::kExecution:
      return ability_message::AbilityExecuted{actor, static_cast<AbilityId>(number), run};
    case Brief::kEnd: return ability_message::AbilityEnded{actor, run, static_cast<Ending>(number)};
    default: return ability_message::AbilitySignalled{actor, run};
  }
}

uint32_t SerialOfBrief(Bytes bytes) {
  BitReader in(bytes);
  in.GetFlag();
  return GetUnlessZero(in);
}

}  // namespace throng
