// `throng init`: starts a new game from one of tools/templates.
#include <fmt/format.h>

#include <filesystem>
#include <iostream>
#include <map>

#include "tools/commands.h"
#include "tools/output_file.h"
#include "tools/schemas/schemas.h"

namespace throng {

Result<int> RunInit(const std::string& folder, const std::string& template_name) {
  const std::filesystem::path root(folder);
  std::map<std::filesystem::path, std::string> files{
      {root / "schemas/settings.json", SettingsSchema().dump(2) + "\n"},
      {root / "schemas/game.json", GameFileSchema().dump(2) + "\n"}};
  for (const EmbeddedFile& file : TemplateFiles()) {
    if (file.name.starts_with(template_name + "/"))
      files[root / file.name.substr(template_name.size() + 1)] = file.text;
  }

  std::error_code error;
  std::vector<std::filesystem::path> claimed{root / "throng.toml", root / "game"};
  for (const auto& [path, text] : files) claimed.push_back(path);
  for (const std::filesystem::path& path : claimed) {
    if (std::filesystem::exists(std::filesystem::symlink_status(path, error)))
      return Error{path.string() + " is there already, so nothing was written"};
  }
  for (const auto& [path, text] : files) {
    if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
    if (!std::filesystem::is_directory(std::filesystem::absolute(path).parent_path()))
      return Error{path.parent_path().string() + ": cannot make the folder: " + error.message()};
    if (const Result<> written = WriteOutputFile(path, text); !written) return written.GetError();
    std::cout << "wrote " << path.string() << '\n';
  }
  std::cout << fmt::format("Test it with: throng test {0}\nStart it with: throngd --config {0}\n",
                           (root / "throng.toml").string());
  return EXIT_SUCCESS;
}

}  // namespace throng
