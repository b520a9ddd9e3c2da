// The settings' schema, from their declarations.
#include <algorithm>

#include "common/base/overloaded.h"
#include "server/config/settings/game_settings.h"
#include "server/config/settings/settings.h"
#include "tools/schemas/schemas.h"

namespace throng {
namespace {

Json ClosedTable() {
  return {{"type", "object"}, {"additionalProperties", false}, {"properties", Json::object()}};
}

Json& PlaceIn(Json& table, std::string_view dotted_key) {
  if (table.is_null()) table = ClosedTable();
  const size_t dot = dotted_key.find('.');
  Json& first = table["properties"][std::string(dotted_key.substr(0, dot))];
  return dot == std::string_view::npos ? first : PlaceIn(first, dotted_key.substr(dot + 1));
}

Json SchemaOf(const SettingDeclaration& setting) {
  const auto initial = [&] { return Json::parse(setting.initial); };
  Json schema = std::visit<Json>(
      Overloaded{
          [&](bool Settings::*) { return Json{{"type", "boolean"}, {"default", initial()}}; },
          [&](int Settings::*) {
            return Json{{"type", "integer"},
                        {"minimum", setting.min},
                        {"maximum", setting.max},
                        {"default", initial()}};
          },
          [](std::vector<std::string> Settings::*) {
            return Json{{"type", "array"}, {"items", {{"type", "string"}}}};
          },
          [&](auto /*text_or_path*/) { return Json{{"type", "string"}, {"default", setting.initial}}; }},
      setting.field);
  for (const std::string_view choice : setting.choices) schema["enum"].push_back(choice);
  schema["description"] =
      std::string(setting.help) + (setting.live ? " It applies when the file is saved." : "");
  return schema;
}

}  // namespace

Json SettingsSchema() {
  Json schema{{"$schema", kSchemaDraft}, {"title", "Throng's settings"}};
  schema.update(ClosedTable());
  for (const SettingDeclaration& setting : SettingDeclarations())
    PlaceIn(schema, setting.key) = SchemaOf(setting);
  PlaceIn(schema, kGameSettingsTable) = {
      {"type", "object"}, {"additionalProperties", {{"type", Json::array({"boolean", "number", "string"})}}}};
  Json service;
  for (const std::string_view field : kServiceFields) PlaceIn(service, field) = {{"type", "string"}};
  PlaceIn(schema, kServicesTable) = {{"type", "object"}, {"additionalProperties", service}};
  return schema;
}

}  // namespace throng
