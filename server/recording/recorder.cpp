#include "server/recording/recorder.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <pthread.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <cerrno>

#include "protocol/messages/geometry_codec.h"
#include "server/recording/records.h"

namespace throng {

// It holds what players said and what the backend knows of them, so only its owner may read it.
Result<std::unique_ptr<Recorder>> Recorder::Open(const std::filesystem::path& folder, uint64_t max_bytes,
                                                 RunStart start, GameDefinition game) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  const std::string stem = fmt::format("{:%Y%m%dT%H%M%SZ}-{}", fmt::gmtime(std::time(nullptr)), start.seed);
  std::filesystem::path path = folder / (stem + ".throngrec");
  int file = -1;
  for (int copy = 2; !error && (file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0;
       ++copy) {
    if (errno != EEXIST) error = {errno, std::generic_category()};
    path = folder / fmt::format("{}-{}.throngrec", stem, copy);
  }
  if (error && error.value() != ENOSPC && error.value() != EDQUOT)
    return Error{"Recording.Folder: cannot write in " + folder.string() + ": " + error.message()};

  std::unique_ptr<Recorder> recorder(new Recorder(std::move(path), file, max_bytes, std::move(game)));
  if (error) recorder->Stop(error.message());
  std::string head = RecordingHead();
  start.game.geometry = PackGeometry(recorder->game_);
  AppendRecord(head, EncodeRunStart(start));
  recorder->Write(head);
  recorder->thread_ = std::jthread([&self = *recorder](const std::stop_token& stop) { self.Run(stop); });
  return recorder;
}

Recorder::Recorder(std::filesystem::path path, int file, uint64_t max_bytes, GameDefinition game)
    : path_(std::move(path)), file_(file), game_(std::move(game)), room_(max_bytes) {}

Recorder::~Recorder() {
  thread_ = {};
  if (file_ >= 0) close(file_);
}

void Recorder::Add(Entry entry) {
  if (!is_recording_) return;
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() == kMaxWaitingFrames) return Stop("the disk is too slow");
  waiting_.push_back(std::move(entry));
  added_.notify_one();
}

void Recorder::Run(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "recorder");
  for (std::unique_lock lock(mutex_); added_.wait(lock, stop, [this] { return !waiting_.empty(); });
       lock.lock()) {
    Entry entry = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    std::string record;
    AppendRecord(record, EncodeRecordedFrame(
                             {std::move(entry.inputs), hash_.Add(game_, *entry.frame, *entry.events)}));
    Write(record);
  }
}

void Recorder::Write(const std::string& bytes) {
  if (bytes.size() > std::min<uint64_t>(room_, kMaxRecordSize)) Stop("it has reached Recording.MaxMegabytes");
  for (std::string_view left = bytes; is_recording_ && !left.empty();) {
    const ssize_t written = write(file_, left.data(), left.size());
    if (written < 0 && errno != EINTR) Stop(std::generic_category().message(errno));
    left.remove_prefix(std::max<ssize_t>(written, 0));
    room_ -= std::max<ssize_t>(written, 0);
  }
}

void Recorder::Stop(const std::string& cause) {
  if (is_recording_.exchange(false))
    spdlog::error("the recording {} has stopped, and the game goes on: {}", path_.string(), cause);
}

}  // namespace throng
