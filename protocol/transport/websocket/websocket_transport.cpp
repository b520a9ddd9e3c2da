#include "protocol/transport/websocket/websocket_transport.h"

#include <algorithm>
#include <utility>

namespace throng {
namespace {

// With the usual headers of TCP, IPv4 and the WebSocket frame. TLS and bare acknowledgements come on top.
uint64_t SizeOnWire(size_t message, bool is_masked) {
  constexpr size_t kSegmentBytes = 1448;
  constexpr size_t kSegmentHeaderBytes = 52;
  const size_t frame = message + (message < 126 ? 2 : 4) + (is_masked ? 4 : 0);
  return frame + (frame + kSegmentBytes - 1) / kSegmentBytes * kSegmentHeaderBytes;
}

}  // namespace

std::optional<PeerId> WebSocketTransport::AddPeer(Stage stage) {
  if (free_.empty() && peers_.size() == UINT16_MAX) return std::nullopt;
  if (free_.empty()) {
    free_.push_back(static_cast<PeerId>(peers_.size()));
    peers_.emplace_back();
  }
  const PeerId id = free_.back();
  free_.pop_back();
  peers_[IndexOf(id)] = {.stage = stage, .came_in = stage == Stage::kOpen};
  return id;
}

std::optional<PeerId> WebSocketTransport::Connect(Address address) {
  const std::optional<PeerId> peer = AddPeer(Stage::kConnecting);
  if (!peer) return peer;
  const uint16_t url = peers_[IndexOf(*peer)].url = address.port < urls_.size() ? address.port : 0;
  OpenSocket(*peer, urls_[url]);
  return peer;
}

std::vector<Address> WebSocketTransport::AddressesOf(const Endpoints& endpoints) {
  constexpr size_t kMaxKnownUrls = 4096;
  std::vector<Address> addresses;
  for (const std::string& url : endpoints.urls) {
    const auto number = static_cast<size_t>(std::ranges::find(urls_, url) - urls_.begin());
    if (number == kMaxKnownUrls) continue;
    if (number == urls_.size()) urls_.push_back(url);
    addresses.push_back({.port = static_cast<uint16_t>(number)});
  }
  return addresses;
}

std::optional<PeerId> WebSocketTransport::Accept() {
  const std::optional<PeerId> peer = AddPeer(Stage::kOpen);
  if (peer) arrivals_.push_back({TransportEvent::Kind::kConnected, *peer});
  return peer;
}

void WebSocketTransport::OnOpen(PeerId peer) {
  if (peers_[IndexOf(peer)].stage != Stage::kConnecting) return;
  peers_[IndexOf(peer)].stage = Stage::kOpen;
  arrivals_.push_back({TransportEvent::Kind::kConnected, peer});
}

void WebSocketTransport::CountMessage(PeerId peer) {
  if (Peer& from = peers_[IndexOf(peer)]; from.came_in && !from.messages.Admit(Now()))
    Fail(peer, DisconnectReason::kFlooding);
}

void WebSocketTransport::OnMessage(PeerId peer, Bytes message) {
  traffic_.received += SizeOnWire(message.size(), peers_[IndexOf(peer)].came_in);
  CountMessage(peer);
  if (peers_[IndexOf(peer)].stage == Stage::kOpen)
    arrivals_.push_back({TransportEvent::Kind::kReceived, peer, {message.begin(), message.end()}});
}

void WebSocketTransport::OnClose(PeerId peer, int code) {
  Peer& closed = peers_[IndexOf(peer)];
  if (closed.stage == Stage::kConnecting) {
    closed.stage = Stage::kWaiting;
    retries_.emplace_back(Now() + kRetryInterval, peer);
    return;
  }
  if (std::exchange(closed.stage, Stage::kClosed) == Stage::kAbandoned) return free_.push_back(peer);
  const bool has_reason = code >= kFirstCloseCode && code <= kFirstCloseCode + UINT8_MAX;
  arrivals_.push_back({.kind = TransportEvent::Kind::kDisconnected,
                       .peer = peer,
                       .reason = has_reason ? static_cast<DisconnectReason>(code - kFirstCloseCode)
                                            : DisconnectReason::kTimeout});
}

void WebSocketTransport::Fail(PeerId peer, DisconnectReason reason) {
  peers_[IndexOf(peer)].fault = peers_[IndexOf(peer)].fault.value_or(reason);
  Disconnect(peer, reason);
}

void WebSocketTransport::Receive(Instant now) {
  clock_.Advance(now);
  ServeSockets();
  while (!retries_.empty() && retries_.front().first <= Now()) {
    const PeerId peer = retries_.front().second;
    retries_.pop_front();
    peers_[IndexOf(peer)].stage = Stage::kConnecting;
    OpenSocket(peer, urls_[peers_[IndexOf(peer)].url]);
  }
}

std::optional<TransportEvent> WebSocketTransport::Poll() {
  while (records_.empty()) {
    if (arrivals_.empty()) return std::nullopt;
    polled_ = std::move(arrivals_.front());
    arrivals_.pop_front();
    if (polled_.kind == TransportEvent::Kind::kReceived) {
      Unbundle(polled_.peer);
      continue;
    }
    if (polled_.kind == TransportEvent::Kind::kDisconnected) free_.push_back(polled_.peer);
    return TransportEvent{.kind = polled_.kind,
                          .peer = polled_.peer,
                          .reason = peers_[IndexOf(polled_.peer)].fault.value_or(polled_.reason)};
  }
  const auto [channel, bytes] = records_.back();
  records_.pop_back();
  aligned_.assign(bytes.begin(), bytes.end());
  return TransportEvent{TransportEvent::Kind::kReceived, polled_.peer, channel, aligned_};
}

// The server compares what a client says that it got with what UDP would have carried, so it is counted so.
void WebSocketTransport::Unbundle(PeerId id) {
  Peer& peer = peers_[IndexOf(id)];
  if (peer.fault) return;
  std::optional<std::vector<BundleRecord>> records = peer.bundles.Read(polled_.bundle, Now());
  if (!records) return Fail(id, DisconnectReason::kBadMessage);
  for (const BundleRecord& record : *records) {
    CountMessage(id);
    peer.received += static_cast<uint32_t>(CostOnWire(record.bytes) - kMaxSealBytes);
  }
  if (peer.fault || records->empty()) return;
  peer.received += kIpAndUdpHeaderBytes + 4;
  records_.assign(records->rbegin(), records->rend());
}

void WebSocketTransport::Send(PeerId peer, Channel channel, Bytes bytes) {
  if (Peer& to = peers_[IndexOf(peer)]; to.stage == Stage::kOpen) to.bundles.Add(channel, bytes, Now());
}

void WebSocketTransport::Flush() {
  for (size_t index = 0; index < peers_.size(); ++index) {
    if (peers_[index].stage != Stage::kOpen) continue;
    Flush(static_cast<PeerId>(index));
    if (peers_[index].bundles.IsHopeless()) Fail(static_cast<PeerId>(index), DisconnectReason::kTooSlow);
  }
}

void WebSocketTransport::Flush(PeerId peer) {
  for (std::vector<uint8_t>& bundle : peers_[IndexOf(peer)].bundles.Take(Now())) {
    traffic_.sent += SizeOnWire(bundle.size(), !peers_[IndexOf(peer)].came_in);
    WriteSocket(peer, std::move(bundle));
  }
}

void WebSocketTransport::Disconnect(PeerId peer, DisconnectReason reason) {
  Stage& stage = peers_[IndexOf(peer)].stage;
  if (stage == Stage::kWaiting) {
    std::erase_if(retries_, [peer](const auto& retry) { return retry.second == peer; });
    stage = Stage::kFree;
    return free_.push_back(peer);
  }
  if (stage != Stage::kConnecting && stage != Stage::kOpen) return;
  stage = stage == Stage::kOpen ? Stage::kClosing : Stage::kAbandoned;
  Flush(peer);
  CloseSocket(peer, kFirstCloseCode + static_cast<int>(reason));
}

}  // namespace throng
