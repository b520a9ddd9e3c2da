// The game's geometry as it was downloaded, and those that the game has kept from earlier joins.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "protocol/messages/stream_messages.h"

namespace throng {

class GeometryStore {
 public:
  Result<> Offer(std::string bytes);
  // For the Hello. No more can be offered after that.
  std::vector<Key> TakeHashes();
  // Gives the game the geometry that the Welcome has or names. Returns false if that is unsound.
  bool Install(const message::Welcome& welcome, GameDefinition& game);

  // Both are empty for a game that has none.
  const std::string& Hash() const { return hash_; }
  const std::string& Packed() const { return packed_; }

 private:
  std::map<Key, std::string> offered_;
  bool has_asked_ = false;
  std::string hash_;
  std::string packed_;
};

}  // namespace throng
