// The commands of `throng client`, and the words that follow a command's name.
#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <utility>

#include "common/base/result.h"
#include "common/base/text.h"
#include "common/movement/pose.h"

namespace throng {

class Arguments {
 public:
  explicit Arguments(std::string_view text) : rest_(Trim(text)) {}

  std::string_view Word() {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t"));
    rest_ = Trim(rest_.substr(word.size()));
    return word;
  }
  std::string_view Rest() { return std::exchange(rest_, {}); }

  size_t Count() const {
    Arguments copy = *this;
    size_t count = 0;
    while (!copy.Word().empty()) ++count;
    return count;
  }

  Result<double> Number() {
    const std::string_view word = Word();
    if (const std::optional<double> number = ParseNumber(word)) return *number;
    return Error{Quote(word) + " is not a finite number"};
  }

  Result<uint16_t> SmallInteger() {
    const std::string_view word = Word();
    const double number = ParseNumber(word).value_or(-1);
    if (number >= 0 && number <= UINT16_MAX && number == std::floor(number))
      return static_cast<uint16_t>(number);
    return Error{Quote(word) + " is not a whole number from 0 to 65535"};
  }

  // X Y Z.
  Result<Vec3> Point() {
    Vec3 point;
    for (int32_t* axis : {&point.x, &point.y, &point.z}) {
      const Result<double> metres = Number();
      if (!metres || std::abs(*metres) > kWorldExtentMetres)
        return Error{"a point is X Y Z, in metres within the world"};
      *axis = FromMetres(*metres);
    }
    return point;
  }

 private:
  std::string_view rest_;
};

template <class Runner>
struct ConsoleCommand {
  std::string_view name;
  std::string_view usage;
  size_t min_words = 0;
  size_t max_words = 0;
  Result<> (Runner::*run)(Arguments&) = nullptr;
};

// Nothing if no command has the name. Their names are then added to `known`.
template <class Runner>
std::optional<Result<>> RunCommand(std::span<const ConsoleCommand<Runner>> commands, Runner& runner,
                                   std::string_view name, Arguments& arguments, std::string& known) {
  for (const ConsoleCommand<Runner>& command : commands) {
    known.append(known.empty() ? "" : ", ").append(command.name);
    if (command.name != name) continue;
    if (arguments.Count() < command.min_words || arguments.Count() > command.max_words)
      return Error{"usage: " + std::string(command.usage)};
    return (runner.*command.run)(arguments);
  }
  return std::nullopt;
}

}  // namespace throng
