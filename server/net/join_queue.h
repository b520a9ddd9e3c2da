// Paces the joins of one shard, so that those who play keep their rates however many come at once. A join has
// three costly steps: its handshake, the download of the game's definition, and its first view of the world.
// All draw on one budget for each frame, first come first served, and the budget follows the shard's spare
// time.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <optional>
#include <unordered_map>
#include <vector>

#include "server/net/welcomes.h"
#include "server/replication/sending/stream_sender.h"

namespace throng {

class JoinQueue {
 public:
  // The budget is in bytes sent, and other work counts as the bytes that take as long.
  static constexpr int64_t kLeastBytesPerFrame = int64_t{128} << 10;
  static constexpr int64_t kMostBytesPerFrame = int64_t{4} << 20;
  static constexpr int64_t kHandshakeBytes = int64_t{16} << 10;

  // The budget grows while it is used up and the shard's frames take less than this share of their time.
  static constexpr double kMaxLoad = 0.6;

  // A download whose last byte the transport has is still paced until it arrives. But its client may then be
  // loading its scene, and need not say so.
  struct Downloads {
    std::vector<ConnectionId> sent;
    std::vector<ConnectionId> stuck;
  };

  JoinQueue(Welcomes welcomes, Transport& transport);

  void NoteLoad(Duration work) { is_busy_ = ToSeconds(work) * kFramesPerSecond > kMaxLoad; }

  // Whether there is room for one.
  bool TakeHandshake() { return Take(kHandshakeBytes); }

  // The messages come before the Welcome. Returns the bytes of the whole download.
  size_t StartDownload(ConnectionId connection, std::vector<StreamMessage> messages,
                       std::span<const Key> geometries, FrameNumber now);
  void Acknowledge(ConnectionId connection, const message::Receipt& receipt);

  // Once for each frame that the shard replicates, which is that many after the last.
  Downloads Serve(const CodedFrame& coded, int64_t frames);

  void QueueEntry(ConnectionId connection);

  // The next whose turn it is to enter the world.
  std::optional<ConnectionId> TakeEntry();

  // From wherever it waits.
  void Remove(ConnectionId connection);

 private:
  struct Download {
    ConnectionId connection;
    StreamSender stream;
    FrameNumber last_sent;
    ByteBudget budget;
    LinkSpeed link;
  };

  void EndDownload(ConnectionId connection);
  void Refill(int64_t frames);
  bool Take(int64_t bytes);
  void Send(Download& download, const CodedFrame& coded, int64_t frames);

  Transport& transport_;
  Welcomes welcomes_;
  std::list<Download> downloads_;
  std::unordered_map<uint16_t, std::list<Download>::iterator> download_of_;  // by the connection's index
  std::deque<ConnectionId> entries_;

  int64_t per_frame_ = kLeastBytesPerFrame;
  int64_t balance_ = kLeastBytesPerFrame;
  int64_t entry_bytes_ = 0;
  bool is_busy_ = false;

  StateEncoder encoder_;
  std::vector<uint8_t> chunk_;
  ChannelBytes sent_{};
};

}  // namespace throng
