// ENet times its peers by the wall clock, so a step of that clock would drop every client at once. Where the
// library calls this function through the dynamic linker, as Debian's does, this steady version replaces it.
// Only a program that owns its process may link this file: never libthrong.
#include <enet/enet.h>

#include <chrono>

extern "C" __attribute__((visibility("default"))) enet_uint32 enet_time_get() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<enet_uint32>(std::chrono::duration_cast<std::chrono::milliseconds>(now).count());
}
