// `throng timeline --edit`: serves the page of editor/ on loopback, and saves what is done there.
#include <csignal>
#include <iostream>
#include <mutex>

#include "protocol/sealing/keys.h"
#include "server/admin/answers.h"
#include "server/admin/guard.h"
#include "server/admin/page.h"
#include "tools/animation/montage_files.h"
#include "tools/commands.h"

namespace throng {
namespace {

constexpr size_t kMaxEditBytes = size_t{256} << 10;

HttpAnswer AnswerEdit(const MontageFiles& files, const HttpCall& call, const std::string& first) {
  Result<Json> answer = Error{};
  if (call.method == "GET" && call.path == "/montage") {
    answer = files.Describe(call.query.contains("name") ? call.query.at("name") : first);
  } else if (call.method == "POST" && (call.path == "/check" || call.path == "/save")) {
    const Result<std::shared_ptr<const Value>> request = ParseValue(call.body);
    if (!request || !*request || !std::holds_alternative<Record>(**request))
      return ErrorAnswer(400, "the body must be a JSON object");
    const Json edit = ValueToJson(**request);
    if (!edit.value("name", Json()).is_string() || !edit.value("version", Json()).is_string())
      return ErrorAnswer(400, "the body needs the montage's name and version");
    answer = files.Change(edit, call.path == "/save");
  } else {
    return ErrorAnswer(404, "there is no such route");
  }
  return answer ? JsonAnswer(*answer)
                : ErrorAnswer(answer.GetError().may_pass ? 409 : 422, answer.GetError().message);
}

}  // namespace

// The token keeps out the machine's other users. It is after the # of the address, which a browser sends
// nowhere.
Result<int> RunTimelineEditor(const TimelineOptions& options) {
  const MontageFiles files(options.path);
  if (const Result<Json> first = files.Describe(options.montage); !first) return first.GetError();
  const std::string token = ToHex(RandomKey()).substr(0, 32);
  HttpAnswer page = SinglePage(EditorFiles());
  std::mutex one_at_a_time;

  sigset_t ending{};
  sigemptyset(&ending);
  sigaddset(&ending, SIGINT);
  sigaddset(&ending, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &ending, nullptr);
  Result<std::unique_ptr<HttpPort>> port = HttpPort::Open("127.0.0.1", options.port);
  if (!port) return port.GetError();
  (*port)->Serve(kMaxEditBytes, [&](const HttpCall& call) {
    if (std::optional<HttpAnswer> refusal = Guard{}.CheckOrigin(call)) return *refusal;
    if (call.method == "GET" && call.path == "/") return page;
    if (Guard{.tokens = {token}}.CheckToken(call))
      return ErrorAnswer(401, "open the whole address that throng timeline has printed");
    const std::scoped_lock lock(one_at_a_time);
    return AnswerEdit(files, call, options.montage);
  });
  std::cout << "Edit at http://127.0.0.1:" << (*port)->Number() << "/#" << token
            << " and press Ctrl-C to stop.\n"
            << std::flush;
  int signal = 0;
  sigwait(&ending, &signal);
  return EXIT_SUCCESS;
}

}  // namespace throng
