#include "server/config/file_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "server/config/text_file.h"

namespace throng {
namespace {

std::string Fingerprint(const Result<std::string>& text) {
  return text ? "+" + *text : "-" + text.GetError().message;
}

}  // namespace

// Without inotify, the descriptor is -1, every call on it fails, and the settle time is the only guard.
FileWatch::FileWatch(std::filesystem::path file, size_t max_bytes)
    : file_(std::move(file)), max_bytes_(max_bytes), inotify_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

FileWatch::~FileWatch() {
  if (inotify_ >= 0) close(inotify_);
}

Result<std::string> FileWatch::Read() {
  FollowWriters();
  Result<std::string> text = ReadTextFile(file_, max_bytes_);
  reported_ = seen_ = Fingerprint(text);
  return text;
}

std::optional<Result<std::string>> FileWatch::Poll(Instant now) {
  Result<std::string> text = ReadTextFile(file_, max_bytes_);
  FollowWriters();
  if (std::string fingerprint = Fingerprint(text); fingerprint != seen_) {
    seen_ = std::move(fingerprint);
    seen_since_ = now;
  }
  // Setting a file's time counts as a modification too, but leaves nothing open.
  const bool being_written = modified_ && open_count_ > 0;
  if (seen_ == reported_ || now - seen_since_ < (being_written ? kOpenSettleTime : kSettleTime))
    return std::nullopt;
  reported_ = seen_;
  return text;
}

void FileWatch::FollowWriters() {
  // Asking again is harmless, and moves on to the new file after a rename.
  const int current = inotify_add_watch(inotify_, file_.c_str(), IN_OPEN | IN_MODIFY | IN_CLOSE);
  if (std::exchange(watch_, current) != current) open_count_ = 0;

  // Events on a file, unlike those on a folder, carry no name.
  std::array<char, sizeof(inotify_event)> bytes{};
  while (read(inotify_, bytes.data(), bytes.size()) > 0) {
    inotify_event event;
    std::memcpy(&event, bytes.data(), sizeof event);
    if (event.wd != current) continue;
    if ((event.mask & IN_OPEN) != 0) ++open_count_;
    if ((event.mask & IN_CLOSE) != 0) open_count_ = std::max(open_count_ - 1, 0);
    if ((event.mask & (IN_MODIFY | IN_CLOSE_WRITE)) != 0) modified_ = (event.mask & IN_MODIFY) != 0;
  }
}

}  // namespace throng
