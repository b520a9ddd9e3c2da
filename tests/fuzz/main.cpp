// libFuzzer's entry. The variable FUZZ_TARGET chooses the target, and its seeds are written into FUZZ_CORPUS.
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <fstream>
#include <iostream>

#include "tests/fuzz/targets.h"

namespace {

throng::FuzzTarget& Chosen() {
  static throng::FuzzTarget target;
  return target;
}

}  // namespace

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  spdlog::set_level(spdlog::level::off);
  const char* name = std::getenv("FUZZ_TARGET");
  for (const throng::FuzzTarget& target : throng::FuzzTargets()) {
    if (name != nullptr && target.name == name) Chosen() = target;
  }
  if (Chosen().run == nullptr) {
    std::cerr << "FUZZ_TARGET names no target; scripts/fuzz lists them\n";
    std::exit(EXIT_FAILURE);
  }
  if (const char* corpus = std::getenv("FUZZ_CORPUS")) {
    int number = 0;
    for (const std::string& seed : Chosen().make_seeds())
      std::ofstream(corpus + ("/seed" + std::to_string(++number)), std::ios::binary) << seed;
  }
  return 0;
}
// NOLINTEND(concurrency-mt-unsafe)

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  Chosen().run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
