#include "server/crowd/drifters.h"
#include "server/crowd/plaza.h"
#include "server/crowd/trace_replay.h"
#include "server/replication/ranking/ranker.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"

namespace throng {
namespace {

constexpr const char* kCleanTrace = "time,id,x,y\n0,1,-1.5,2\n0,2,5,5.25\n1,1,0.5,2\n1,2,5,6.25\n";

Result<Trace> Read(const std::string& bytes) {
  const ScratchFolder folder;
  return ReadTrace(folder.Write("t.csv", bytes));
}

}  // namespace

TEST_CASE("The public workloads keep to their speeds and their axes") {
  const auto [drift, low, high, is_flat] =
      GENERATE(table<Drift, double, double, bool>({{Drift::kSineY, 0.8, 1, true},
                                                   {Drift::kSineXyz, 55, 87, false},
                                                   {Drift::kWander, 2.95, 3.01, false}}));
  Drifters drifters(500, 1, drift);
  double fastest = 0;
  bool stays_flat = true;
  for (int frame = 0; frame < 300; ++frame) {
    const std::vector<Pose> before(drifters.Poses().begin(), drifters.Poses().end());
    drifters.Step();
    for (size_t i = 0; i < before.size(); ++i) {
      const Vec3 now = drifters.Poses()[i].position;
      fastest =
          std::max(fastest, 1.0 * Distance(now, before[i].position) * kFramesPerSecond / kUnitsPerMetre);
      stays_flat &= now.x == before[i].position.x && now.y == before[i].position.y;
    }
  }
  CHECK((fastest > low && fastest < high));
  CHECK(stays_flat == is_flat);
}

TEST_CASE("The plaza's actors stand and walk and run in the stated shares inside their square") {
  Plaza plaza(2500, 1);
  for (int frame = 0; frame < 10 * kFramesPerSecond; ++frame) plaza.Step();
  const std::vector<Pose> before(plaza.Poses().begin(), plaza.Poses().end());
  plaza.Step();

  std::array<double, 3> gaits{};
  double airborne = 0;
  for (size_t i = 0; i < before.size(); ++i) {
    const auto [x, y, z] = plaza.Poses()[i].position;
    REQUIRE(std::max(std::abs(x), std::abs(y)) <= FromMetres(50));
    const double speed =
        Distance({x, y, before[i].position.z}, before[i].position) * kFramesPerSecond / kUnitsPerMetre;
    gaits[(speed > 0.7 ? 1 : 0) + (speed > 3.2 ? 1 : 0)] += 1.0 / 2500;
    airborne += z > 0 ? 1.0 / 2500 : 0;
  }
  CHECK(gaits[0] == Approx(0.30).margin(0.03));
  CHECK(gaits[1] == Approx(0.25).margin(0.03));
  CHECK(gaits[2] == Approx(0.45).margin(0.03));
  CHECK(airborne == Approx(0.06).margin(0.02));
}

TEST_CASE("A trace exported from a spreadsheet reads the same as a clean one") {
  const std::string semicolons = ReplaceAll(kCleanTrace, ",", ";");
  const std::string text = GENERATE_COPY(
      "\xef\xbb\xbf" + ReplaceAll(kCleanTrace, "\n", "\r\n"), ToUtf16(ReplaceAll(kCleanTrace, ",", "\t")),
      ReplaceAll(semicolons, ".", ","), "sep=;\n" + semicolons,
      "Crowd, day 2\n,,,\n" + ReplaceAll(kCleanTrace, "\n", ",,\n\n"), ReplaceAll(kCleanTrace, ",", " , "),
      ReplaceAll(kCleanTrace, "y\n", "y\ns,-,[m],m\n# day 2, a.m.\n"), ReplaceAll(kCleanTrace, "-", "−"),
      std::string(kCleanTrace) + kCleanTrace,
      std::string("\"Y (m)\",Note,ID,X [m],Time (s)\n\"6,25\",\"a \"\"b\"\",\nc\",002,5,1\n2,,1.0,\"0,5\",1\n"
                  "\"5,25\",,2,5E+00,0\n2,,1,\"-1,5\",0"));
  CAPTURE(text);
  REQUIRE(ErrorOf(Read(text)) == "(no error)");
  CHECK(*Read(text) == Trace{{{0, -1.5, 2}, {1, 0.5, 2}}, {{0, 5, 5.25}, {1, 5, 6.25}}});
}

TEST_CASE("A trace with spaces between its columns reads the same as one with commas") {
  const std::string spaced = ReplaceAll(kCleanTrace, ",", " ");
  const std::string rows = spaced.substr(spaced.find('\n'));
  const std::string text =
      GENERATE_COPY(std::string(spaced), ReplaceAll(ReplaceAll(spaced, " ", "    "), "\n", " \r\n  "),
                    ReplaceAll(spaced, ".", ","), "# A walk, day 2\n#framerate: 25\n# time id x y" + rows,
                    "#time id x y" + rows + "# the end\n", "# columns: Time (s) ID X [m] y/m" + rows,
                    "time\tid\tx\ty" + rows, "time id x y" + ReplaceAll(rows, " ", " \t"), spaced + spaced,
                    std::string("\"time\" \"id\" \"a note\" x y z\n0 1 \"b c\" -1.5 2 0\n0 2 \"\" 5 5.25 "
                                "\"\"\n1 1 d 0.5 2 0\n1 2 e 5 6.25 0"));
  CAPTURE(text);
  REQUIRE(ErrorOf(Read(text)) == "(no error)");
  CHECK(*Read(text) == *Read(kCleanTrace));
}

TEST_CASE("With spaces between its columns a row that lacks a cell is refused and not shifted") {
  CHECK_THAT(ErrorOf(Read("time id x y z\n0 1 2 3 4\n1 1   3 4")),
             Mentions("t.csv:3: the row has 4 cells and the header 5"));
  CHECK_THAT(ErrorOf(Read("time id x y\n0 1 1 000.5 3")), Mentions("t.csv:2: the row has 5 cells"));
  CHECK_THAT(ErrorOf(Read("time id x y\n0 1 2 3\n#VALUE! 1 2 3")),
             Mentions("t.csv:3: time must be a number"));
  CHECK_THAT(ErrorOf(Read("time id x (cm) y (cm)\n0 1 2 3")), Mentions("\"x (cm)\" must be in metres"));
  CHECK_THAT(ErrorOf(Read("# id frame x y\n1 0 2 3")), Mentions("no column named time"));
}

TEST_CASE("A trace that is wrong or ambiguous is refused with its line and the cause") {
  const auto error = [](const std::string& rows) { return ErrorOf(Read("time,id,x,y\n" + rows)); };
  CHECK_THAT(error("0,1,NaN,2"), Mentions("t.csv:2: x must be a number, not \"NaN\""));
  CHECK_THAT(error("0,1,1,2\n00:01,1,1,2"), Mentions("t.csv:3: time must be a number"));
  CHECK_THAT(error("#N/A,1,1,2"), Mentions("t.csv:2: time must be a number"));
  CHECK_THAT(error("s,,cm,cm\n0,1,1,2"), Mentions("t.csv:2: time must be a number"));
  CHECK_THAT(error("0,1,1"), Mentions("t.csv:2: y is empty"));
  CHECK_THAT(error("0,1,1e9,2"), Mentions("beyond the limit of 100000"));
  CHECK_THAT(error("0,1,1,5,2,5"), Mentions("more cells than the header"));
  CHECK_THAT(error("0.5,1,\"1,234\",2"), Mentions("mixes points and commas"));
  CHECK_THAT(error("0,1,1,2\n0,1,3,4"), Mentions("t.csv:3: id \"1\" is in two places at time 0"));
  CHECK_THAT(error("0,1,\"1,2\n"), Mentions("a quote is never closed"));
  CHECK_THAT(error("0,1,1,2\n1,\xe9,1,2"), Mentions("t.csv:3: this line has a byte that is not UTF-8"));
  CHECK_THAT(error(std::string(2 << 20, ',')), Mentions("t.csv:2: the row is longer than 1 MiB"));
  CHECK_THAT(error(""), Mentions("no rows"));
  CHECK_THAT(ErrorOf(Read("time,id,x\n0,1,2")), Mentions("no column named y"));
  CHECK_THAT(ErrorOf(Read("time (ms),id,x,y\n0,1,2,3")), Mentions("must be in seconds"));
  CHECK_THAT(ErrorOf(Read("0,1,2,3")), Mentions("no header row"));
}

TEST_CASE("A replay interpolates its recording and tiles it up to the actor count") {
  TraceReplay replay(*Read(kCleanTrace), 7, 1);
  for (int frame = 0; frame < kFramesPerSecond / 4; ++frame) replay.Step();
  REQUIRE(replay.Poses().size() == 7);
  CHECK(replay.Poses()[0] == Pose{{FromMetres(-1), FromMetres(2), 0}, FromDegrees(0)});
  CHECK(replay.Poses()[1] == Pose{{FromMetres(5), FromMetres(5.5), 0}, FromDegrees(90)});
  CHECK(replay.Poses()[3].position.x == FromMetres(5 + std::sqrt(8)));
  CHECK(replay.Poses()[3].position.y != replay.Poses()[1].position.y);
}

TEST_CASE("A recorded yaw turns the short way round") {
  TraceReplay replay(*Read("time,id,x,y,z,yaw\n0,a,0,0,0,350\n1,a,0,0,2,10\n"), 1, 1);
  for (int frame = 0; frame < kFramesPerSecond / 2; ++frame) replay.Step();
  CHECK(replay.Poses()[0] == Pose{{0, 0, FromMetres(1)}, 0});
}

}  // namespace throng
