#include "server/config/game_files/montage_reader.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <tuple>

#include "common/base/text.h"
#include "common/montages/playback.h"
#include "server/config/game_files/game_loader.h"

namespace throng {
namespace {

constexpr double kMaxMontageSeconds = 1.0 * kMaxMontageSteps / kFramesPerSecond;
constexpr double kDefaultBlendSeconds = 0.1;
constexpr double kAnglesPerDegree = 65536 / 360.0;
constexpr size_t kMaxMoves = 256;

// Forward, left, up and turn, in units and in angles.
using RootDelta = std::array<int64_t, 4>;

std::optional<int32_t> ReadSteps(TableReader& table, std::string_view key, double max = kMaxMontageSeconds) {
  const std::optional<double> seconds = table.Number(key, 0, max);
  return seconds ? std::optional(StepsOf(*seconds)) : std::nullopt;
}

std::string ShowSteps(int32_t steps) {
  return FormatNumber(static_cast<double>(RoundToInteger(1000.0 * steps / kFramesPerSecond)) / 1000);
}

std::vector<std::string> NamesOf(const auto& definitions) {
  std::vector<std::string> names;
  names.reserve(definitions.size());
  for (const auto& definition : definitions) names.push_back(definition.name);
  return names;
}

// Start and End. A moment needs no End.
std::pair<int32_t, int32_t> ReadSpan(TableReader& table, int32_t length, bool is_moment) {
  const int before = table.ProblemCount();
  if (is_moment) table.Require("Start");
  const int32_t start = ReadSteps(table, "Start").value_or(0);
  const int32_t end = is_moment ? start : ReadSteps(table, "End").value_or(length);
  if (table.ProblemCount() > before) return {0, 0};
  if (start >= length || end > length) {
    table.Report("it does not lie within the montage's Length of " + ShowSteps(length));
  } else if (!is_moment && end <= start) {
    table.Report("End must be at least a step, a sixtieth of a second, after Start");
  } else {
    return {start, end};
  }
  return {0, 0};
}

void ReadLinks(TableReader& table, std::span<const std::string> names, size_t place,
               MontageSection& section) {
  const Node* next = table.Find("Next");
  const size_t following = place + 1 < names.size() ? place + 1 : kNoSection;
  const bool ends = next != nullptr && next->kind == Node::Kind::kValue && next->value == Value{false};
  section.next =
      static_cast<SectionIndex>(ends ? kNoSection : table.Choice("Next", names).value_or(following));
  section.on_release = static_cast<SectionIndex>(table.Choice("OnRelease", names).value_or(kNoSection));
  if (section.on_release == place) table.Report("OnRelease must name another section");
  for (const size_t branch : table.Choices("Branches", names)) section.branches |= 1U << branch;
  table.RejectOthers();
}

// What StepsOf leaves over, in positions.
int32_t RemainderOf(double seconds) {
  return static_cast<int32_t>(
      RoundToInteger((seconds * kFramesPerSecond - StepsOf(seconds)) * kPositionsPerStep));
}

bool IsInLoop(std::span<const MontageSection> sections, size_t place) {
  size_t next = sections[place].next;
  for (size_t links = 1; links < sections.size() && next != place && next != kNoSection; ++links)
    next = sections[next].next;
  return next == place;
}

// `bounds` has the remainder of each section's start, and then that of the montage's length.
void KeepPeriods(std::span<MontageSection> sections, std::span<const int32_t> bounds) {
  for (size_t i = 0; i < sections.size(); ++i) {
    if (!IsInLoop(sections, i)) continue;
    const int32_t spare = sections[i].EndPosition() - sections[i].StartPosition() - kShortestSection;
    sections[i].remainder = static_cast<int16_t>(std::min(
        std::max({bounds[i + 1] - bounds[i], -spare, 1 - kPositionsPerStep}), kPositionsPerStep - 1));
  }
}

std::vector<MontageSection> ReadSections(TableReader& montage, int32_t length, int32_t remainder) {
  std::vector<TableReader> tables = montage.ListedTables("Sections");
  if (tables.size() > kMaxSections)
    montage.Report("a montage has at most " + std::to_string(kMaxSections) + " Sections");
  if (tables.empty() || tables.size() > kMaxSections) return {{"Default", 0, length}};

  std::vector<MontageSection> sections;
  std::vector<int32_t> bounds;
  for (TableReader& table : tables) {
    table.Require("Name");
    if (!sections.empty()) table.Require("Start");
    const double start = table.Number("Start", 0, kMaxMontageSeconds).value_or(0);
    const MontageSection section{table.Name("Name").value_or(""), StepsOf(start), length};
    bounds.push_back(RemainderOf(start));
    if (!section.name.empty() && std::ranges::count(NamesOf(sections), Fold(section.name), Fold) > 0)
      table.Report("another section is named " + section.name);
    if (sections.empty() ? section.start != 0
                         : !IsBetween(section.start, sections.back().start + 1, length - 1))
      table.Report("the first section starts at 0, and each other one after the last and before the Length");
    if (!sections.empty()) sections.back().end = section.start;
    sections.push_back(section);
  }
  const std::vector<std::string> names = NamesOf(sections);
  for (size_t i = 0; i < sections.size(); ++i) ReadLinks(tables[i], names, i, sections[i]);
  bounds.push_back(remainder);
  KeepPeriods(sections, bounds);
  return sections;
}

MontageAction ReadAction(TableReader& table, int32_t length, TagRegistry& tags) {
  table.Require("Kind");
  MontageAction action{
      table.Name("Name").value_or(""),
      table.Enum("Kind", {"Event", "Hit", "Combo", "Invulnerable", "Window"}, ActionKind::kWindow)};
  std::tie(action.start, action.end) = ReadSpan(table, length, action.kind == ActionKind::kEvent);
  if (action.kind == ActionKind::kEvent) {
    table.Require("Name");
  } else {
    action.tags = tags.Read(table, "Tags", TagRegistry::Use::kGives);
    action.immune_to = tags.Read(table, "ImmuneTo", TagRegistry::Use::kAsks);
  }
  table.RejectOthers();
  return action;
}

Result<std::vector<RootDelta>> ReadDeltas(const Node& steps) {
  if (steps.kind != Node::Kind::kArray || std::ssize(steps.children) > kMaxMontageSteps)
    return Error{"must be an array of at most " + std::to_string(kMaxMontageSteps) + " steps"};
  std::vector<RootDelta> deltas;
  for (const Node& step : steps.children) {
    const std::string name = "step " + std::to_string(deltas.size() + 1);
    if (step.kind != Node::Kind::kArray || !IsBetween(std::ssize(step.children), 1, 4))
      return Error{name + " must be [forward, left, up, turn], or the first few of those"};
    RootDelta& delta = deltas.emplace_back();
    for (size_t axis = 0; axis < step.children.size(); ++axis) {
      const double limit = axis < 3 ? ToMetres(kMaxRootStep) : kMaxTurnPerStep;
      const Result<double> number = AsNumber(step.children[axis], -limit, limit, false);
      if (!number)
        return Error{"number " + std::to_string(axis + 1) + " of " + name + " " + number.GetError().message};
      delta[axis] = RoundToInteger(*number * (axis < 3 ? kUnitsPerMetre : kAnglesPerDegree));
    }
  }
  return deltas;
}

// Spread evenly over its steps.
void AddMove(TableReader& table, std::vector<RootDelta>& deltas) {
  const auto [start, end] = ReadSpan(table, static_cast<int32_t>(deltas.size()), false);
  constexpr std::array kKeys{"Forward", "Left", "Up", "Turn"};
  for (size_t axis = 0; axis < kKeys.size(); ++axis) {
    const int64_t whole =
        RoundToInteger(table.Number(kKeys[axis], -kWorldExtentMetres, kWorldExtentMetres).value_or(0) *
                       (axis < 3 ? kUnitsPerMetre : kAnglesPerDegree));
    for (int32_t i = 0; i < end - start; ++i)
      deltas[start + i][axis] += whole * (i + 1) / (end - start) - whole * i / (end - start);
  }
  table.RejectOthers();
}

// Also the length, which the root motion may imply.
void ReadRootMotion(TableReader& table, std::optional<double> seconds, MontageDefinition& montage) {
  std::vector<RootDelta> deltas;
  if (const Node* written = table.Find("RootMotion")) {
    Result<std::vector<RootDelta>> read = ReadDeltas(*written);
    if (read) deltas = std::move(*read);
    if (!read) table.Report(*written, read.GetError().message);
  } else {
    table.Require("Length");
  }
  const auto listed = static_cast<int32_t>(deltas.size());
  montage.length = listed > 0 ? listed : kMaxMontageSteps;
  if (seconds) montage.length = StepsOf(*seconds);
  if (!seconds && table.Find("RootMotion") != nullptr && listed == 0) table.Require("Length");
  if (listed > montage.length)
    table.Report("RootMotion takes " + ShowSteps(listed) + " s, which is more than the Length");

  std::vector<TableReader> moves = table.ListedTables("Moves");
  if (moves.size() > kMaxMoves)
    return table.Report("a montage has at most " + std::to_string(kMaxMoves) + " Moves");
  if (deltas.empty() && moves.empty()) return;
  deltas.resize(montage.length);
  for (TableReader& move : moves) AddMove(move, deltas);
  for (const auto [forward, left, up, turn] : deltas) {
    if (std::max({std::abs(forward), std::abs(left), std::abs(up)}) > kMaxRootStep ||
        std::abs(turn) > RoundToInteger(kMaxTurnPerStep * kAnglesPerDegree)) {
      return table.Report("the root moves at most " + FormatNumber(ToMetres(kMaxRootStep)) + " m and " +
                          std::to_string(kMaxTurnPerStep) + " degrees in a step");
    }
    montage.root_motion.push_back({static_cast<int16_t>(forward), static_cast<int16_t>(left),
                                   static_cast<int16_t>(up), static_cast<int16_t>(turn)});
  }
}

}  // namespace

MontageDefinition ReadMontage(TableReader& table, TagRegistry& tags) {
  const auto blend = [&](std::string_view key) {
    return static_cast<uint8_t>(ReadSteps(table, key, 1.0 * kMaxBlendSteps / kFramesPerSecond)
                                    .value_or(StepsOf(kDefaultBlendSeconds)));
  };
  MontageDefinition montage{.name = table.Key(),
                            .blend_in = blend("BlendIn"),
                            .blend_out = blend("BlendOut"),
                            .time_sensitive = table.Bool("TimeSensitive").value_or(false)};
  const std::optional<double> seconds = table.Number("Length", 0.01, kMaxMontageSeconds);
  ReadRootMotion(table, seconds, montage);
  const bool is_free = montage.root_motion.empty();
  montage.control = ToScale(table.Number("Control", 0, 1).value_or(is_free ? 1 : 0));
  montage.can_turn = table.Bool("CanTurn").value_or(is_free);
  montage.sections = ReadSections(table, montage.length, RemainderOf(seconds.value_or(0)));
  for (TableReader& action : table.ListedTables("Actions"))
    montage.actions.push_back(ReadAction(action, montage.length, tags));
  if (montage.actions.size() > kMaxActions)
    table.Report("a montage has at most " + std::to_string(kMaxActions) + " Actions");
  table.RejectOthers();
  return montage;
}

std::optional<MontagePlay> ReadPlay(TableReader& holder, const GameDefinition& game) {
  const Node* written = holder.Find("Montage");
  if (written == nullptr) return std::nullopt;
  std::optional<TableReader> table =
      written->kind == Node::Kind::kTable ? holder.Table("Montage") : std::nullopt;
  if (table) table->Require("Name");
  const std::vector<std::string> names = NamesOf(game.montages);
  const std::optional<size_t> montage =
      table ? table->Choice("Name", names) : holder.Choice("Montage", names);
  if (!montage) return std::nullopt;
  MontagePlay play{static_cast<MontageId>(*montage)};
  if (!table) return play;

  const std::vector<std::string> sections = NamesOf(game.montages[*montage].sections);
  play.rate = ToScale(table->Number("Rate", FromScale(kMinRate), FromScale(kMaxScale)).value_or(1));
  play.start_section = static_cast<SectionIndex>(table->Choice("StartSection", sections).value_or(0));
  play.start_step = ReadSteps(*table, "StartTime").value_or(0);
  play.root_motion_scale = ToScale(table->Number("RootMotionScale", 0, FromScale(kMaxScale)).value_or(1));
  play.stop_when_ability_ends = table->Bool("StopWhenAbilityEnds").value_or(true);
  if (const Result<> valid = CheckPlay(play, game); !valid) table->Report(valid.GetError().message);
  table->RejectOthers();
  return play;
}

}  // namespace throng
