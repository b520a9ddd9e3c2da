#include "server/config/settings/cluster_settings.h"

#include <algorithm>

#include "common/base/text.h"
#include "protocol/transport/transport.h"
#include "protocol/transport/websocket/websocket_access.h"

namespace throng {
namespace {

constexpr size_t kMaxBrokers = 16;
constexpr size_t kMaxWordBytes = 64;

// It becomes one token of a subject.
bool IsWord(std::string_view text) {
  return text.size() <= kMaxWordBytes && std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-';
         });
}

bool IsWebSocketUrl(std::string_view url) {
  const std::string_view rest = url.substr(std::min(url.find("://"), url.size()));
  return (url.starts_with("ws://") || url.starts_with("wss://")) && url.size() <= Endpoints::kMaxUrlBytes &&
         std::ranges::all_of(url, [](char c) { return c > ' ' && c <= '~'; }) &&
         SplitHostAndPort(rest.substr(3, rest.find('/', 3) - 3));
}

}  // namespace

Result<BrokerUrl> ParseBrokerUrl(std::string_view text) {
  text = Trim(text);
  if (text.ends_with('/')) text.remove_suffix(1);
  if (text.find('@') != std::string_view::npos)
    return Error{"cannot have a user or a password; give Cluster.User and Cluster.PasswordFile"};
  const bool has_tls = text.starts_with("tls://");
  const std::optional<HostAndPort> place = has_tls || text.starts_with("nats://")
                                               ? SplitHostAndPort(text.substr(text.find("://") + 3))
                                               : std::nullopt;
  if (!place) return Error{"must be nats://HOST:PORT or tls://HOST:PORT, or several with commas between"};
  const std::optional<IpAddress> address = IpAddress::Parse(place->host);
  return BrokerUrl{std::string(text), has_tls, address ? address->IsLoopback() : place->host == "localhost"};
}

Result<std::vector<BrokerUrl>> ParseBrokerUrls(std::string_view list) {
  std::vector<BrokerUrl> urls;
  for (size_t start = 0, end = 0; start <= list.size(); start = end + 1) {
    end = std::min(list.find(',', start), list.size());
    const Result<BrokerUrl> url = ParseBrokerUrl(list.substr(start, end - start));
    if (!url) return url.GetError();
    if (urls.size() == kMaxBrokers) return Error{"has more than " + std::to_string(kMaxBrokers) + " brokers"};
    if (!urls.empty() && url->has_tls != urls.front().has_tls)
      return Error{"must have tls:// for all its brokers, or for none"};
    urls.push_back(*url);
  }
  return urls;
}

bool IsBrokerOnLoopback(const Settings& settings) {
  const Result<std::vector<BrokerUrl>> urls = ParseBrokerUrls(settings.cluster_url);
  return urls && std::ranges::all_of(*urls, &BrokerUrl::is_loopback);
}

bool HasBrokerCredentials(const Settings& settings) {
  return !settings.cluster_password_file.empty() || !settings.cluster_credentials_file.empty() ||
         !settings.cluster_certificate_file.empty();
}

void CheckCluster(const Settings& settings,
                  const std::function<void(std::string_view key, const std::string& cause)>& report) {
  const std::string word = "must be up to " + std::to_string(kMaxWordBytes) + " letters, digits, _ and -";
  if (settings.cluster_name.empty() || !IsWord(settings.cluster_name)) report("Cluster.Name", word);
  if (!IsWord(settings.region)) report("Cluster.Region", word);
  if (!settings.public_address.empty() && !SplitHostAndPort(settings.public_address))
    report("Cluster.PublicAddress", "must be HOST:PORT or HOST, not " + Quote(settings.public_address));
  if (!settings.public_url.empty() && !IsWebSocketUrl(settings.public_url))
    report("Cluster.PublicUrl",
           "must be a ws:// or wss:// URL of up to " + std::to_string(Endpoints::kMaxUrlBytes) + " bytes");
  if (!settings.cluster_user.empty() && settings.cluster_password_file.empty())
    report("Cluster.User", "it needs Cluster.PasswordFile");
  if (settings.cluster_certificate_file.empty() && !settings.cluster_key_file.empty())
    report("Cluster.KeyFile", "it needs Cluster.CertificateFile");
  if (!settings.cluster_certificate_file.empty() && settings.cluster_key_file.empty())
    report("Cluster.CertificateFile", "it needs Cluster.KeyFile, which may be the same file");

  const Result<std::vector<BrokerUrl>> urls = ParseBrokerUrls(settings.cluster_url);
  if (!urls) return report("Cluster.Url", urls.GetError().message);
  const bool has_tls = urls->front().has_tls;
  if (!has_tls && (!settings.cluster_ca_file.empty() || !settings.cluster_certificate_file.empty()))
    report("Cluster.Url",
           "must start with tls://, since there is a Cluster.CaFile or a Cluster.CertificateFile");
  if (IsBrokerOnLoopback(settings) || !(settings.IsWorld() || settings.IsEdge())) return;
  if (!settings.allow_insecure_broker && !(has_tls && HasBrokerCredentials(settings))) {
    report("Cluster.Url",
           "the broker carries tokens, tickets and private values in the clear, so beyond loopback it needs "
           "tls:// and credentials "
           "(Cluster.PasswordFile, CredentialsFile or CertificateFile); to do without, set "
           "Cluster.AllowInsecure = true");
  }
  if (settings.IsEdge() && settings.server_key_file.empty())
    report("Cluster.Url",
           "with a broker beyond loopback, an edge needs the same Auth.ServerKeyFile as the other edges");
}

}  // namespace throng
