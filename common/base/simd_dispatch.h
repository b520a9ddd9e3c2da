// Runs a hot loop with the widest vectors that the processor has. The loop is plain C++, and is compiled for
// each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace throng {

enum class Vectors : uint8_t { kBaseline, kAvx2, kAvx512 };

// Tests lower it, to run the other copies.
inline Vectors widest_allowed = Vectors::kAvx512;

// As && and ||, without their branches.
constexpr bool AllOf(auto... conditions) { return (int{conditions} & ...) != 0; }
constexpr bool AnyOf(auto... conditions) { return (int{conditions} | ...) != 0; }

// A bit for each index that passes the test. It becomes vector code if the test has no branches.
template <size_t kCount>
uint32_t MaskOf(const auto& test) {
  static constexpr std::array kBits = [] {
    std::array<uint32_t, kCount> bits{};
    for (size_t i = 0; i < kCount; ++i) bits[i] = 1U << i;
    return bits;
  }();
  uint32_t mask = 0;
  for (size_t i = 0; i < kCount; ++i) mask |= kBits[i] & (0 - uint32_t{test(i)});
  return mask;
}

// On Windows g++ does not align the stack for wide vectors, and clang lacks the test of the processor.
#if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)

[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] auto RunWithAvx2(const auto& work) { return work(); }

[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,bmi,bmi2"), gnu::flatten]] auto RunWithAvx512(
    const auto& work) {
  return work();
}

// The processors that have AVX-512 but not yet VBMI2 slow their clocks for it.
inline Vectors WidestVectors() {
  static const Vectors widest = [] {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2"))
      return Vectors::kBaseline;
    const bool has_avx512 = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2");
    return has_avx512 ? Vectors::kAvx512 : Vectors::kAvx2;
  }();
  return widest < widest_allowed ? widest : widest_allowed;
}

[[gnu::flatten, gnu::noinline]] auto RunWithBaseline(const auto& work) { return work(); }

// AVX-512 takes a while to start up, so a short piece of work asks for less.
template <Vectors kMost = Vectors::kAvx512>
auto RunWide(const auto& work) {
  const Vectors vectors = WidestVectors();
  if constexpr (kMost == Vectors::kAvx512) {
    if (vectors == Vectors::kAvx512) return RunWithAvx512(work);
  }
  return vectors >= Vectors::kAvx2 ? RunWithAvx2(work) : RunWithBaseline(work);
}

#else

template <Vectors = Vectors::kBaseline>
auto RunWide(const auto& work) {
  return work();
}

#endif

}  // namespace throng
