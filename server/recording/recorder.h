// Writes a run to a file. The tick thread only queues; a thread of the recorder's hashes, encodes and writes.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <memory>
#include <mutex>
#include <thread>

#include "server/recording/recording_codec.h"
#include "server/recording/state_hash.h"

namespace throng {

class Recorder {
 public:
  // If the disk falls this far behind, the recording stops.
  static constexpr size_t kMaxWaitingFrames = size_t{5} * kFramesPerSecond;

  struct Entry {
    FrameInputs inputs;
    std::shared_ptr<const Frame> frame;
    std::shared_ptr<const FrameEvents> events;
  };

  // Makes a new file in the folder, and the folder if need be. If the disk is full it gives a recorder that
  // has stopped.
  static Result<std::unique_ptr<Recorder>> Open(const std::filesystem::path& folder, uint64_t max_bytes,
                                                RunStart start, GameDefinition game);

  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;

  // Writes what is waiting first.
  ~Recorder();

  // For every frame from the first.
  void Add(Entry entry);

  bool IsRecording() const { return is_recording_; }
  const std::filesystem::path& Path() const { return path_; }

 private:
  Recorder(std::filesystem::path path, int file, uint64_t max_bytes, GameDefinition game);
  void Run(const std::stop_token& stop);
  void Write(const std::string& bytes);
  void Stop(const std::string& cause);

  const std::filesystem::path path_;
  const int file_;
  const GameDefinition game_;
  uint64_t room_;
  StateHash hash_;
  std::atomic<bool> is_recording_ = true;

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<Entry> waiting_;
  std::jthread thread_;
};

}  // namespace throng
