// All that Throng parses from outside, as functions of any bytes. None may crash, leak, hang or trip a
// sanitizer.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace throng {

struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view bytes) = nullptr;
  std::vector<std::string> (*make_seeds)() = nullptr;
};

extern const FuzzTarget kHandshakeTarget;
extern const FuzzTarget kConnectionTarget;
extern const FuzzTarget kClientTarget;
extern const FuzzTarget kFilesTarget;
extern const FuzzTarget kTraceTarget;

inline std::vector<FuzzTarget> FuzzTargets() {
  return {kHandshakeTarget, kConnectionTarget, kClientTarget, kFilesTarget, kTraceTarget};
}

}  // namespace throng
