// JSON Schemas of the files that people write, with which an editor completes and checks them.
#pragma once

#include "common/base/embedded_file.h"
#include "common/values/json.h"

namespace throng {

inline constexpr const char* kSchemaDraft = "http://json-schema.org/draft-07/schema#";

Json SettingsSchema();
Json GameFileSchema();

// Made by the build.
std::span<const EmbeddedFile> SampleGame();

}  // namespace throng
