// Has ENet read and write many datagrams in one system call. It does that by replacing two of the library's
// functions through the dynamic linker, so only a program that owns its process may link it: never libthrong.
#pragma once

#include "protocol/transport/enet/enet_transport.h"

namespace throng {

// Or the stock driver, where ENet was linked so that it cannot be done. Unlike that one it sends nothing
// while it receives, so acknowledgements ride with the next frame's messages. Its transport must be flushed
// regularly.
EnetDriver BatchedEnetDriver();

}  // namespace throng
