#include "protocol/sealing/handshake.h"
#include "protocol/transport/connect_gate.h"
#include "tests/support/catch.h"

namespace throng {
namespace {

using Message = std::vector<uint8_t>;

KeyPair PairOfAll(uint8_t byte) {
  Key secret;
  secret.fill(byte);
  return KeyPair::Of(secret);
}

struct Conversation {
  Message Say(Channel channel, const Message& plain = {'h', 'i'}) {
    Message sealed;
    client.seals.Seal(channel, plain, sealed);
    return sealed;
  }

  bool Receive(Channel channel, const Message& sealed) {
    Message plain;
    return server.seals.Open(channel, sealed, plain);
  }

  Answered server = AnswerGreeting(PairOfAll(3), PairOfAll(2), MakeGreeting(PairOfAll(1))).value();
  Greeted client = ReadAnswer(PairOfAll(1), server.answer).value();
};

}  // namespace

// The expected bytes were computed with dissononce, another implementation of the Noise framework.
TEST_CASE("The handshake and the seals are those of Noise NX") {
  Conversation talk;
  CHECK(ToHex(MakeGreeting(PairOfAll(1))) ==
        "02000000a4e09292b651c278b9772c569f5fa9bb13d906b46ab68c9df9dc2b4409f8a209" + std::string(120, '0'));
  CHECK(ToHex(talk.server.answer) ==
        "ce8d3ad1ccb633ec7b70c17814a5c76ecd029685050d344745ba05870e587d590371d2a04ee5465efd1041627ed63aea"
        "0207f49e661751190a4426a215ed6959ec45f8168873260a507ca6d97fe52ba50e0c98014f048cbf6039c7fffed08f30");
  CHECK(talk.client.server_key == PairOfAll(3).public_key);
  CHECK(ToHex(talk.Say(Channel::kEvents)) == "5bbf5e5b0891d46101f6ceba69f88e1c9716");

  Message sealed;
  talk.server.seals.Seal(Channel::kForeground, Message{'h', 'o'}, sealed);
  CHECK(ToHex(sealed) == "79f3cc5333eb03cb3fbf850337599d808a9e000000");
}

TEST_CASE("An answer with any bit changed or for another greeting or a key of small order is refused") {
  const Conversation talk;
  for (size_t byte = 0; byte < kHandshakeBytes; ++byte) {
    Message forged = talk.server.answer;
    forged[byte] ^= static_cast<uint8_t>(1 << byte % 8);
    REQUIRE_FALSE(ReadAnswer(PairOfAll(1), forged));
  }
  CHECK_FALSE(ReadAnswer(PairOfAll(4), talk.server.answer));
  CHECK_FALSE(AnswerGreeting(PairOfAll(3), PairOfAll(2), MakeGreeting({})));
}

TEST_CASE("A sealed message opens once and only unchanged and on its own channel and way") {
  const Channel channel = GENERATE(Channel::kEvents, Channel::kInput);
  Conversation talk;
  const Message sealed = talk.Say(channel);
  for (size_t bit = 0; bit < 8 * sealed.size(); ++bit) {
    Message forged = sealed;
    forged[bit / 8] ^= static_cast<uint8_t>(1 << bit % 8);
    REQUIRE_FALSE(talk.Receive(channel, forged));
    REQUIRE_FALSE(talk.Receive(channel, Message(sealed.begin(), sealed.begin() + static_cast<int>(bit / 8))));
  }
  Message plain;
  CHECK_FALSE(talk.client.seals.Open(channel, sealed, plain));
  CHECK_FALSE(talk.Receive(Channel::kCalls, sealed));
  CHECK(talk.Receive(channel, sealed));
  CHECK_FALSE(talk.Receive(channel, sealed));
}

TEST_CASE("A message may be overtaken by fewer than 64 and may follow a long gap") {
  Conversation talk;
  std::vector<Message> sent(100'000);
  for (Message& message : sent) message = talk.Say(Channel::kInput);
  CHECK(talk.Receive(Channel::kInput, sent[64]));
  CHECK_FALSE(talk.Receive(Channel::kInput, sent[0]));
  CHECK(talk.Receive(Channel::kInput, sent[1]));
  CHECK(talk.Receive(Channel::kInput, sent[65]));
  CHECK_FALSE(talk.Receive(Channel::kInput, sent[64]));
  CHECK(talk.Receive(Channel::kInput, sent.back()));
}

TEST_CASE("The connect gate limits each address and leaves room for the others") {
  const auto allowed = [](ConnectGate& gate, uint32_t address, int tries, Instant now = {}) {
    int count = 0;
    for (int i = 0; i < tries; ++i) {
      gate.ForgetWaiting();
      count += gate.Allow(address, now) ? 1 : 0;
    }
    return count;
  };
  ConnectGate gate;
  CHECK(allowed(gate, 1, 5000) == ConnectGate::kBurstOfAddress);
  CHECK(allowed(gate, 2, 5000) == ConnectGate::kBurstOfAddress);
  CHECK(allowed(gate, 3, 5000) == ConnectGate::kBurst - 2 * ConnectGate::kBurstOfAddress);
  CHECK(allowed(gate, 1, 5000, Instant(std::chrono::seconds(1))) == ConnectGate::kPerSecondOfAddress);
  CHECK(allowed(gate, 3, 5000, Instant(std::chrono::seconds(1))) ==
        ConnectGate::kPerSecond - ConnectGate::kPerSecondOfAddress);
}

}  // namespace throng
