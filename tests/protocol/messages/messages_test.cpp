#include <rapidcheck.h>

#include "client/connection/request_sender.h"
#include "protocol/messages/stream_framing.h"
#include "protocol/messages/stream_messages.h"
#include "protocol/messages/unreliable_messages.h"
#include "protocol/transport/state_packet.h"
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

TEST_CASE("Any input reads back, and none that is cut short does") {
  CHECK(rc::check([](uint64_t seed) {
    Random random(seed);
    const auto any = [&] {
      return static_cast<int16_t>(static_cast<int16_t>(random.Next()) >> random.Below(20));
    };
    const auto word = [&] { return static_cast<uint16_t>(any()); };
    message::Input input{.receipt = {.stream = random.Below(1 << 24), .received = random.Below(1 << 24)},
                         .newest_move = word(),
                         .move_count = random.Below(kMaxMovesPerInput + 1),
                         .checksum = word(),
                         .view_frame = word(),
                         .view_lead = static_cast<uint8_t>(any()),
                         .possession = word()};
    for (const Level level : kLevels) {
      const double loss = std::pow(random.Fraction(), 4);
      for (int64_t number = any(), left = random.Below(99), step = 1 + random.Below(3); left > 0;
           --left, number += step) {
        if (!random.Chance(loss)) input.receipt.levels[level].Add(number);
      }
    }
    MoveInput move;
    for (size_t i = 0; i < input.move_count; ++i) {
      if (random.Chance(0.5)) move = {any(), any(), move.yaw, random.Chance(0.2), move.pitch};
      if (random.Chance(0.5))
        move = {move.x, move.y, static_cast<Angle>(move.yaw + any()), false, ClampPitch(word())};
      input.moves[i] = move;
    }
    if (random.Chance(0.3)) input.ping = Duration{static_cast<int64_t>(random.Next())};
    if (random.Chance(0.3)) input.claim = {{{any(), any(), any()}, word(), word()}, word()};
    while (input.requests.size() < kMaxEarlyRequests && random.Chance(0.3))
      input.requests.push_back({word(), {.number = word()}});

    StateEncoder encoder;
    const Bytes bytes = encoder.Encode(input);
    const message::Input read = DecodeInput(bytes).value();
    const auto numbers = [](const message::Input& i) {
      std::vector<int64_t> all{i.receipt.stream, i.receipt.received, i.newest_move, i.checksum,
                               i.view_frame,     i.view_lead,        i.possession};
      for (const Level level : kLevels)
        all.insert(all.end(), {i.receipt.levels[level].newest, i.receipt.levels[level].mask});
      for (const auto& [position, request] : i.requests) all.insert(all.end(), {position, request.number});
      if (i.claim)
        all.insert(all.end(), {i.claim->pose.position.x, i.claim->pose.position.z, i.claim->pose.pitch,
                               i.claim->placement});
      return all;
    };
    const bool agrees =
        read.moves == input.moves && read.move_count == input.move_count && read.ping == input.ping;
    RC_ASSERT(agrees && numbers(read) == numbers(input));
    const bool is_refused = !DecodeInput(bytes.first(random.Below(static_cast<uint32_t>(bytes.size()))));
    RC_ASSERT(is_refused);
  }));
}

TEST_CASE("A brief message keeps its serial, and one of an unknown kind is skipped") {
  const ability_message::AbilityEnded ended{{65'534, 65'535}, RunId{UINT32_MAX}, Ending::kInterrupted};
  const uint32_t serial = GENERATE(0U, 0xfedc'ba98U);
  const std::vector<uint8_t> bytes = EncodeServerMessage(ended, serial);
  const auto read =
      std::get<ability_message::AbilityEnded>(std::get<AbilityMessage>(DecodeServerMessage(bytes).value()));
  CHECK((read.actor == ended.actor && read.run == ended.run && read.ending == ended.ending));
  CHECK(SerialOf(bytes) == serial);
  CHECK_FALSE(DecodeServerMessage(Bytes(bytes).first(bytes.size() - 1)));
  CHECK(std::holds_alternative<message::Unknown>(DecodeServerMessage(std::array<uint8_t, 1>{0x7d}).value()));
}

TEST_CASE("A packet of state with a size beyond its end or with no such level is refused") {
  const auto bytes = GENERATE(std::vector<uint8_t>{}, std::vector<uint8_t>{3 << 3, 0, 1, 2},
                              std::vector<uint8_t>{7, 1}, std::vector<uint8_t>{0});
  Bytes packet = bytes;
  CHECK_FALSE(TakeFromPacket(packet));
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
