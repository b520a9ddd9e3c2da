// `throng timeline`: draws a montage's sections, actions and path as SVG.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "common/base/text.h"
#include "server/config/game_files/game_loader.h"
#include "tools/animation/montage_preview.h"
#include "tools/commands.h"
#include "tools/output_file.h"
#include "tools/xml.h"

namespace throng {
namespace {

constexpr double kPageWidth = 1000;
constexpr double kTrackLeft = 230;
constexpr double kTrackWidth = 640;
constexpr double kRowHeight = 26;
constexpr double kPlotSide = 300;

constexpr const char* kInk = "#222222";
constexpr const char* kFaint = "#dddddd";
constexpr const char* kSectionColour = "#7a8794";

struct ActionStyle {
  const char* name = nullptr;
  const char* colour = nullptr;
};

// By ActionKind.
constexpr std::array<ActionStyle, 5> kActionStyles{{{"Event", "#cc79a7"},
                                                    {"Hit", "#d55e00"},
                                                    {"Combo", "#009e73"},
                                                    {"Invulnerable", "#0072b2"},
                                                    {"Window", "#e69f00"}}};

// A round number that splits the span into at most this many parts.
double GridStep(double span, int parts) {
  const double power = std::pow(10, std::floor(std::log10(span / parts)));
  for (const double factor : {1, 2, 5}) {
    if (span / (power * factor) <= parts) return power * factor;
  }
  return power * 10;
}

double StepsToSeconds(int32_t steps) { return 1.0 * steps / kFramesPerSecond; }

class Drawing {
 public:
  Drawing(const GameDefinition& game, MontageId id)
      : game_(game), montage_(game.Montage(id)), path_(RootPathOf(game, id).points) {}

  std::string Draw() {
    body_ += fmt::format(R"(<text x="20" y="30" font-size="20" font-weight="bold">{}</text>)"
                         "\n",
                         EscapeXml(montage_.name));
    Text(20, 52,
         fmt::format("{:.3g} s, {} steps. Blends in over {:.3g} s and out over {:.3g} s.{}",
                     StepsToSeconds(montage_.length), montage_.length, StepsToSeconds(montage_.blend_in),
                     StepsToSeconds(montage_.blend_out), montage_.time_sensitive ? " Time-sensitive." : ""));
    const bool moves = !montage_.root_motion.empty();
    DrawRuler(static_cast<double>(montage_.sections.size() + montage_.actions.size() + (moves ? 3 : 0)) *
              kRowHeight);
    for (const MontageSection& section : montage_.sections)
      DrawRow("Section " + section.name, section.start, section.end, kSectionColour, LinksOf(section));
    for (const MontageAction& action : montage_.actions) DrawAction(action);
    if (moves) DrawSpeed();
    if (moves) DrawPath();
    return fmt::format(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
        R"(font-family="sans-serif" font-size="13" fill="{2}">)"
        "\n"
        R"(<title>{3}</title><rect width="{0}" height="{1}" fill="white"/>)"
        "\n{4}</svg>\n",
        kPageWidth, top_ + 20, kInk, EscapeXml(montage_.name), body_);
  }

 private:
  double XOf(double step) const { return kTrackLeft + kTrackWidth * step / montage_.length; }

  void Text(double x, double y, std::string_view text, const char* anchor = "start") {
    body_ += fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)"
                         "\n",
                         x, y, anchor, EscapeXml(text));
  }

  void Line(const std::vector<std::pair<double, double>>& points, const char* colour, double width = 1) {
    body_ +=
        fmt::format(R"(<polyline fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round" points=")",
                    colour, width);
    for (const auto& [x, y] : points) body_ += fmt::format("{:.1f},{:.1f} ", x, y);
    body_ += "\"/>\n";
  }

  void DrawRuler(double height) {
    const double seconds = StepsToSeconds(montage_.length);
    const double step = GridStep(seconds, 12);
    for (int mark = 0; mark * step <= seconds + 1e-9; ++mark) {
      const double x = XOf(mark * step * kFramesPerSecond);
      Line({{x, top_}, {x, top_ + height}}, kFaint);
      Text(x, top_ - 6, fmt::format("{:g} s", mark * step), "middle");
    }
  }

  void DrawRow(const std::string& label, int32_t start, int32_t end, const char* colour,
               const std::string& note) {
    const double baseline = top_ + 17;
    Text(kTrackLeft - 10, baseline, Printable(label, 30), "end");
    body_ += fmt::format(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="18" rx="2" fill="{}" fill-opacity="0.55"><title>{}</title></rect>)"
        "\n",
        XOf(start), top_ + 4, std::max(XOf(end) - XOf(start), 3.0), colour, EscapeXml(label));
    Text(kTrackLeft + kTrackWidth + 10, baseline,
         start == end ? fmt::format("{:.2f} s", StepsToSeconds(start))
                      : fmt::format("{:.2f} to {:.2f} s", StepsToSeconds(start), StepsToSeconds(end)));
    const bool is_late = 2 * start > montage_.length;
    if (!note.empty()) Text(XOf(start) + (is_late ? -6 : 6), baseline, note, is_late ? "end" : "start");
    top_ += kRowHeight;
  }

  std::string LinksOf(const MontageSection& section) const {
    const auto name = [&](size_t index) { return montage_.sections[index].name; };
    std::string links = "ends";
    if (section.next != kNoSection)
      links = name(section.next) == section.name ? "loops" : "then " + name(section.next);
    if (section.on_release != kNoSection) links += ", on release " + name(section.on_release);
    for (size_t i = 0; i < montage_.sections.size(); ++i)
      links += (section.branches >> i & 1) != 0 ? ", or " + name(i) : "";
    return links;
  }

  void DrawAction(const MontageAction& action) {
    std::string note;
    for (const TagId tag : action.tags) note += (note.empty() ? "" : ", ") + game_.tags[IndexOf(tag)].name;
    const auto [kind, colour] = kActionStyles[IndexOf(action.kind)];
    DrawRow(kind + (action.name.empty() ? "" : " " + action.name), action.start, action.end, colour, note);
  }

  void DrawSpeed() {
    std::vector<double> speeds;
    speeds.reserve(montage_.root_motion.size());
    for (const RootStep& step : montage_.root_motion)
      speeds.push_back(std::hypot(ToMetres(step.forward), ToMetres(step.left), ToMetres(step.up)) *
                       kFramesPerSecond);
    const double fastest = std::ranges::max(speeds);
    std::vector<std::pair<double, double>> points;
    for (int step = 0; step < montage_.length; ++step) {
      const double y = top_ + 3 * kRowHeight - (3 * kRowHeight - 10) * speeds[step] / std::max(fastest, 1e-9);
      points.insert(points.end(), {{XOf(step), y}, {XOf(step + 1), y}});
    }
    Line(points, kInk, 1.5);
    Text(kTrackLeft - 10, top_ + 45, "Speed", "end");
    Text(kTrackLeft + kTrackWidth + 10, top_ + 45, fmt::format("up to {:.3g} m/s", fastest));
    top_ += 3 * kRowHeight;
  }

  // From above, with forward up the page.
  void DrawPath() {
    top_ += 30;
    const auto [back, front] = std::ranges::minmax(path_, {}, [](const Triple& point) { return point[0]; });
    const auto [right, left] = std::ranges::minmax(path_, {}, [](const Triple& point) { return point[1]; });
    const double span = 1.2 * std::max({front[0] - back[0], left[1] - right[1], 0.5});
    const Triple middle{(front[0] + back[0]) / 2, (left[1] + right[1]) / 2};
    const auto place = [&](const Triple& point) {
      return std::pair(kTrackLeft + kPlotSide * (0.5 - (point[1] - middle[1]) / span),
                       top_ + kPlotSide * (0.5 - (point[0] - middle[0]) / span));
    };
    const auto trace = [&](int32_t start, int32_t end, const char* colour, double width) {
      std::vector<std::pair<double, double>> points{place(path_[start])};
      for (int32_t step = start; step <= end; ++step) points.push_back(place(path_[step]));
      Line(points, colour, width);
    };

    const double grid = GridStep(span, 8);
    for (int mark = 0; mark * grid <= span; ++mark) {
      const double offset = kPlotSide * mark * grid / span;
      Line({{kTrackLeft + offset, top_}, {kTrackLeft + offset, top_ + kPlotSide}}, kFaint);
      Line({{kTrackLeft, top_ + offset}, {kTrackLeft + kPlotSide, top_ + offset}}, kFaint);
    }
    for (const ActionKind kind :
         {ActionKind::kCombo, ActionKind::kInvulnerable, ActionKind::kHit, ActionKind::kEvent}) {
      for (const MontageAction& action : montage_.actions) {
        if (action.kind == kind)
          trace(action.start, action.end, kActionStyles[IndexOf(kind)].colour,
                kind == ActionKind::kCombo ? 16 : 9);
      }
    }
    trace(0, montage_.length, kInk, 2);
    Text(place({}).first + 14, place({}).second + 4, "start");
    Text(kTrackLeft - 10, top_ + 17, "Path, from above", "end");
    const auto [forward, aside, up] = path_.back();
    Text(kTrackLeft + kPlotSide + 20, top_ + 17,
         fmt::format("Forward is up the page, and a square is {:g} m.", grid));
    Text(kTrackLeft + kPlotSide + 20, top_ + 39,
         fmt::format("It ends {:.2f} m forward, {:.2f} m left and {:.2f} m up.", forward, aside, up));
    top_ += kPlotSide;
  }

  const GameDefinition& game_;
  const MontageDefinition& montage_;
  std::vector<Triple> path_;
  std::string body_;
  double top_ = 90;  // of the next row
};

}  // namespace

Result<int> RunTimeline(const TimelineOptions& options) {
  if (options.edit) return RunTimelineEditor(options);
  const Result<GameDefinition> game = LoadMontages(options.path);
  if (!game) return game.GetError();
  const Result<MontageId> id = ChooseMontage(*game, options.montage);
  if (!id) return Error{options.path + ": " + id.GetError().message};

  const std::string svg = Drawing(*game, *id).Draw();
  if (options.output.empty()) {
    std::cout << svg;
  } else if (Fold(std::filesystem::path(options.output).extension().string()) != ".svg") {
    return Error{"--output must end in .svg, so that it replaces no other kind of file"};
  } else if (const Result<> written = WriteOutputFile(options.output, svg); !written) {
    return written.GetError();
  }
  return EXIT_SUCCESS;
}

}  // namespace throng
