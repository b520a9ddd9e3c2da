// Where the bits of the state that a client has decoded went.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace throng {

struct BitCounts {
  uint64_t messages = 0;    // all of them, with their headers
  uint64_t bodies = 0;      // of snapshots and slices. What the three below leave of that is poses.
  uint64_t membership = 0;  // who has left, and the whole records of those who are new
  uint64_t montages = 0;
  uint64_t properties = 0;  // with attributes, tags and teleports

  BitCounts& operator+=(const BitCounts& other) {
    for (const auto count : {&BitCounts::messages, &BitCounts::bodies, &BitCounts::membership,
                             &BitCounts::montages, &BitCounts::properties})
      this->*count += other.*count;
    return *this;
  }
};

}  // namespace throng
