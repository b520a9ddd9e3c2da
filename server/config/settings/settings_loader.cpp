#include "server/config/settings/settings_loader.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>

#include "common/base/overloaded.h"
#include "common/base/text.h"
#include "protocol/transport/websocket/websocket_access.h"
#include "server/config/settings/cluster_settings.h"
#include "server/config/toml/problems.h"
#include "server/config/toml/spelling.h"
#include "server/config/toml/table_reader.h"

namespace throng {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kVariablePrefix = "THRONG_";
constexpr size_t kMaxItems = 256;
constexpr const char* kDefaultOrigin = "default";

std::vector<std::string> AllKeys() {
  std::vector<std::string> keys;
  for (const SettingDeclaration& setting : SettingDeclarations()) keys.emplace_back(setting.key);
  return keys;
}

const SettingDeclaration* FindSetting(std::string_view name, const auto& name_of) {
  const auto settings = SettingDeclarations();
  const auto found =
      std::ranges::find(settings, Fold(name), [&](const auto& s) { return Fold(name_of(s.key)); });
  return found == settings.end() ? nullptr : &*found;
}

const SettingDeclaration* FindByKey(std::string_view key) { return FindSetting(key, std::identity{}); }

bool IsTablePath(const std::string& path) {
  return Fold(path) == Fold(kGameSettingsTable) || Fold(path) == Fold(kServicesTable) ||
         std::ranges::any_of(SettingDeclarations(), [&](const auto& setting) {
           return Fold(setting.key).starts_with(Fold(path) + ".");
         });
}

Node Interpret(const SettingDeclaration& setting, std::string_view text) {
  if (std::holds_alternative<int Settings::*>(setting.field)) return InterpretText(text, ValueKind::kInt);
  return InterpretText(
      text, std::holds_alternative<bool Settings::*>(setting.field) ? ValueKind::kBool : ValueKind::kString);
}

Node TextNode(const std::string& text) { return {.kind = Node::Kind::kValue, .value = text}; }

std::string ServicePrefix() { return std::string(kServicesTable) + "."; }

bool IsAddress(const std::string& text) {
  in_addr address{};
  return inet_pton(AF_INET, text.c_str(), &address) == 1;
}

// A flag or a variable has commas between them.
std::optional<std::vector<std::string>> ItemsOf(const Node& node) {
  std::vector<std::string> items;
  for (const Node& part : node.kind == Node::Kind::kArray ? std::span(node.children) : std::span(&node, 1)) {
    const auto* text = part.kind == Node::Kind::kValue ? std::get_if<std::string>(&part.value) : nullptr;
    if (text == nullptr) return std::nullopt;
    std::istringstream stream(*text);
    for (std::string item; std::getline(stream, item, ',');) {
      if (!Trim(item).empty()) items.emplace_back(Trim(item));
    }
  }
  return items.size() <= kMaxItems ? std::optional(items) : std::nullopt;
}

// Applies one layer after another, and remembers where each value came from.
class Layers {
 public:
  void Assign(const SettingDeclaration& setting, const Node& node, const std::string& origin,
              const fs::path& base) {
    origins_[setting.key] = origin;
    const auto wrong = [&](const std::string& expected) {
      Report(setting.key, "must be " + expected + ", not " + node.Describe());
    };
    const Value* value = node.kind == Node::Kind::kValue ? &node.value : nullptr;
    const auto* text = std::get_if<std::string>(value);
    std::visit(Overloaded{[&](bool Settings::* field) {
                            const auto* flag = std::get_if<bool>(value);
                            if (flag == nullptr) return wrong("true or false");
                            settings_.*field = *flag;
                          },
                          [&](int Settings::* field) {
                            const Result<double> number = AsNumber(node, setting.min, setting.max, true);
                            if (!number) return Report(setting.key, number.GetError().message);
                            settings_.*field = static_cast<int>(*number);
                          },
                          [&](std::string Settings::* field) {
                            if (text == nullptr) return wrong("a string");
                            const auto choice = std::ranges::find(setting.choices, Fold(Trim(*text)), Fold);
                            settings_.*field = choice != setting.choices.end() ? *choice : Trim(*text);
                            if (!setting.choices.empty() && choice == setting.choices.end())
                              wrong(fmt::format("one of {}", fmt::join(setting.choices, ", ")));
                          },
                          [&](std::vector<std::string> Settings::* field) {
                            const std::optional<std::vector<std::string>> items = ItemsOf(node);
                            if (!items)
                              return wrong("an array of up to " + std::to_string(kMaxItems) + " strings");
                            settings_.*field = *items;
                          },
                          [&](fs::path Settings::* field) {
                            if (text == nullptr || (text->empty() && !setting.initial.empty()))
                              return wrong("a path in quotes");
                            settings_.*field = text->empty() ? fs::path() : base / *text;
                          }},
               setting.field);
  }

  void ReadTable(const Node& table, const std::string& path, const fs::path& file) {
    for (const Node& child : table.children) {
      const bool known = FindByKey(path + child.key) != nullptr || IsTablePath(path + child.key);
      const std::string key = path + (known ? child.key : ShowKey(child.key));
      const std::string origin = file.string() + ":" + std::to_string(child.line);
      const bool is_table = child.kind == Node::Kind::kTable;
      if (Fold(path) == Fold(KeyOfGameSetting(""))) {
        for_game.push_back({child.key, child, GivenSetting::Source::kFile, origin});
      } else if (Fold(path) == Fold(ServicePrefix())) {
        ReadService(child, file);
      } else if (const SettingDeclaration* setting = FindByKey(key)) {
        if (origins_[setting->key] != kDefaultOrigin)
          problems_.Add(origin + ": " + key + ": already set at " + origins_[setting->key]);
        Assign(*setting, child, origin, file.parent_path());
      } else if (is_table && (IsTablePath(key) || !child.children.empty())) {
        ReadTable(child, key + ".", file);
      } else if (IsTablePath(key)) {
        problems_.Add(origin + ": " + key + ": must be a table, not " + child.Describe());
      } else {
        ReportUnknown(origin, key);
      }
    }
  }

  void ReadService(const Node& table, const fs::path& file) {
    const auto origin_of = [&](const Node& node) { return file.string() + ":" + std::to_string(node.line); };
    if (table.kind != Node::Kind::kTable || table.children.empty())
      return problems_.Add(origin_of(table) + ": " + ServicePrefix() + ShowKey(table.key) +
                           ": must be a table with a Url");
    for (const Node& field : table.children)
      AssignToService(table.key, field.key, field, origin_of(field), file.parent_path());
  }

  // From NAME.Field, or NAME_FIELD.
  void ReadServiceOverride(const std::string& key, char separator, const std::string& text,
                           const std::string& origin) {
    const size_t split = std::min(key.rfind(separator), key.size());
    AssignToService(key.substr(0, split), key.substr(std::min(split + 1, key.size())), TextNode(text), origin,
                    {});
  }

  const SettingDeclaration* ReadFlag(const std::string& flag) {
    const size_t equals = flag.find('=');
    const std::string key(Trim(std::string_view(flag).substr(0, equals)));
    const SettingDeclaration* setting = FindByKey(key);
    if (equals == std::string::npos) {
      problems_.Add("--set: " + Quote(flag) + " is not of the form Key.Path=VALUE");
    } else if (Fold(key).starts_with(Fold(KeyOfGameSetting("")))) {
      const std::string name = key.substr(key.find('.', key.find('.') + 1) + 1);
      for_game.push_back({name, TextNode(flag.substr(equals + 1)), GivenSetting::Source::kFlag, "--set"});
    } else if (Fold(key).starts_with(Fold(ServicePrefix()))) {
      ReadServiceOverride(key.substr(key.find('.', key.find('.') + 1) + 1), '.', flag.substr(equals + 1),
                          "--set");
    } else if (setting == nullptr) {
      ReportUnknown("--set", key);
    } else {
      Assign(*setting, Interpret(*setting, flag.substr(equals + 1)), "--set", {});
    }
    return setting;
  }

  // Once every layer has been read.
  void CheckWhole() {
    for (const auto& [key, address] : {std::pair("Server.Address", &settings_.address),
                                       std::pair("Admin.Address", &settings_.admin_address)}) {
      if (Fold(*address) == "localhost") *address = "127.0.0.1";
      if (!IsAddress(*address))
        Report(key, "must be an IPv4 address such as 127.0.0.1, not " + Quote(*address));
    }
    for (const Service& service : settings_.services) {
      if (service.url.empty()) problems_.Add(service.Key("Url") + ": the service has none");
    }
    if (IsAddress(settings_.address) && !IsLoopback(settings_.address) && !settings_.IsWorld())
      RequireAuth("Server.Address", settings_.address);
    CheckWebSocket();
    CheckCluster(settings_, [this](std::string_view key, const std::string& cause) { Report(key, cause); });
  }

  const Settings& Current() const { return settings_; }
  const Problems& GetProblems() const { return problems_; }

  std::vector<GivenSetting> for_game;

 private:
  void AssignToService(const std::string& name, const std::string& field, const Node& node,
                       const std::string& origin, const fs::path& base) {
    if (const Result<> assigned = AssignService(settings_.services, name, field, node, base); !assigned)
      problems_.Add(origin + ": " + ServicePrefix() + ShowKey(name) + "." + ShowKey(field) + ": " +
                    assigned.GetError().message);
  }
  void RequireAuth(std::string_view key, const std::string& place) {
    if (settings_.allow_anonymous || !settings_.token_key_file.empty()) return;
    Report(key,
           "anyone who can reach " + place +
               " could play; give Auth.TokenKeyFile or, to allow that, set Auth.AllowAnonymous = true (" +
               VariableFor("Auth.AllowAnonymous") + "=true)");
  }
  void CheckWebSocket() {
    const bool is_on = settings_.websocket_port >= 0 && !settings_.IsWorld();
    for (const std::string& text : settings_.websocket_addresses) {
      const std::optional<IpAddress> address = IpAddress::Parse(text);
      if (!address)
        Report("WebSocket.Addresses", Quote(text) + " is not an address such as 127.0.0.1 or ::1");
      if (address && is_on && !address->IsLoopback()) RequireAuth("WebSocket.Addresses", text);
    }
    for (std::string& origin : settings_.origins) {
      const std::optional<std::string> normal = NormalOrigin(origin);
      if (!normal)
        Report(
            "WebSocket.Origins",
            Quote(origin) + " is not an origin such as https://play.example.com, with no path or wildcard");
      origin = normal.value_or(origin);
    }
    for (const std::string& proxy : settings_.proxies) {
      if (!IpNetwork::Parse(proxy))
        Report("WebSocket.Proxies", Quote(proxy) + " is not an address, or a network such as 10.0.0.0/8");
    }
    if (is_on && !settings_.proxies.empty()) RequireAuth("WebSocket.Proxies", "the proxy");
    if (settings_.certificate_file.empty() && !settings_.certificate_key_file.empty())
      Report("WebSocket.KeyFile", "it needs WebSocket.CertificateFile");
    if (!settings_.certificate_file.empty() && settings_.certificate_key_file.empty())
      Report("WebSocket.CertificateFile", "it needs WebSocket.KeyFile, which may be the same file");
  }
  void Report(std::string_view key, const std::string& cause) {
    problems_.Add(origins_[key] + ": " + std::string(key) + ": " + cause);
  }
  void ReportUnknown(const std::string& origin, const std::string& key) {
    problems_.Add(origin + ": " + key + ": unknown key" + Suggest(key, AllKeys()));
  }

  Settings settings_;
  std::map<std::string_view, std::string> origins_;
  Problems problems_;
};

}  // namespace

bool IsLoopback(const std::string& address) { return IsAddress(address) && address.starts_with("127."); }

std::string VariableFor(std::string_view key) {
  std::string name(kVariablePrefix);
  for (const char c : key)
    name += c == '.' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

std::map<std::string, std::string> ReadEnvironment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const size_t equals = text.find('=');
    if (text.starts_with(kVariablePrefix)) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

Result<LoadedSettings> LoadSettings(const SettingSources& sources) {
  if (sources.file.empty()) return LoadSettings(sources, Node{});
  const Result<Node> document = ReadDocument(sources.file, kMaxSettingsBytes);
  if (!document) return document.GetError();
  return LoadSettings(sources, *document);
}

Result<LoadedSettings> LoadSettings(const SettingSources& sources, const Node& document) {
  const fs::path file = sources.file;
  Layers layers;
  for (const SettingDeclaration& setting : SettingDeclarations()) {
    layers.Assign(setting, Interpret(setting, setting.initial), kDefaultOrigin, file.parent_path());
  }
  layers.ReadTable(document, "", file);

  LoadedSettings loaded{.from_file = layers.Current()};
  for (const auto& [name, text] : sources.environment) {
    if (const std::string prefix = VariableFor(KeyOfGameSetting("")); name.starts_with(prefix))
      layers.for_game.push_back(
          {name.substr(prefix.size()), TextNode(text), GivenSetting::Source::kVariable, name});
    if (const std::string prefix = VariableFor(ServicePrefix()); name.starts_with(prefix)) {
      std::string key = name.substr(prefix.size());
      if (key.ends_with("_TOKEN_FILE")) key.erase(key.rfind('_'), 1);
      layers.ReadServiceOverride(key, '_', text, name);
    }
    const SettingDeclaration* setting = FindSetting(name, VariableFor);
    if (setting == nullptr) continue;
    layers.Assign(*setting, Interpret(*setting, text), name, {});
    loaded.overrides[setting->key] = name;
  }
  for (const std::string& flag : sources.flags) {
    if (const SettingDeclaration* setting = layers.ReadFlag(flag)) loaded.overrides[setting->key] = "--set";
  }
  if (layers.GetProblems().Count() == 0) layers.CheckWhole();
  if (layers.GetProblems().Count() > 0) return layers.GetProblems().ToError();
  loaded.effective = layers.Current();
  loaded.for_game = layers.for_game;
  return loaded;
}

std::vector<std::string> UnknownVariableWarnings(const SettingSources& sources,
                                                 std::span<const ValueType> game_settings) {
  std::vector<std::string> variables = AllKeys();
  for (const ValueType& setting : game_settings) variables.push_back(KeyOfGameSetting(setting.name));
  std::ranges::transform(variables, variables.begin(), VariableFor);
  std::vector<std::string> warnings;
  for (const auto& [name, text] : sources.environment) {
    if (std::ranges::count(variables, Fold(name), Fold) == 0 &&
        !name.starts_with(VariableFor(ServicePrefix()))) {
      warnings.push_back("ignoring " + ShowKey(name) + ", which names no setting" +
                         Suggest(name, variables, '_'));
    }
  }
  return warnings;
}

}  // namespace throng
