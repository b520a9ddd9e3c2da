#include "tests/fuzz/targets.h"

#include "common/base/random.h"
#include "tests/support/catch.h"

namespace throng {

// It keeps the targets working between runs of the fuzzer. The sanitizers do most of the checking.
TEST_CASE("Each fuzz target survives its seeds and small changes to them") {
  const FuzzTarget target = GENERATE(from_range(FuzzTargets()));
  CAPTURE(target.name);
  Random random(1);
  for (const std::string& seed : target.make_seeds()) {
    REQUIRE_FALSE(seed.empty());
    for (int changes = 0; changes < 30; ++changes) {
      std::string bytes = seed;
      for (int i = 0; i < (changes + 9) / 10; ++i)
        bytes[random.Below(static_cast<uint32_t>(bytes.size()))] = static_cast<char>(random.Next());
      REQUIRE_NOTHROW(target.run(bytes));
    }
  }
}

}  // namespace throng
