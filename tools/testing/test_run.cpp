#include "tools/testing/test_run.h"

#include <algorithm>

#include "server/replication/view_settings.h"
#include "tools/testing/test_api.h"

namespace throng {

TestRun::TestRun(const TestSetup& setup, const TestHeading& heading) : place_(heading.place) {
  const Result<HarnessOptions> options = OptionsFor(setup, heading);
  if (!options) {
    failure_ = setup.file + ": " + options.GetError().message;
    return;
  }
  try {
    harness_ = std::make_unique<Harness>(setup.game, *options);
  } catch (const std::runtime_error& error) {
    failure_ = error.what();
    return;
  }
  ScriptContext& scripts = harness_->GetServer().Scripts().Context();
  const ScopedFlag loading(scripts.loading, true);
  if (const Result<bool> ran = scripts.modules.RunAny(scripts.sandbox, setup.file); !ran)
    NoteFailure(ran.GetError());
}

Result<HarnessOptions> TestRun::OptionsFor(const TestSetup& setup, const TestHeading& heading) {
  std::vector<Value> settings = setup.game_settings;
  for (const auto& [name, value] : heading.settings) {
    const std::optional<size_t> place = FindByName<size_t>(setup.game.settings, name);
    if (!place) return Error{"the game has no setting " + Quote(name)};
    const Result<Packed> packed = Store(setup.game.settings[*place], value);
    if (!packed) return packed.GetError();
    settings[*place] = Load(setup.game.settings[*place], *packed);
  }
  BackendOptions backend = BackendOptionsOf(setup.settings);
  for (const std::string& service : heading.services) {
    if (std::ranges::count(backend.services, Fold(service), Fold) == 0) backend.services.push_back(service);
  }
  backend.send = [this](BackendRequest request) { requests_.push_back(std::move(request)); };
  backend.take_replies = [this] { return std::exchange(replies_, {}); };
  return HarnessOptions{.server = {.max_clients = setup.settings.max_clients,
                                   .views = ViewSettingsOf(setup.settings),
                                   .seed = setup.seed,
                                   .scripts = {ScriptLimitsOf(setup.settings), settings,
                                               std::bind_front(&TestRun::NoteLine, this), backend},
                                   .auth = {.token_keys = {token_key_}, .allow_anonymous = true}},
                        .seed = setup.seed,
                        .before_start = [this](Server& server) {
                          TestApi::Open(server.Scripts().Context().sandbox.State(), *this);
                        }};
}

void TestRun::Run(size_t index) {
  if (failure_) return;
  Sandbox& sandbox = harness_->GetServer().Scripts().Context().sandbox;
  Sandbox::Thread thread;
  Sandbox::StackAccess start = [index](lua_State* lua) { TestApi::PushTest(lua, index); };
  do {
    harness_->Step([&] {
      if (!failure_) NoteFailure(sandbox.Continue(thread, std::exchange(start, nullptr), true));
    });
    for (TestPlayer& player : players_) NoteEvents(player);
    if (frames_++ > kMaxFrames) NoteFailure(Error{"the test has played for more than an hour"});
  } while (!failure_ && lua_status(thread.lua) == LUA_YIELD);
}

void TestRun::NoteLine(Severity severity, const std::string& line) {
  if (severity == Severity::kError) {
    failure_ = failure_.value_or(line);
    return;
  }
  if (log_.size() == kMaxLogLines) log_.pop_front();
  log_.push_back(line);
}

void TestRun::NoteFailure(const Result<>& outcome) {
  if (outcome || failure_) return;
  const std::string& message = outcome.GetError().message;
  const std::vector<std::string> traceback =
      harness_->GetServer().Scripts().Context().sandbox.TakeTraceback();
  // A tail call leaves no line of the test, and an error in the library names none.
  const std::string place = traceback.empty() ? place_ : traceback.front() + ": ";
  failure_ = Printable(message.find(".lua:") == std::string::npos ? place + message : message,
                       4 * Invoker::kMaxErrorBytes) +
             DescribeTraceback(traceback);
}

void TestRun::NoteEvents(TestPlayer& player) {
  for (const ClientEvent& event : player.machine.client.Events()) {
    if (const auto* call = std::get_if<on::Called>(&event)) player.calls.push_back(*call);
    if (const auto* refusal = std::get_if<on::CallRefused>(&event)) player.refusals.push_back(*refusal);
    if (const auto* judged = std::get_if<on::AbilityJudged>(&event))
      player.verdicts[judged->ability] = judged->verdict;
    if (const auto* farewell = std::get_if<on::Disconnected>(&event)) player.farewell = *farewell;
  }
}

}  // namespace throng
