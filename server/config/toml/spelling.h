// Finds what a misspelt name was meant to be.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace throng {

// "; did you mean X?" for the nearest of `known`, or nothing unless one is a slip or two of the fingers away.
// Names with a `separator` are judged by their last parts, so one in the wrong table or folder is found too.
std::string Suggest(std::string_view name, std::span<const std::string> known, char separator = '.');

}  // namespace throng
