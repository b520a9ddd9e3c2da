// A text file that the build has compiled into a program. See throng_embed in cmake/toolchain.cmake.
#pragma once

#include <span>
#include <string_view>

namespace throng {

struct EmbeddedFile {
  std::string_view name;
  std::string_view text;
};

}  // namespace throng
