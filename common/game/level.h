// The three levels at which a client can see an actor.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace throng {

// Ordered by detail: a level includes the properties of those below it.
enum class Level : uint8_t { kBackground, kMidground, kForeground };

inline constexpr std::array kLevels{Level::kForeground, Level::kMidground, Level::kBackground};

// The levels that differ from client to client, and travel as snapshots.
inline constexpr std::array kNearLevels{Level::kForeground, Level::kMidground};

template <class T>
struct PerLevel {
  T background{};
  T midground{};
  T foreground{};

  constexpr T& operator[](Level level) { return Pick(*this, level); }
  constexpr const T& operator[](Level level) const { return Pick(*this, level); }
  bool operator==(const PerLevel&) const = default;

 private:
  static constexpr auto& Pick(auto& self, Level level) {
    if (level == Level::kBackground) return self.background;
    return level == Level::kMidground ? self.midground : self.foreground;
  }
};

// 6, 30 and 60 Hz.
inline constexpr PerLevel<int> kFramesPerUpdate{.background = 10, .midground = 2, .foreground = 1};

constexpr std::string_view NameOf(Level level) {
  return PerLevel<std::string_view>{"background", "midground", "foreground"}[level];
}

}  // namespace throng
