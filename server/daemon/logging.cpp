#include "server/daemon/logging.h"

#include <spdlog/async.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "common/values/json.h"

namespace throng {
namespace {

class QuotedMessage final : public spdlog::custom_flag_formatter {
 public:
  void format(const spdlog::details::log_msg& line, const std::tm& /*time*/,
              spdlog::memory_buf_t& out) override {
    const std::string quoted = WriteJson(std::string(line.payload.data(), line.payload.size()));
    out.append(quoted.data(), quoted.data() + quoted.size());
  }

  std::unique_ptr<custom_flag_formatter> clone() const override { return std::make_unique<QuotedMessage>(); }
};

}  // namespace

Logging::Logging(const Settings& settings)
    : logger_(spdlog::create_async_nb<spdlog::sinks::stdout_color_sink_mt>("throngd")),
      announcer_(logger_->clone("announcer")) {
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<QuotedMessage>('*').set_pattern(
      settings.log_format == "json" ? R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","message":%*})"
                                    : "%Y-%m-%dT%H:%M:%S.%eZ %^%l%$ %v");
  logger_->set_formatter(std::move(formatter));
  spdlog::set_default_logger(logger_);
  SetLevel(settings);
}

Logging::~Logging() { spdlog::shutdown(); }

void Logging::SetLevel(const Settings& settings) {
  logger_->set_level(spdlog::level::from_str(settings.log_level));
}

}  // namespace throng
