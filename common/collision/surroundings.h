// The triangles and blocks of a terrain within a box. It keeps what it has found of the maps, so a character
// that has one of its own seldom searches them. What it is asked about never depends on what else it holds.
#pragma once

#include <bit>
#include <span>
#include <vector>

#include "common/collision/terrain.h"
#include "common/collision/triangle_packet.h"

namespace throng {

struct Solid;

class Surroundings {
 public:
  // From now on it has all that is in the box, and maybe more. A heightfield is no part of that.
  // If it must search, it also looks `ahead`.
  void Cover(const Terrain& terrain, const Box& box, Vec3 ahead = {}) {
    if (terrain.loaded != loaded_ || !covered_.Contains(box)) FindInMaps(terrain, box, ahead);
    if (terrain.colliders != nullptr || HasColliders()) FindInColliders(terrain, box);
  }

  // Visits the triangles that may reach into a cylinder, which must be covered. The maps' come first, and
  // then each collider's in the order of their actors.

  void ForEachBatchIn(const QueryCylinder& query, const auto& visit) const {
    for (uint32_t first = 0; first < count_; first += kBitsOfMask) {
      uint64_t mask = Touching(query, first);
      if (mask == 0) continue;
      for (TriangleBatch batch; mask != 0;) {
        size_t lane = 0;
        for (; lane < kLanes && mask != 0; ++lane, mask &= mask - 1) {
          const uint32_t place = first + std::countr_zero(mask);
          batch.places[lane] = place;
          batch.Set(lane, packets_[place / TrianglePacket::kSize].Get(place % TrianglePacket::kSize),
                    query.middle);
        }
        batch.count = lane;
        visit(batch);
      }
    }
  }

  // None for a map's triangle.
  ActorId ColliderAt(uint32_t place) const {
    return place < of_maps_ ? ActorId{} : colliders_[place - of_maps_];
  }
  bool IsInsideBlock(Vec3 point) const { return has_blocks_ && IsInsideAnyBlock(point); }

  // Both are of the last search of the maps.
  const Box& Covered() const { return covered_; }
  uint32_t Searches() const { return searches_; }
  bool HasColliders() const { return has_colliders_; }
  // What a step reads, for prefetching.
  std::span<const TrianglePacket> Packets() const {
    return std::span(packets_).first((count_ + TrianglePacket::kSize - 1) / TrianglePacket::kSize);
  }

 private:
  static constexpr uint32_t kBitsOfMask = 64;

  struct PlacedSolid {
    const Solid* solid = nullptr;
    Pose pose;
  };

  // A bit for each place from the first on.
  uint64_t Touching(const QueryCylinder& query, uint32_t first) const {
    const uint32_t count = std::min(count_ - first, kBitsOfMask);
    uint64_t mask = 0;
    for (uint32_t bit = 0; bit < count; bit += TrianglePacket::kSize)
      mask |= uint64_t{packets_[(first + bit) / TrianglePacket::kSize].Touching(query)} << bit;
    return mask & UINT64_MAX >> (kBitsOfMask - count);
  }

  void FindInMaps(const Terrain& terrain, const Box& box, Vec3 ahead);
  void FindInColliders(const Terrain& terrain, const Box& box);
  void AddColliders(const Terrain& terrain, const Box& box);
  void Add(const Triangle& triangle);
  bool IsInsideAnyBlock(Vec3 point) const;

  Box covered_;
  MapMask loaded_ = 0;
  uint32_t searches_ = 0;
  uint32_t count_ = 0;
  uint32_t of_maps_ = 0;
  bool has_colliders_ = false;
  bool has_blocks_ = false;
  std::vector<TrianglePacket> packets_;
  std::vector<ActorId> colliders_;  // of each triangle after the maps'
  std::vector<const Solid*> solids_;
  std::vector<PlacedSolid> collider_solids_;
};

}  // namespace throng
