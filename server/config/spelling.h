// Finds what a misspelt name was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace throng {

// "; did you mean X?" for the nearest of `known`, or nothing if there are none. A name that matches the
// last part of a dotted one is taken to be in the wrong table.
std::string Suggest(std::string_view name, std::span<const std::string> known);

}  // namespace throng
