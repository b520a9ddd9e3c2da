// `throng init`: starts a new game from the files of tools/starter.
#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "tools/animation/output_file.h"
#include "tools/commands.h"

namespace throng {

Result<int> RunInit(const std::string& folder) {
  const std::filesystem::path root(folder);
  std::error_code error;
  for (const char* name : {"throng.toml", "game"}) {
    if (std::filesystem::exists(std::filesystem::symlink_status(root / name, error)))
      return Error{(root / name).string() + " is there already, so nothing was written"};
  }
  for (const EmbeddedFile& file : StarterFiles()) {
    const std::filesystem::path path = root / file.name;
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
    if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path()))
      return Error{path.parent_path().string() + ": cannot make the folder: " + error.message()};
    if (const Result<> written = WriteOutputFile(path, std::string(file.text)); !written)
      return written.GetError();
    std::cout << "wrote " << path.string() << '\n';
  }
  std::cout << fmt::format("Start it with: throngd --config {}\n", (root / "throng.toml").string());
  return EXIT_SUCCESS;
}

}  // namespace throng
