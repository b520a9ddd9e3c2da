#include "tests/support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>

#include "tests/support/catch.h"

namespace throng {
namespace {

using namespace std::chrono_literals;

bool Eventually(const auto& done) {
  for (int attempt = 0; attempt < 24'000; ++attempt, std::this_thread::sleep_for(5ms)) {
    if (done()) return true;
  }
  return false;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::string Contents(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> Joined(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Process::Process(std::vector<std::string> arguments, std::vector<std::string> environment) {
  arguments.front() = THRONG_BINARY_DIR "/" + arguments.front();
  std::array<int, 2> pipe{};
  REQUIRE(pipe2(pipe.data(), O_CLOEXEC) == 0);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, pipe[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, folder_.Write("out", "").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, folder_.Write("err", "").c_str(), O_WRONLY, 0);
  const int error = posix_spawn(&pid_, arguments.front().c_str(), &files, nullptr, Pointers(arguments).data(),
                                Pointers(environment).data());
  posix_spawn_file_actions_destroy(&files);
  close(pipe[0]);
  input_ = pipe[1];
  REQUIRE(error == 0);
}

Process::~Process() {
  close(input_);
  if (status_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::Type(const std::string& text) const {
  REQUIRE(write(input_, text.data(), text.size()) == std::ssize(text));
}

void Process::Signal(int signal) const { REQUIRE(kill(pid_, signal) == 0); }

std::string Process::Await(const std::string& text) {
  std::string output;
  const auto line_end = [&] { return output.find('\n', output.find(text, read_up_to_)); };
  const bool seen = Eventually([&] {
    output = Output();
    return line_end() != std::string::npos;
  });
  if (!seen) FAIL("no line has " << text << " in:\n" << output << Errors());
  const size_t end = line_end();
  const size_t start = output.rfind('\n', end - 1) + 1;
  read_up_to_ = end;
  return output.substr(start, end - start);
}

int Process::Finish() {
  close(std::exchange(input_, -1));
  int status = 0;
  if (!Eventually([&] { return waitpid(pid_, &status, WNOHANG) == pid_; }))
    FAIL("still running:\n" << Output() << Errors());
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  CHECK_THAT(Errors(), !Mentions("Sanitizer"));
  return *status_;
}

std::string Process::Output() const { return Contents(folder_.Path("out")); }
std::string Process::Errors() const { return Contents(folder_.Path("err")); }

nlohmann::json AwaitActor(Process& client, const nlohmann::json& id,
                          const std::function<bool(const nlohmann::json&)>& wanted) {
  nlohmann::json actor;
  for (int attempt = 0; attempt < 300 && (actor.is_null() || !wanted(actor)); ++attempt) {
    client.Type("wait 0.1\nget " + id.dump() + "\n");
    actor = client.AwaitEvent("actor");
  }
  return actor;
}

Daemon::Daemon(const std::string& settings, const std::vector<std::string>& flags)
    : process(Joined({"throngd", "--config", folder.Write("throng.toml", settings), kArenaFlag}, flags),
              {"THRONG_SERVER_PORT=0", "THRONG_ADMIN_PORT=0", "THRONG_SERVER_SHEDLOAD=false"}) {
  const std::string line = process.Await("listening on 127.0.0.1:");
  port = std::to_string(std::stoi(line.substr(line.find("127.0.0.1:") + 10)));
}

std::vector<std::string> Daemon::Tool(const std::string& command,
                                      const std::vector<std::string>& more) const {
  return Joined({"throng", command, "--server", "127.0.0.1:" + port}, more);
}

}  // namespace throng
