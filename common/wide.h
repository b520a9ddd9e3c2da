// Runs a hot loop with AVX2 where the processor has it. The loop is plain C++, and is compiled twice.
#pragma once

namespace throng {

// Tests switch it off, to run the other copy.
inline bool allows_wide = true;

#if defined(__GNUC__) && defined(__x86_64__)

[[gnu::target("avx2,bmi,bmi2"), gnu::flatten]] auto RunWithAvx2(const auto& work) { return work(); }

[[gnu::flatten]] auto RunWide(const auto& work) {
  const bool has_avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  return has_avx2 && allows_wide ? RunWithAvx2(work) : work();
}

#else

auto RunWide(const auto& work) { return work(); }

#endif

}  // namespace throng
