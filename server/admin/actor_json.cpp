#include "server/admin/actor_json.h"

#include "common/montages/snapshot_words.h"
#include "server/net/shard_reports.h"

namespace throng {
namespace {

Value ReadProperty(const Frame& frame, Slot slot, const PropertyDefinition& property,
                   std::span<const Word> words) {
  if (!property.IsStreamed())
    return Load(property, FromWords(property, words.subspan(property.column, property.WordCount())));
  const SharedElements& written = frame.streamed[property.column][slot];
  return written ? LoadElements(property, *written) : Load(property, property.initial);
}

Json MontageName(const GameDefinition& game, const Layout& layout, std::span<const Word> words) {
  if (!layout.has_montage_words) return {};
  const MontageWords playing = MontageWords::Unpack({words[layout.MontageWord(0)]});
  return playing.IsLive() ? Json(game.montages[IndexOf(playing.montage)].name) : Json();
}

}  // namespace

Json ActorSummary(const GameDefinition& game, const Frame& frame, Slot slot) {
  const Occupant& occupant = frame.columns.occupants[slot];
  return {{"id", frame.IdAt(slot).Packed()},
          {"type", game.Type(occupant.type).name},
          {"owner", occupant.owner ? Json(NameOf(occupant.owner)) : Json()},
          {"group", game.groups[IndexOf(occupant.group)].name},
          {"position", ToJson(frame.poses[slot].position)},
          {"yaw", ToDegrees(frame.poses[slot].yaw)}};
}

Json ActorDetails(const GameDefinition& game, const Frame& frame, Slot slot) {
  const ActorType& type = game.Type(frame.columns.occupants[slot].type);
  const Layout& layout = type.layout;
  std::vector<Word> words(layout.words.size());
  frame.columns.CopyWords(slot, words);

  Json actor = ActorSummary(game, frame, slot);
  actor["properties"] = actor["attributes"] = Json::object();
  for (const PropertyDefinition& property : type.properties)
    actor["properties"][property.name] = ValueToJson(ReadProperty(frame, slot, property, words));
  for (const AttributeAmount& given : type.kit.attributes) {
    const AttributeDefinition& attribute = game.Attribute(given.attribute);
    if (const std::optional<size_t> word = layout.WordOf(given.attribute))
      actor["attributes"][attribute.name] = FromAmount(attribute.Dequantise(words[*word]));
  }
  actor["tags"] = Json::array();
  for (size_t tag = 0; tag < game.tags.size(); ++tag) {
    if ((words[layout.first_tag_word + tag / kTagsPerWord] >> tag % kTagsPerWord & 1) != 0)
      actor["tags"].push_back(game.tags[tag].name);
  }
  actor["parent"] = ValueToJson(frame.attachments[slot].parent);
  actor["montage"] = MontageName(game, layout, words);
  return actor;
}

}  // namespace throng
