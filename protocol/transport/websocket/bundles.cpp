#include "protocol/transport/websocket/bundles.h"

#include <utility>

#include "common/base/ids.h"

namespace throng {
namespace {

constexpr Duration kRoundTripPeriod = std::chrono::seconds(2);

constexpr size_t kCountBytes = 2;
constexpr size_t kRecordHeaderBytes = 3;
static_assert(kCountBytes + kRecordHeaderBytes + kMaxClientMessageBytes + kMaxSealBytes <= kMaxBundleBytes);

uint16_t ReadShort(Bytes bytes) { return static_cast<uint16_t>(bytes[0] | bytes[1] << 8); }

void WriteShort(size_t number, std::span<uint8_t> bytes) {
  bytes[0] = static_cast<uint8_t>(number);
  bytes[1] = static_cast<uint8_t>(number >> 8);
}

}  // namespace

bool Bundles::IsBehind(Instant now) {
  for (; !lately_counted_.empty() && (now - lately_counted_.front().at > round_trip_ + kWindowDelay ||
                                      lately_counted_.size() > kMaxUncounted);
       lately_counted_.pop_front())
    lately_counted_bytes_ -= lately_counted_.front().bytes;
  const Duration delay = uncounted_.empty() ? Duration{} : now - uncounted_.front().at - round_trip_;
  return delay > kMaxQueueDelay || (delay > kJitter && uncounted_bytes_ > lately_counted_bytes_);
}

void Bundles::Add(Channel channel, Bytes bytes, Instant now) {
  if (IsBehind(now) && channel != Channel::kEvents) return;
  if (waiting_.empty() || waiting_.back().size() + kRecordHeaderBytes + bytes.size() > kMaxBundleBytes)
    waiting_.emplace_back(kCountBytes).reserve(kMaxDatagramBytes);
  std::array<uint8_t, kRecordHeaderBytes> header{static_cast<uint8_t>(channel)};
  WriteShort(bytes.size(), std::span(header).subspan(1));
  std::vector<uint8_t>& bundle = waiting_.back();
  bundle.insert(bundle.end(), header.begin(), header.end());
  bundle.insert(bundle.end(), bytes.begin(), bytes.end());
}

std::vector<std::vector<uint8_t>> Bundles::Take(Instant now) {
  for (const std::vector<uint8_t>& bundle : waiting_) {
    uncounted_.push_back({now, bundle.size()});
    uncounted_bytes_ += bundle.size();
  }
  const bool owes_count = now - owes_count_since_.value_or(now) >= kCountDelay;
  if (waiting_.empty() && (owes_count || (now - last_written_ >= kWakeInterval && IsBehind(now))))
    waiting_.emplace_back(kCountBytes);
  for (std::vector<uint8_t>& bundle : waiting_) {
    WriteShort(arrived_, bundle);
    owes_count_since_.reset();
    last_written_ = now;
  }
  return std::exchange(waiting_, {});
}

std::optional<std::vector<BundleRecord>> Bundles::Read(Bytes bundle, Instant now) {
  if (bundle.size() < kCountBytes || bundle.size() > kMaxBundleBytes || !NoteCount(ReadShort(bundle), now))
    return std::nullopt;
  std::vector<BundleRecord> records;
  for (Bytes rest = bundle.subspan(kCountBytes); !rest.empty();) {
    if (rest.size() < kRecordHeaderBytes || rest[0] >= kChannelCount) return std::nullopt;
    const size_t size = ReadShort(rest.subspan(1));
    if (size > rest.size() - kRecordHeaderBytes || size > kMaxClientMessageBytes + kMaxSealBytes)
      return std::nullopt;
    records.push_back({static_cast<Channel>(rest[0]), rest.subspan(kRecordHeaderBytes, size)});
    rest = rest.subspan(kRecordHeaderBytes + size);
  }
  if (records.empty()) return records;
  ++arrived_;
  owes_count_since_ = owes_count_since_.value_or(now);
  return records;
}

bool Bundles::NoteCount(uint16_t count, Instant now) {
  if (static_cast<uint16_t>(count - counted_) > uncounted_.size()) return false;
  for (; counted_ != count; ++counted_) {
    const Sent sent = uncounted_.front();
    uncounted_.pop_front();
    uncounted_bytes_ -= sent.bytes;
    lately_counted_.push_back({now, sent.bytes});
    lately_counted_bytes_ += sent.bytes;
    if (now >= period_end_) {
      round_trip_ = std::exchange(least_of_period_, now - sent.at);
      period_end_ = now + kRoundTripPeriod;
    }
    least_of_period_ = std::min(least_of_period_, now - sent.at);
    round_trip_ = std::min(round_trip_, least_of_period_);
  }
  return true;
}

}  // namespace throng
