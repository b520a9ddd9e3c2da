#include "server/net/join_queue.h"

#include <algorithm>

#include "protocol/messages/stream_framing.h"

namespace throng {
namespace {

// A first view has the near levels in full, and each actor's entry in the roster and in the background.
constexpr int64_t kBytesOfFirstView = int64_t{8} << 10;
constexpr int64_t kBytesOfEachActor = 7;

}  // namespace

JoinQueue::JoinQueue(Welcomes welcomes, Transport& transport)
    : transport_(transport), welcomes_(std::move(welcomes)) {}

size_t JoinQueue::StartDownload(ConnectionId connection, std::vector<StreamMessage> messages,
                                std::span<const Key> geometries, FrameNumber now) {
  messages.push_back(welcomes_.For(geometries));
  const auto download = downloads_.insert(downloads_.end(), {connection, StreamSender(now), now});
  size_t bytes = 0;
  for (StreamMessage& message : messages) {
    bytes += FramedSize(*message);
    download->stream.Push(std::move(message), now);
  }
  download_of_[connection.index] = download;
  return bytes;
}

void JoinQueue::Acknowledge(ConnectionId connection, const message::Receipt& receipt) {
  const auto found = download_of_.find(connection.index);
  if (found == download_of_.end()) return;
  Download& download = *found->second;
  download.stream.Acknowledge(receipt.stream, download.last_sent);
  if (const Acks& marks = receipt.levels.foreground; marks.mask != 0)
    download.link.NoteReceipt(receipt.received, Unwrap(marks.newest, download.last_sent), download.last_sent);
}

JoinQueue::Downloads JoinQueue::Serve(const CodedFrame& coded, int64_t frames) {
  entry_bytes_ = kBytesOfFirstView + kBytesOfEachActor * static_cast<int64_t>(coded.frame->SlotCount());
  Downloads ended;
  for (auto next = downloads_.begin(); next != downloads_.end() && balance_ > 0;) {
    Download& download = *next++;
    const bool was_sent = download.stream.HasSentAll();
    Send(download, coded, frames);
    const bool is_stuck = download.stream.IsStuck(download.last_sent);
    if (!was_sent && download.stream.HasSentAll()) {
      ended.sent.push_back(download.connection);
    } else if (!was_sent && is_stuck) {
      ended.stuck.push_back(download.connection);
    } else if (is_stuck || download.stream.HasDeliveredAll()) {
      EndDownload(download.connection);
    }
  }
  Refill(frames);
  return ended;
}

void JoinQueue::Send(Download& download, const CodedFrame& coded, int64_t frames) {
  const FrameNumber now = download.last_sent = coded.frame->number;
  const ClientOutput output{
      transport_, static_cast<PeerId>(download.connection.index), download.budget, encoder_, chunk_, sent_};
  const uint32_t spent = download.budget.Spent();
  output.BeginFrame(download.link, now, frames, coded.settings.max_kbit_per_second);
  download.stream.Send(now, output);
  if (!download.stream.HasDeliveredAll() && download.budget.Allows(Channel::kForeground)) {
    output.Send(Channel::kForeground, encoder_.Encode(message::FrameMark{Wrap(now.value)}));
    download.link.NoteSent(now, download.budget.Spent());
  }
  balance_ -= download.budget.Spent() - spent;
}

void JoinQueue::QueueEntry(ConnectionId connection) {
  EndDownload(connection);
  entries_.push_back(connection);
}

std::optional<ConnectionId> JoinQueue::TakeEntry() {
  if (entries_.empty() || !Take(entry_bytes_)) return std::nullopt;
  const ConnectionId next = entries_.front();
  entries_.pop_front();
  return next;
}

void JoinQueue::Remove(ConnectionId connection) {
  EndDownload(connection);
  std::erase(entries_, connection);
}

void JoinQueue::EndDownload(ConnectionId connection) {
  if (const auto found = download_of_.extract(connection.index)) downloads_.erase(found.mapped());
}

void JoinQueue::Refill(int64_t frames) {
  const bool grows = balance_ <= 0 && !is_busy_;
  per_frame_ = std::clamp(per_frame_ * (grows ? 9 : 6) / 8, kLeastBytesPerFrame, kMostBytesPerFrame);
  balance_ = std::min<int64_t>(balance_, 0) + per_frame_ * std::min<int64_t>(frames, kFramesPerSecond);
}

bool JoinQueue::Take(int64_t bytes) {
  if (balance_ <= 0) return false;
  balance_ -= bytes;
  return true;
}

}  // namespace throng
