#include "client/connection/request_sender.h"
#include "protocol/messages/stream_framing.h"
#include "protocol/messages/stream_messages.h"
#include "protocol/messages/unreliable_messages.h"
#include "server/config/game_files/game_loader.h"
#include "tests/support/catch.h"
#include "tests/support/stage.h"

namespace throng {

TEST_CASE("The largest state message fits one datagram with room left to seal it") {
  constexpr size_t kSealingBytes = 24;
  const std::vector<uint8_t> body(kMaxStateBodyBytes);
  StateEncoder encoder;
  CHECK(encoder.Encode(message::Snapshot{.needs = 1, .range = {1, 2}, .body = body}).size() + kSealingBytes <=
        kMaxUnreliableBytes);
  CHECK(encoder.Encode(message::Background{1, body}).size() + kSealingBytes <= kMaxUnreliableBytes);
}

TEST_CASE("The largest calls and writes fit their messages") {
  constexpr size_t kSealingBytes = 24;
  const ActorId actor{1, 1};
  const auto call = [&](size_t bytes) { return message::Call{actor, RpcId{1}, std::string(bytes, 'x')}; };
  CHECK(EncodeServerMessage(call(kMaxUnreliableRpcBytes)).size() + kSealingBytes <= kMaxUnreliableBytes);
  CHECK(EncodeClientMessage(call(kMaxReliableRpcBytes)).size() + kSealingBytes <= kMaxClientMessageBytes);

  message::Edits writes{{kMaxEditsFromClient, {actor}}};
  writes.edits[0].bytes.resize(RequestSender::kMaxEditBytes);
  CHECK(EncodeClientMessage(writes).size() + kSealingBytes <= kMaxClientMessageBytes);
  CHECK(DecodeClientMessage(EncodeClientMessage(writes)));
  writes.edits.emplace_back();
  CHECK_FALSE(DecodeClientMessage(EncodeClientMessage(writes)));
}

TEST_CASE("A game with the most types and properties and abilities fits its welcome message") {
  const std::string name(kMaxNameBytes, 'n');
  ActorType type{.name = name, .movement = MovementTuning{}};
  ValueType number{.name = name, .kind = ValueKind::kFloat, .min = 1, .max = 9, .resolution = 1};
  number.initial = ZeroOf(number);
  type.properties.assign(kMaxProperties, {number, Level::kMidground, Writer::kOwner});
  type.kit.abilities.resize(kMaxAbilities);
  GameDefinition game;
  game.name = name;
  game.types.assign(kMaxDeclaredTypes, type);
  game.abilities.assign(kMaxAbilities, {name, kTickLength, true});
  const std::vector<uint8_t> welcome = EncodeServerMessage(message::WelcomeTo(*LayOut(game)));
  CHECK(welcome.size() <= kMaxServerMessageBytes);
  CHECK(DecodeServerMessage(welcome));
}

TEST_CASE("A game definition that breaks a limit is not accepted from a server") {
  GameDefinition game = TestGame();
  ActorType& type = game.types.front();
  SECTION("no such pawn type") { game.pawn_type = static_cast<TypeId>(9); }
  SECTION("a resolution of zero") { type.precision.midground.position_resolution = 0; }
  SECTION("too many yaw bits") { type.precision.foreground.yaw_bits = 17; }
  SECTION("no such group") { type.group = static_cast<GroupId>(99); }
  SECTION("no such ability") { type.kit.abilities.push_back(static_cast<AbilityId>(99)); }
  SECTION("a range that is not a number") { type.properties[1].max = std::nan(""); }
  SECTION("an array of nothing") { type.properties[0].kind = ValueKind::kArray; }
  SECTION("a rate of zero") { type.properties[0].writes_per_second = 0; }
  SECTION("a name that is not UTF-8") { type.name = "\xff"; }
  CHECK_FALSE(DecodeServerMessage(EncodeServerMessage(message::WelcomeTo(game))));
}

TEST_CASE("A message that is cut short or misaligned is refused") {
  const std::vector<uint8_t> whole = EncodeClientMessage(message::Edits{{{{1, 1}, {}, "abcd"}}});
  REQUIRE(DecodeClientMessage(whole));
  for (size_t size = 0; size < whole.size(); ++size)
    REQUIRE_FALSE(DecodeClientMessage(Bytes(whole).first(size)));

  std::vector<uint8_t> shifted{0};
  shifted.insert(shifted.end(), whole.begin(), whole.end());
  CHECK_FALSE(DecodeClientMessage(Bytes(shifted).subspan(1)));
}

TEST_CASE("Acknowledgements cover the last 32 numbers across a wrap") {
  Acks acks;
  CHECK_FALSE(acks.Contains(0));
  for (const int64_t number : {65'530, 65'540, 65'535, 65'500}) acks.Add(number);
  for (int64_t number = 65'490; number < 65'550; ++number) {
    CHECK(acks.Contains(number) == (number == 65'530 || number == 65'535 || number == 65'540));
  }
}

}  // namespace throng
