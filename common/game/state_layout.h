// Which words of an actor's state hold its properties, attributes, tags and montage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "common/abilities/kit.h"
#include "common/base/ids.h"
#include "common/game/level.h"
#include "common/montages/snapshot_words.h"
#include "common/values/quantiser.h"

namespace throng {

// Of one type, with its components.
inline constexpr size_t kMaxPropertyWords = 64;  // a vector or a rotation has three
inline constexpr size_t kTagsPerWord = 32;
inline constexpr size_t kMaxWords =
    1 + MontageWords::kCount + kMaxPropertyWords + kMaxAttributesOfType + kMaxTags / kTagsPerWord;

// Where a type's properties are kept. Words are ordered from background to foreground, so the words
// that a level sees are a prefix of them.
struct Layout {
  // The first word is no property. It counts the actor's teleports, so that every level shows them.
  static constexpr size_t kTeleportWord = 0;
  static constexpr int kTeleportBits = 3;

  struct WordColumn {
    std::variant<std::monostate, PropertyId, AttributeId> subject;
    int bits = 0;
    Word initial = 0;

    bool operator==(const WordColumn&) const = default;
  };

  std::vector<WordColumn> words;
  PerLevel<uint16_t> word_count;
  // In a game with montages, each near level's words begin with its share of the MontageWords.
  bool has_montage_words = false;
  uint16_t first_tag_word = 0;  // those are the last
  std::vector<PropertyId> streamed;
  bool has_arrays = false;
  bool has_audience_properties = false;

  size_t MontageWord(size_t index) const {
    return index < MontageWords::kMidgroundCount ? word_count.background + index : word_count.midground;
  }

  std::optional<size_t> WordOf(AttributeId attribute) const {
    const auto found =
        std::ranges::find(words, decltype(WordColumn::subject)(attribute), &WordColumn::subject);
    return found == words.end() ? std::nullopt : std::optional<size_t>(found - words.begin());
  }
  bool operator==(const Layout&) const = default;
};

inline Word TagWord(const TagSet& tags, size_t index) {
  return static_cast<Word>((tags >> index * kTagsPerWord & TagSet(UINT32_MAX)).to_ulong());
}

}  // namespace throng
