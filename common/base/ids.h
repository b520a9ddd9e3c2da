// The names of actors, connections, players and the parts of a game definition.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>

namespace throng {

// An actor's row in every column. Rows are reused, so only an ActorId names an actor for good.
using Slot = uint16_t;
inline constexpr size_t kMaxActors = 65535;

struct ActorId {
  Slot slot = 0;
  uint16_t generation = 0;  // 0 names no actor

  constexpr uint32_t Packed() const { return uint32_t{generation} << 16 | slot; }
  static constexpr ActorId Unpack(uint32_t packed) {
    return {static_cast<Slot>(packed), static_cast<uint16_t>(packed >> 16)};
  }
  explicit constexpr operator bool() const { return generation != 0; }
  auto operator<=>(const ActorId&) const = default;
};

// Names one set of a game's numbers: see Tunings. 0 is the set that the server started with.
enum class Revision : uint8_t {};

struct ConnectionId {
  uint16_t shard = 0;
  uint16_t index = 0;
  uint32_t generation = 0;  // 0 names no connection

  explicit constexpr operator bool() const { return generation != 0; }
  auto operator<=>(const ConnectionId&) const = default;
};

// A player is named after the connection by which it joined, and keeps that name on every later one. As an
// owner, no player is the server.
struct PlayerId {
  ConnectionId first;

  explicit constexpr operator bool() const { return static_cast<bool>(first); }
  auto operator<=>(const PlayerId&) const = default;
};

// Positions in the game definition's lists. A PropertyId or an RpcId counts within one actor type.
enum class TypeId : uint16_t {};
enum class AbilityId : uint16_t {};
enum class AttributeId : uint16_t {};
enum class TagId : uint16_t {};
enum class EffectId : uint16_t {};
enum class ItemId : uint16_t {};
enum class MontageId : uint16_t {};
enum class AttackId : uint16_t {};
enum class GroupId : uint16_t {};
enum class PropertyId : uint16_t {};
enum class RpcId : uint16_t {};

template <class Id>
constexpr size_t IndexOf(Id id) {
  return static_cast<size_t>(id);
}

// Which map geometries are loaded: a bit for each.
using MapMask = uint32_t;

}  // namespace throng
