// The encoders and decoders of packets.h and messages.h. They share a file because they share their
// templates.
#include <sodium.h>

#include <bit>

#include "common/base/overloaded.h"
#include "common/values/json.h"
#include "server/cluster/wire/messages.h"
#include "server/cluster/wire/serial.h"
#include "server/replication/encoding/event_index.h"
#include "server/replication/handover.h"

namespace throng {
namespace {

// Raise it with any change to what travels.
constexpr int kClusterRevision = 1;

// Far beyond any real time, and far from any overflow.
constexpr int64_t kMaxMicroseconds = int64_t{1} << 58;

std::string TextOf(const std::vector<uint8_t>& bytes) { return {bytes.begin(), bytes.end()}; }
// A copy is aligned.
std::vector<uint8_t> BytesOf(std::string_view text) { return {text.begin(), text.end()}; }

template <class T>
std::optional<T> If(bool is_valid, T value) {
  return is_valid ? std::optional(std::move(value)) : std::nullopt;
}

// It keeps out damage and strays. Forgers are for the broker to keep out.
std::string ChecksumOf(std::string_view bytes) {
  static constexpr std::array<unsigned char, crypto_shorthash_KEYBYTES> kKey{};
  std::string sum(crypto_shorthash_BYTES, 0);
  crypto_shorthash(reinterpret_cast<unsigned char*>(sum.data()),
                   reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), kKey.data());
  return sum;
}

}  // namespace

namespace serial {

template <>
inline constexpr auto kLastValue<Level> = Level::kForeground;
template <>
inline constexpr auto kLastValue<Author> = Author::kServer;
template <>
inline constexpr auto kLastValue<DisconnectReason> = static_cast<DisconnectReason>(kDisconnectReasons - 1);

template <>
struct StandIn<float> {
  static uint32_t To(float number) { return std::bit_cast<uint32_t>(number); }
  static std::optional<float> From(uint32_t bits) { return std::bit_cast<float>(bits); }
};

template <>
struct StandIn<double> {
  static uint64_t To(double number) { return std::bit_cast<uint64_t>(number); }
  static std::optional<double> From(uint64_t bits) {
    return If(std::isfinite(std::bit_cast<double>(bits)), std::bit_cast<double>(bits));
  }
};

template <>
struct StandIn<Duration> {
  static int64_t To(Duration time) { return time.count(); }
  static std::optional<Duration> From(int64_t count) {
    return If(IsBetween(count, -kMaxMicroseconds, kMaxMicroseconds), Duration{count});
  }
};

template <>
struct StandIn<Instant> {
  static Duration To(Instant time) { return time.time_since_epoch(); }
  static std::optional<Instant> From(Duration time) { return Instant(time); }
};

template <>
struct StandIn<FrameNumber> {
  static int64_t To(FrameNumber frame) { return frame.value; }
  static std::optional<FrameNumber> From(int64_t value) {
    return If(IsBetween(value, -kMaxFrame.value, kMaxFrame.value), FrameNumber{value});
  }
};

template <>
struct StandIn<StreamMessage> {
  static std::string To(const StreamMessage& message) { return TextOf(*message); }
  static std::optional<StreamMessage> From(const std::string& text) {
    return std::make_shared<const std::vector<uint8_t>>(BytesOf(text));
  }
};

// A token's claims.
template <>
struct StandIn<Record> {
  static std::string To(const Record& record) { return WriteJson(ValueToJson(record)); }
  static std::optional<Record> From(const std::string& json) {
    const Result<std::shared_ptr<const Value>> value = ParseValue(json);
    const Record* record = value ? std::get_if<Record>(value->get()) : nullptr;
    return record != nullptr ? *record : Record{};
  }
};

// These two are as the protocol has them, and so pass its checks.
template <>
struct StandIn<AbilityRequest> {
  static std::string To(const AbilityRequest& request) { return TextOf(EncodeClientMessage(request)); }
  static std::optional<AbilityRequest> From(const std::string& text) {
    const std::optional<ClientMessage> message = DecodeClientMessage(BytesOf(text));
    const AbilityRequest* request = message ? std::get_if<AbilityRequest>(&*message) : nullptr;
    return request != nullptr ? std::optional(*request) : std::nullopt;
  }
};

template <>
struct StandIn<NoticeBody> {
  using Body = std::optional<NoticeBody>;
  static std::string To(const NoticeBody& body) { return TextOf(EncodeServerMessage(ToMessage(body))); }
  static Body From(const std::string& text) {
    std::optional<ServerMessage> decoded = DecodeServerMessage(BytesOf(text));
    if (!decoded) return std::nullopt;
    return std::visit<Body>(
        Overloaded{
            [](message::Edits& m) { return event::Edited{std::move(m.edits)}; },
            [](message::CallRefused& m) { return event::CallRefused{m.actor, m.rpc, m.reason}; },
            [](message::Attachments& m) { return m.list.size() == 1 ? Body(m.list.front()) : std::nullopt; },
            []<class Message>(Message& m) -> Body {
              if constexpr (std::is_constructible_v<NoticeBody, Message>) return std::move(m);
              return std::nullopt;
            }},
        *decoded);
  }
};

template <>
struct StandIn<ViewRules> {
  using Changes = std::vector<std::pair<RelevancyChange, Author>>;
  static Changes To(const ViewRules& rules) { return rules.List(); }
  static std::optional<ViewRules> From(const Changes& changes) {
    ViewRules rules;
    for (const auto& [change, author] : changes) {
      if (!IsInWorld(change)) return std::nullopt;
      rules.Apply(change, author);
    }
    return rules;
  }
};

template <>
struct StandIn<std::shared_ptr<Handover>> {
  struct Contents {
    ViewRules rules;
    Vec3 origin;
    std::vector<FollowedRun> followed;
    KeptMessages kept;
  };
  static std::optional<Contents> To(const std::shared_ptr<Handover>& from) {
    return from ? std::optional(Contents{from->rules, from->origin, from->followed, from->kept})
                : std::nullopt;
  }
  static std::optional<std::shared_ptr<Handover>> From(std::optional<Contents> from) {
    if (!from) return nullptr;
    return If(IsInWorld(from->origin),
              std::make_shared<Handover>(true, std::move(from->rules), from->origin,
                                         std::move(from->followed), std::move(from->kept)));
  }
};

// What does not travel.
template <class T>
  requires std::same_as<T, Account> || std::same_as<T, CodedFrame>
struct StandIn<std::shared_ptr<const T>> {
  static bool To(const std::shared_ptr<const T>& /*left_out*/) { return false; }
  static std::optional<std::shared_ptr<const T>> From(bool /*nothing*/) { return nullptr; }
};

}  // namespace serial

std::string ClusterVersion() {
  return THRONG_VERSION " (cluster format " + std::to_string(kClusterRevision) + ")";
}

std::string Wrap(std::string_view version, std::string_view body) {
  std::string bytes = serial::Write(std::string(version));
  bytes += body;
  return std::move(bytes += ChecksumOf(bytes));
}

std::optional<Unwrapped> Unwrap(std::string_view bytes) {
  const std::string_view summed =
      bytes.substr(0, bytes.size() - std::min<size_t>(bytes.size(), crypto_shorthash_BYTES));
  if (bytes.substr(summed.size()) != ChecksumOf(summed)) return std::nullopt;
  serial::Reader reader(summed);
  auto version = reader.Take<std::string>();
  return If(reader.Ok(), Unwrapped{std::move(version), reader.Rest()});
}

std::vector<Key> HashTokenKeys(const std::vector<std::string>& keys) {
  std::vector<Key> hashes(keys.size());
  for (size_t i = 0; i < keys.size(); ++i)
    crypto_generichash(hashes[i].data(), kKeyBytes, reinterpret_cast<const unsigned char*>(keys[i].data()),
                       keys[i].size(), nullptr, 0);
  return hashes;
}

std::string EncodePacket(const Packet& packet) { return serial::Write(packet); }
std::string EncodeFrameMessage(const FrameMessage& message) { return serial::Write(message); }
std::string EncodeEdgeMessage(const EdgeMessage& message) { return serial::Write(message); }
std::string EncodeWorldMessage(const WorldMessage& message) { return serial::Write(message); }

std::optional<Packet> DecodePacket(std::string_view body) { return serial::Read<Packet>(body); }
std::optional<FrameMessage> DecodeFrameMessage(std::string_view bytes) {
  return serial::Read<FrameMessage>(bytes);
}
std::optional<EdgeMessage> DecodeEdgeMessage(std::string_view bytes) {
  return serial::Read<EdgeMessage>(bytes);
}
std::optional<WorldMessage> DecodeWorldMessage(std::string_view bytes) {
  return serial::Read<WorldMessage>(bytes);
}

}  // namespace throng
