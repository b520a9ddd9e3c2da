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

FuzzTarget DatagramTarget();
FuzzTarget HandshakeTarget();
FuzzTarget ConnectionTarget();
FuzzTarget ResumeTarget();
FuzzTarget WebSocketTarget();
FuzzTarget ClientTarget();
FuzzTarget ClusterTarget();
FuzzTarget FilesTarget();
FuzzTarget MeshTarget();
FuzzTarget GeometryTarget();
FuzzTarget TraceTarget();

inline std::vector<FuzzTarget> FuzzTargets() {
  return {DatagramTarget(),  HandshakeTarget(), ConnectionTarget(), ResumeTarget(),
          WebSocketTarget(), ClientTarget(),    ClusterTarget(),    FilesTarget(),
          MeshTarget(),      GeometryTarget(),  TraceTarget()};
}

}  // namespace throng
