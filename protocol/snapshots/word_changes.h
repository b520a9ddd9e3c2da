// How an actor's words differ from those of a baseline, or from their defaults.
#pragma once

#include <span>

#include "common/base/time.h"
#include "common/values/quantiser.h"
#include "protocol/coding/prefix_code.h"

namespace throng {

struct ActorType;

// The words that one level sees of one actor.
using Words = std::span<const Word>;

// What a delta in a snapshot can rely on, and an absolute record cannot.
struct DeltaContext {
  const PrefixCode& montage_code;
  FrameNumber frame;
};

// Which fields of the montage a delta changes. It is 0 if none has, or if the words do not reach the
// montage's.
PrefixCode::Symbol MontageSymbolOf(const ActorType& type, Words before, Words after);

// An upper bound on any changes to this type's words.
size_t MaxWordChangeBytes(const ActorType& type);

// `delta` may be null.
void WriteWordChanges(BitWriter& writer, const ActorType& type, Words before, Words after,
                      const DeltaContext* delta = nullptr);
// Returns how many of the bits were about the montage.
size_t ReadWordChanges(BitReader& in, const ActorType& type, std::span<Word> words,
                       const DeltaContext* delta = nullptr);

}  // namespace throng
