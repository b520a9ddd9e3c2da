// Codes the background, once for everyone: each slice has a round every tenth frame.
#pragma once

#include <vector>

#include "protocol/background/slice.h"
#include "server/replication/encoding/coded_frame.h"

namespace throng {

class BackgroundEncoder {
 public:
  explicit BackgroundEncoder(const GameTypes& game) : game_(game), next_(game) {}

  void Encode(const Frame& frame);
  const SliceChains& Chains() const { return chains_; }

 private:
  bool HasNews(const Frame& frame, size_t index) const;
  void Gather(const Frame& frame, size_t index);
  void Extend(size_t index);

  const GameTypes& game_;
  std::vector<Slice> slices_;
  SliceChains chains_;
  std::vector<bool> had_news_;  // in each slice's last round
  SliceContents next_;
};

}  // namespace throng
