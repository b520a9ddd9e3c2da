#include "server/scripting/sandbox/pattern_cost.h"

#include <cctype>
#include <optional>
#include <vector>

namespace throng {
namespace {

// Lua calls a pattern too complex before it gets this deep.
constexpr int kMaxBacktrackDepth = 220;

// What follows a %: a class such as d or S, or a character that stands for itself.
bool IsInClass(unsigned char c, unsigned char name) {
  int inside = 0;
  switch (std::tolower(name)) {
    case 'a': inside = std::isalpha(c); break;
    case 'c': inside = std::iscntrl(c); break;
    case 'd': inside = std::isdigit(c); break;
    case 'g': inside = std::isgraph(c); break;
    case 'l': inside = std::islower(c); break;
    case 'p': inside = std::ispunct(c); break;
    case 's': inside = std::isspace(c); break;
    case 'u': inside = std::isupper(c); break;
    case 'w': inside = std::isalnum(c); break;
    case 'x': inside = std::isxdigit(c); break;
    default: return c == name;
  }
  return (inside != 0) == (std::islower(name) != 0);
}

// `item` is one character, an escape or a [set].
bool Accepts(std::string_view item, unsigned char c) {
  const auto at = [&](size_t place) { return static_cast<unsigned char>(item[place]); };
  if (item[0] == '%') return IsInClass(c, at(1));
  if (item[0] != '[') return item[0] == '.' || at(0) == c;
  const bool negated = item[1] == '^';
  bool found = false;
  for (size_t place = negated ? 2 : 1; place + 1 < item.size() && !found; ++place) {
    if (item[place] == '%') {
      found = IsInClass(c, at(++place));
    } else if (item[place + 1] == '-' && place + 3 < item.size()) {
      found = c >= at(place) && c <= at(place + 2);
      place += 2;
    } else {
      found = c == at(place);
    }
  }
  return found != negated;
}

// Empty if it is malformed.
std::string_view FirstItem(std::string_view pattern) {
  size_t end = pattern.starts_with('%') ? 2 : 1;
  if (pattern.starts_with('[')) {
    end = pattern.starts_with("[^") ? 2 : 1;
    for (bool first = true; end < pattern.size() && (first || pattern[end] != ']'); first = false)
      end += pattern[end] == '%' ? 2 : 1;
    ++end;
  }
  return end <= pattern.size() ? pattern.substr(0, end) : std::string_view();
}

bool StartsWithSpecial(std::string_view pattern) {
  return pattern.size() > 1 && pattern[0] == '%' &&
         std::string_view("bf0123456789").find(pattern[1]) != std::string_view::npos;
}

class PatternWalk {
 public:
  using End = std::optional<size_t>;  // of a match

  PatternWalk(std::string_view text, int64_t limit) : text_(text), limit_(limit) {}

  int64_t Steps() const { return steps_; }
  bool IsOver() const { return gave_up_ || steps_ > limit_; }

  // Once the walk is over, everything matches, so that it unwinds at once.
  End Match(size_t at, std::string_view pattern, int depth) {
    gave_up_ |= depth > kMaxBacktrackDepth;
    End end = at;
    while (end && !pattern.empty() && !IsOver()) {
      ++steps_;
      if (pattern[0] == '(' || pattern[0] == ')') return Capture(*end, pattern, depth + 1);
      if (pattern == "$") return *end == text_.size() ? end : std::nullopt;
      if (StartsWithSpecial(pattern)) {
        end = Special(*end, pattern);
        continue;
      }
      const std::string_view item = TakeItem(pattern);
      const char repeat = pattern.empty() ? ' ' : pattern[0];
      if (std::string_view("?*+-").find(repeat) == std::string_view::npos) {
        end = Takes(item, *end) ? End(*end + 1) : std::nullopt;
        continue;
      }
      pattern.remove_prefix(1);
      if (Takes(item, *end)) {
        if (const End longer = Repeat(*end, item, repeat, pattern, depth + 1); longer || repeat != '?')
          return longer;
      } else if (repeat == '+') {
        end.reset();
      }
    }
    return end;
  }

 private:
  struct Span {
    size_t begin = 0;
    End end;
  };

  std::string_view TakeItem(std::string_view& pattern) {
    const std::string_view item = FirstItem(pattern);
    gave_up_ |= item.empty();
    pattern.remove_prefix(item.size());
    return item;
  }

  bool Takes(std::string_view item, size_t at) {
    steps_ += 1 + std::ssize(item) / 4;
    return !item.empty() && at < text_.size() && Accepts(item, static_cast<unsigned char>(text_[at]));
  }

  // The item is known to match at `at`.
  End Repeat(size_t at, std::string_view item, char repeat, std::string_view rest, int depth) {
    if (repeat == '?') return Match(at + 1, rest, depth);
    if (repeat == '-') {
      End end = Match(at, rest, depth);
      while (!end && Takes(item, at)) end = Match(++at, rest, depth);
      return end;
    }
    size_t longest = at;
    while (Takes(item, longest)) ++longest;
    End end = Match(longest, rest, depth);
    while (!end && longest > at + (repeat == '+' ? 1 : 0)) end = Match(--longest, rest, depth);
    return end;
  }

  End Capture(size_t at, std::string_view pattern, int depth) {
    if (pattern[0] == '(') {
      captures_.push_back({at});
      const End end = Match(at, pattern.substr(1), depth);
      captures_.pop_back();
      return end;
    }
    size_t open = captures_.size();
    while (open > 0 && captures_[open - 1].end) --open;
    gave_up_ |= open == 0;
    if (open == 0) return at;
    captures_[open - 1].end = at;
    const End end = Match(at, pattern.substr(1), depth);
    captures_[open - 1].end.reset();
    return end;
  }

  // %b, %f or a back reference, which it takes off the pattern.
  End Special(size_t at, std::string_view& pattern) {
    const char kind = pattern[1];
    pattern.remove_prefix(2);
    if (kind == 'b') return Balance(at, pattern);
    if (kind == 'f') {
      const std::string_view set = TakeItem(pattern);
      const auto has = [&](size_t place) {
        return Accepts(set, place < text_.size() ? static_cast<unsigned char>(text_[place]) : 0);
      };
      return set.empty() || (!has(at - 1) && has(at)) ? End(at) : std::nullopt;
    }
    const auto index = static_cast<size_t>(kind - '1');
    gave_up_ |= index >= captures_.size();
    if (gave_up_) return at;
    const auto [begin, end] = captures_[index];
    const std::string_view earlier = text_.substr(begin, end.value_or(begin) - begin);
    steps_ += std::ssize(earlier) / 16;
    return text_.substr(at).starts_with(earlier) ? End(at + earlier.size()) : std::nullopt;
  }

  End Balance(size_t at, std::string_view& pattern) {
    gave_up_ |= pattern.size() < 2;
    if (gave_up_) return at;
    const char open = pattern[0];
    const char close = pattern[1];
    pattern.remove_prefix(2);
    if (at == text_.size() || text_[at] != open) return std::nullopt;
    for (int unclosed = 1; ++at < text_.size(); ++steps_) {
      if (text_[at] == close && --unclosed == 0) return at + 1;
      if (text_[at] != close && text_[at] == open) ++unclosed;
    }
    return std::nullopt;
  }

  std::string_view text_;
  int64_t limit_;
  int64_t steps_ = 0;
  bool gave_up_ = false;
  std::vector<Span> captures_;
};

}  // namespace

int64_t PatternCost(std::string_view text, size_t start, std::string_view pattern, PatternUse use,
                    int64_t limit) {
  const bool anchored = use != PatternUse::kAllMatchesUnanchored && pattern.starts_with('^');
  if (anchored) pattern.remove_prefix(1);
  PatternWalk walk(text, limit);
  PatternWalk::End last_end;
  for (size_t at = start; at <= text.size() && !walk.IsOver();) {
    const PatternWalk::End end = walk.Match(at, pattern, 0);
    if (anchored || (end && use == PatternUse::kFirstMatch)) break;
    at = end && end != last_end ? *end : at + 1;
    if (end) last_end = end;
  }
  return walk.Steps();
}

}  // namespace throng
