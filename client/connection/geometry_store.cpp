#include "client/connection/geometry_store.h"

#include "protocol/messages/geometry_codec.h"

namespace throng {

Result<> GeometryStore::Offer(std::string bytes) {
  if (has_asked_) return Error{"geometry must be offered before the first update"};
  if (offered_.size() == kMaxOfferedGeometries)
    return Error{"a client offers at most " + std::to_string(kMaxOfferedGeometries) + " geometries"};
  const Key hash = HashOfGeometry(bytes);
  offered_[hash] = std::move(bytes);
  return {};
}

std::vector<Key> GeometryStore::TakeHashes() {
  has_asked_ = true;
  std::vector<Key> hashes;
  hashes.reserve(offered_.size());
  for (const auto& [hash, bytes] : offered_) hashes.push_back(hash);
  return hashes;
}

bool GeometryStore::Install(const message::Welcome& welcome, GameDefinition& game) {
  std::map<Key, std::string> offered = std::exchange(offered_, {});
  if (!welcome.geometry_hash) return true;
  packed_ =
      welcome.geometry.empty() ? std::move(offered[*welcome.geometry_hash]) : std::string(welcome.geometry);
  hash_ = ToHex(*welcome.geometry_hash);
  return HashOfGeometry(packed_) == *welcome.geometry_hash && UnpackGeometry(packed_, game);
}

}  // namespace throng
