// A web page that is built into a program.
#pragma once

#include <span>

#include "common/base/embedded_file.h"
#include "server/admin/http_port.h"

namespace throng {

// One document of an .html file with an empty style and an empty script, and the .css and .js files in their
// order. Its policy lets it run only its own script, and reach only its own server.
HttpAnswer SinglePage(std::span<const EmbeddedFile> files);

}  // namespace throng
