// The gate between received bytes and FlatBuffers' accessors, which trust what they are given.
#pragma once

#include <flatbuffers/flatbuffers.h>

#include <cstdint>

#include "protocol/coding/bits.h"

namespace throng {

// The root table, or null. The verifier checks alignment only relative to the start, and its default
// limits are far beyond any message of ours.
template <class Root>
const Root* VerifiedRoot(Bytes bytes, flatbuffers::uoffset_t max_tables = 4) {
  constexpr flatbuffers::uoffset_t kMaxDepth = 16;
  if (bytes.size() < sizeof(flatbuffers::uoffset_t)) return nullptr;
  if (reinterpret_cast<uintptr_t>(bytes.data()) % alignof(uint64_t) != 0) return nullptr;
  flatbuffers::Verifier verifier(bytes.data(), bytes.size(), kMaxDepth, max_tables);
  return verifier.VerifyBuffer<Root>(nullptr) ? flatbuffers::GetRoot<Root>(bytes.data()) : nullptr;
}

inline Bytes BytesOf(const flatbuffers::Vector<uint8_t>* vector) { return {vector->data(), vector->size()}; }

}  // namespace throng
