#include "server/base/file_watch.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "server/base/text_file.h"

namespace throng {
namespace {

// The name now leads to another file, or to none.
constexpr uint32_t kGone = IN_MOVE | IN_DELETE;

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

// It watches the folder, to see a writer that makes the file anew. Asking again is harmless, and follows a
// symlink that now leads elsewhere.
void FileWatch::FollowWriters() {
  std::error_code missing;
  if (const std::filesystem::path target = std::filesystem::canonical(file_, missing); !missing) {
    name_ = target.filename();
    const int current =
        inotify_add_watch(inotify_, target.parent_path().c_str(), IN_OPEN | IN_MODIFY | IN_CLOSE | kGone);
    const int previous = std::exchange(watch_, current);
    if (previous != current) {
      inotify_rm_watch(inotify_, previous);
      open_count_ = 0;
    }
  }
  std::array<char, 4096> bytes{};
  for (ssize_t size = 0; (size = read(inotify_, bytes.data(), bytes.size())) > 0;) {
    inotify_event event;
    for (size_t at = 0; at < static_cast<size_t>(size); at += sizeof event + event.len) {
      std::memcpy(&event, &bytes[at], sizeof event);
      if (event.wd == watch_ && event.len > 0 && name_ == &bytes[at + sizeof event]) Note(event.mask);
    }
  }
}

void FileWatch::Note(uint32_t happened) {
  if ((happened & IN_OPEN) != 0) ++open_count_;
  if ((happened & IN_CLOSE) != 0) open_count_ = std::max(open_count_ - 1, 0);
  if ((happened & kGone) != 0) open_count_ = 0;
  if ((happened & (IN_MODIFY | IN_CLOSE_WRITE)) != 0) modified_ = (happened & IN_MODIFY) != 0;
}

}  // namespace throng
