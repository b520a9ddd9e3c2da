// Quantises the background, once for all shards: each slice has a round every tenth frame.
#pragma once

#include <vector>

#include "server/replication/encoding/coded_frame.h"

namespace throng {

class BackgroundSampler {
 public:
  explicit BackgroundSampler(const GameTypes& game) : game_(game) {}

  void Take(const Frame& frame);
  const SliceChains& Chains() const { return chains_; }

 private:
  SliceContents Gather(const Frame& frame, size_t index) const;

  const GameTypes& game_;
  SliceChains chains_;
};

}  // namespace throng
