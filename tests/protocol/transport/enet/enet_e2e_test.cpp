// The real server and a real client over real ENet on loopback, stepped by one thread. Each of ENet's traps
// that the transport guards against has a test here.
#include <thread>

#include "protocol/transport/enet/enet_transport.h"
#include "protocol/transport/enet/udp_port.h"
#include "server/base/clock.h"
#include "server/crowd/plaza.h"
#include "tests/support/catch.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/stage.h"
#include "tests/support/udp_relay.h"
#include "tools/bench/heap.h"

namespace throng {
namespace {

// A host as ENet makes it, with none of Throng's settings.
std::unique_ptr<Transport> StockTransport(size_t peers = 1) {
  std::vector<EnetHost> hosts;
  hosts.emplace_back(enet_host_create(nullptr, peers, kChannelCount, 0, 0));
  return std::make_unique<EnetTransport>(std::move(hosts));
}

// From now on ENet alone reads what comes to it.
ENetHost* Stock(ENetHost& host) {
  host.intercept = nullptr;
  return &host;
}

size_t CountEvents(Transport& transport, TransportEvent::Kind kind) {
  transport.Receive(ReadClock());
  transport.Flush();
  size_t count = 0;
  while (const auto event = transport.Poll()) {
    count += event->kind == kind ? 1 : 0;
    if (event->kind == TransportEvent::Kind::kConnected) transport.Admit(event->peer);
  }
  return count;
}

// A connection that has not been admitted, whose client can also send what ENet never would.
struct Forger {
  explicit Forger(uint32_t mtu = ENET_HOST_DEFAULT_MTU) {
    host->mtu = host->peers[0].mtu = mtu;  // ENet 1.3.18 takes the first, and 1.3.17 the second
    std::vector<EnetHost> hosts;
    hosts.emplace_back(host);
    client = std::make_unique<EnetTransport>(std::move(hosts));
    client->Connect(*ResolveAddress("127.0.0.1", port.port));
    for (int turn = 0; turn < 1000 && CountEvents(*client, TransportEvent::Kind::kConnected) == 0; ++turn)
      Serve();
    client->Flush();
    Serve();
  }

  void Serve() {
    std::this_thread::sleep_for(1ms);
    for (server.Receive(ReadClock()); const auto event = server.Poll();) {
      if (event->kind == TransportEvent::Kind::kDisconnected) ended_for = NameOf(event->reason);
    }
    server.Flush();
  }

  // A datagram of one command, with a payload of zeros.
  void Send(auto command, size_t payload_bytes) {
    const ENetPeer& peer = host->peers[0];
    auto header = ENET_HOST_TO_NET_16(static_cast<uint16_t>(
        peer.outgoingPeerID | peer.outgoingSessionID << ENET_PROTOCOL_HEADER_SESSION_SHIFT));
    std::vector<uint8_t> payload(payload_bytes);
    const std::array<ENetBuffer, 3> parts{
        {{&header, 2}, {&command, sizeof command}, {payload.data(), payload_bytes}}};
    enet_socket_send(host->socket, &peer.address, parts.data(), parts.size());
    server.Receive(ReadClock());
  }

  UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  Transport& server = *port.transports[0];
  ENetHost* host = enet_host_create(nullptr, 1, kChannelCount, 0, 0);
  std::unique_ptr<Transport> client;
  std::string ended_for;
};

struct Loopback {
  explicit Loopback(const ClientOptions& options = {}, int max_clients = 10)
      : port(std::move(*OpenUdpPort("127.0.0.1", 0, 1, max_clients))),
        client(**host.Connect(relay.GetAddress(), options)) {
    crowd.Spawn(crowd.Vacancies());
  }

  void Step() {
    Shard& shard = *server.Shards().front();
    shard.Receive(ReadClock());
    server.Simulate(server.Gather());
    crowd.Step();
    server.Publish(server.EndFrame(ReadClock()));
    shard.Replicate();
    shard.Flush();
    for (int i = 0; i < 4; ++i) {
      std::this_thread::sleep_for(4ms);
      relay.Pump();
      host.Update(ReadClock());
      relay.Pump();
      for (const ClientEvent& event : client.Events())
        verdicts += std::holds_alternative<on::AbilityJudged>(event) ? 1 : 0;
    }
  }

  void RunUntil(const std::function<bool()>& done) {
    for (int frame = 0; frame < 1000 && !done(); ++frame) Step();
    REQUIRE(done());
  }
  void Rename(const std::string& name) {
    server.GetWorld().Write(client.Pawn(), PropertyNamed("Name"),
                            *MakeEdit(TestGame().types[0].Property(PropertyNamed("Name")), name));
  }
  void Join() {
    RunUntil([&] { return client.State() == ClientState::kReady; });
  }

  UdpPort port;
  Server server{TestContent(), HarnessOptions{}.server, std::array{port.transports[0].get()}};
  Crowd crowd{server.GetWorld(), std::make_unique<Plaza>(700, 1)};
  UdpRelay relay{*ResolveAddress("127.0.0.1", port.port)};
  std::unique_ptr<Transport> transport = StockTransport();
  ClientHost host{*transport};
  Client& client;
  int verdicts = 0;
};

}  // namespace

TEST_CASE("A client with ENet's default MTU plays over a path that drops payloads over 1200 bytes") {
  Loopback loopback;
  loopback.Join();
  for (int i = 0; i < 100; ++i) REQUIRE(loopback.client.RequestAbility(AbilityNamed("Wave")));
  loopback.RunUntil([&] { return loopback.verdicts == 100; });

  CHECK(loopback.client.ActorCounts().midground == 500);
  CHECK(loopback.relay.dropped == 0);
}

TEST_CASE("No update is dropped when the round trip jumps from 40 to 100 ms") {
  Loopback loopback;
  loopback.relay.one_way_delay = 20ms;
  loopback.Join();

  // ENet's throttle compares with the round trips of its last five-second interval.
  for (int frame = 0; frame < 6 * kFramesPerSecond; ++frame) {
    loopback.Rename(std::to_string(frame));
    loopback.Step();
  }
  const PerLevel<double> before = loopback.client.UpdatesReceived();
  loopback.relay.one_way_delay = 50ms;
  for (int frame = 0; frame < 4 * kFramesPerSecond; ++frame) {
    loopback.Rename(std::to_string(frame));
    loopback.Step();
  }

  const PerLevel<double> after = loopback.client.UpdatesReceived();
  for (const Level level : kLevels) {
    CHECK(after[level] - before[level] >= 0.95 * 4 * kFramesPerSecond / kFramesPerUpdate[level]);
  }
}

TEST_CASE("One receive takes every waiting datagram even behind an oversized one") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  const Address address = *ResolveAddress("127.0.0.1", port.port);
  const UdpRelay stranger(address);
  const auto client = StockTransport();
  const PeerId peer = client->Connect(address).value();
  for (int turn = 0; turn < 1000 && CountEvents(*port.transports[0], TransportEvent::Kind::kConnected) == 0;
       ++turn) {
    CountEvents(*client, TransportEvent::Kind::kConnected);
    std::this_thread::sleep_for(1ms);
  }

  stranger.SendJunk(5000);
  for (int i = 0; i < 300; ++i) {
    client->Send(peer, Channel::kInput, std::array<uint8_t, 1>{});
    client->Flush();
  }
  std::this_thread::sleep_for(50ms);
  CHECK(CountEvents(*port.transports[0], TransportEvent::Kind::kReceived) == 300);
}

TEST_CASE("The daemon's sockets answer nothing while they receive and lose none of many batches") {
  Forger forger;
  constexpr size_t kMessages = 700;
  const std::vector<uint8_t> message(100, 7);
  for (size_t i = 0; i < kMessages; ++i) {
    forger.client->Send({}, Channel::kInput, message);
    forger.client->Flush();
  }
  forger.client->Send({}, Channel::kEvents, message);
  forger.client->Flush();
  const uint64_t sent = forger.server.TotalTraffic().sent;
  size_t received = 0;
  for (int turn = 0; turn < 1000 && received <= kMessages; ++turn, std::this_thread::sleep_for(1ms)) {
    for (forger.server.Receive(ReadClock()); const auto event = forger.server.Poll();)
      received += std::ranges::equal(event->bytes, message) ? 1 : 0;
  }
  // A kernel that grants small buffers drops some, but holds a datagram for each client that it has room for.
  CHECK(received >= std::min<size_t>(kMessages + 1, forger.port.buffered_clients));
  CHECK(received <= kMessages + 1);
  CHECK(forger.server.TotalTraffic().sent == sent);

  for (size_t i = 0; i < 100; ++i) forger.server.Send({}, Channel::kInput, std::vector<uint8_t>(1000));
  forger.server.Flush();
  received = 0;
  for (int turn = 0; turn < 1000 && received < 100; ++turn, std::this_thread::sleep_for(1ms))
    received += CountEvents(*forger.client, TransportEvent::Kind::kReceived);
  CHECK(received == 100);
}

TEST_CASE("A frame's messages and acknowledgements share a datagram that stock ENet reads") {
  Forger forger;
  forger.client->Send({}, Channel::kEvents, std::vector<uint8_t>(5));
  forger.client->Flush();
  std::this_thread::sleep_for(20ms);
  for (forger.server.Receive(ReadClock()); forger.server.Poll();) {
  }
  const uint64_t sent = forger.server.TotalTraffic().sent;
  forger.server.Send({}, Channel::kForeground, std::vector<uint8_t>(100, 1));
  forger.server.Send({}, Channel::kEvents, std::vector<uint8_t>(30, 2));
  forger.server.Send({}, Channel::kMidground, std::vector<uint8_t>(400, 3));
  forger.server.Flush();

  // Two acknowledgements or pings at most may ride along, but no second datagram's headers.
  constexpr size_t kLeast = kIpAndUdpHeaderBytes + 4 + 8 + (8 + 100) + (6 + 30) + (8 + 400);
  CHECK(forger.server.TotalTraffic().sent - sent >= kLeast);
  CHECK(forger.server.TotalTraffic().sent - sent <= kLeast + 16);
  std::map<int, std::vector<uint8_t>> received;
  for (ENetEvent event; received.size() < 3 && enet_host_service(Stock(*forger.host), &event, 1000) > 0;) {
    received[event.channelID].assign(event.packet->data, event.packet->data + event.packet->dataLength);
    enet_packet_destroy(event.packet);
  }
  CHECK(received == decltype(received){{0, std::vector<uint8_t>(30, 2)},
                                       {2, std::vector<uint8_t>(100, 1)},
                                       {3, std::vector<uint8_t>(400, 3)}});
}

TEST_CASE("A client that asks for small datagrams gets every message in them") {
  Forger forger(ENET_PROTOCOL_MINIMUM_MTU);
  const std::vector<size_t> sizes{1, 300, 300, 548, 549, 1100};
  for (const size_t size : sizes) forger.server.Send({}, Channel::kForeground, std::vector<uint8_t>(size));
  forger.server.Flush();

  ENetHost* host = Stock(*forger.host);
  host->intercept = [](ENetHost* self, ENetEvent* /*event*/) {
    return self->receivedDataLength > ENET_PROTOCOL_MINIMUM_MTU ? 1 : 0;
  };
  std::multiset<size_t> received;
  for (ENetEvent event; received.size() < sizes.size() && enet_host_service(host, &event, 1000) > 0;) {
    received.insert(event.packet->dataLength);
    enet_packet_destroy(event.packet);
  }
  CHECK(std::ranges::equal(received, sizes));
}

TEST_CASE("Each message of a mixed datagram arrives once and aligned and no broken one does") {
  Forger forger;
  for (uint8_t i = 1; i <= 5; ++i)
    forger.client->Send({}, i % 2 == 0 ? Channel::kEvents : Channel::kInput,
                        std::vector<uint8_t>(size_t{3} * i, i));
  forger.client->Flush();
  const auto claiming = [](uint8_t channel, uint16_t bytes) {
    return ENetProtocolSendUnsequenced{
        {ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED, channel, 0}, 0, ENET_HOST_TO_NET_16(bytes)};
  };
  forger.Send(claiming(1, 41), 40);
  forger.Send(claiming(kChannelCount, 40), 40);
  forger.host->peers[0].outgoingSessionID ^= 1;
  forger.Send(claiming(1, 40), 40);
  std::this_thread::sleep_for(50ms);

  std::map<Channel, std::vector<size_t>> received;
  for (forger.server.Receive(ReadClock()); const auto event = forger.server.Poll();) {
    received[event->channel].push_back(event->bytes.size());
    CHECK(std::cmp_equal(std::ranges::count(event->bytes, event->bytes.size() / 3), event->bytes.size()));
    CHECK(reinterpret_cast<uintptr_t>(event->bytes.data()) % 8 == 0);
  }
  CHECK((received == decltype(received){{Channel::kEvents, {6, 12}}, {Channel::kInput, {3, 9, 15}}}));
}

TEST_CASE("A burst of messages leaves no memory behind once it is read") {
  Forger forger;
  const size_t memory = HeapBytes();
  size_t received = 0;
  for (int i = 0; i < 1000; ++i) {
    forger.client->Send({}, Channel::kInput, std::array<uint8_t, 1000>{});
    forger.client->Flush();
    forger.server.Receive(ReadClock());
  }
  std::this_thread::sleep_for(20ms);
  for (forger.server.Receive(ReadClock()); forger.server.Poll();) ++received;
  CHECK(received == 1000);
  CHECK(HeapBytes() < memory + 100'000);
}

TEST_CASE("A host takes a burst of connects up to all the peers that it was made with") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 300));
  const auto clients = StockTransport(300);
  for (int i = 0; i < 300; ++i) REQUIRE(clients->Connect(*ResolveAddress("127.0.0.1", port.port)));
  CHECK_FALSE(clients->Connect(*ResolveAddress("127.0.0.1", port.port)));

  size_t connected = 0;
  for (int turn = 0; turn < 20'000 && connected < 300; ++turn) {
    CountEvents(*clients, TransportEvent::Kind::kConnected);
    std::this_thread::sleep_for(1ms);
    connected += CountEvents(*port.transports[0], TransportEvent::Kind::kConnected);
  }
  CHECK(connected == 300);
}

TEST_CASE(
    "With the small socket buffers of a stock kernel a datagram from each of 2000 clients at once arrives") {
  constexpr int kClients = 2000;
  constexpr size_t kBytes = 150;
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, kClients, 212'992));
  for (int i = 0; i < kClients; ++i) UdpRelay(*ResolveAddress("127.0.0.1", port.port)).SendJunk(kBytes);
  std::this_thread::sleep_for(50ms);
  port.transports[0]->Receive(ReadClock());
  CHECK(port.transports[0]->TotalTraffic().received == kClients * (kBytes + kIpAndUdpHeaderBytes));
}

TEST_CASE("A stranger that connects to a client's socket is ignored") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  const Address own = *ResolveAddress("127.0.0.1", port.port);
  const UdpRelay nowhere(own);
  ClientHost host(*port.transports[0]);
  const auto stranger = StockTransport();
  stranger->Connect(own);
  stranger->Flush();
  std::this_thread::sleep_for(20ms);
  host.Update({});

  const Client& client = **host.Connect(nowhere.GetAddress());
  for (int turn = 0; turn < 20; ++turn) {
    CountEvents(*stranger, TransportEvent::Kind::kConnected);
    std::this_thread::sleep_for(1ms);
    host.Update({});
  }
  CHECK(client.State() == ClientState::kConnecting);
}

TEST_CASE("Shards share one port and no other server can join it") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 2, 10'000));
  CHECK_THAT(ErrorOf(OpenUdpPort("127.0.0.1", port.port, 2, 10'000)), Mentions("Address already in use"));

  std::vector<std::unique_ptr<Transport>> clients(40);
  for (auto& client : clients) (client = StockTransport())->Connect(*ResolveAddress("127.0.0.1", port.port));
  std::array<size_t, 2> connected{};
  for (int turn = 0; turn < 1000 && connected[0] + connected[1] < clients.size(); ++turn) {
    for (const auto& client : clients) CountEvents(*client, TransportEvent::Kind::kConnected);
    std::this_thread::sleep_for(1ms);
    for (size_t i = 0; i < 2; ++i)
      connected[i] += CountEvents(*port.transports[i], TransportEvent::Kind::kConnected);
  }
  CHECK(connected[0] + connected[1] == clients.size());
  CHECK(std::min(connected[0], connected[1]) > 0);
}

TEST_CASE("A few clients take about as much memory on a shard's several hosts as on one") {
  const auto memory_of_joins = [](int max_clients) {
    Loopback loopback({}, max_clients);
    const size_t before = HeapBytes();
    std::vector<std::unique_ptr<ClientHost>> hosts(24);
    std::vector<const Client*> clients;
    for (auto& host : hosts) {
      host = std::move(*ClientHost::Open());
      clients.push_back(*host->Connect(*ResolveAddress("127.0.0.1", loopback.port.port)));
    }
    loopback.RunUntil([&] {
      for (const auto& host : hosts) host->Update(ReadClock());
      return std::ranges::count(clients, ClientState::kReady, &Client::State) == std::ssize(clients);
    });
    hosts.clear();
    return HeapBytes() - before;
  };
  const size_t on_one_host = memory_of_joins(100);
  CHECK(memory_of_joins(10'000) < on_one_host + 1'000'000);
}

TEST_CASE("Abandoned connects hold only so many peers of one address and only for seconds") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  Transport& server = *port.transports[0];
  const Address address = *ResolveAddress("127.0.0.1", port.port);
  const auto abandoned = StockTransport(400);
  for (int i = 0; i < 400; ++i) {
    abandoned->Connect(address);
    abandoned->Flush();
    server.Receive(ReadClock());
    server.Flush();
  }
  // ENet answers a connect with 48 bytes, and may have begun to repeat that.
  CHECK(server.TotalTraffic().sent / (48 + kIpAndUdpHeaderBytes) >= ConnectGate::kMaxWaitingOfAddress);

  // Left to ENet they would stay for over 30 s, by when the next client has given up.
  const auto honest = StockTransport();
  honest->Connect(address);
  const Instant start = ReadClock();
  std::optional<TransportEvent> event;
  for (; !event && CountEvents(*honest, TransportEvent::Kind::kDisconnected) == 0;
       std::this_thread::sleep_for(5ms)) {
    server.Receive(ReadClock());
    server.Flush();
    event = server.Poll();
  }
  REQUIRE(event);
  CHECK(IndexOf(event->peer) < ConnectGate::kMaxWaitingOfAddress);
  CHECK(ReadClock() - start > 1s);
}

TEST_CASE("A client's message may be as long as its limit and no longer") {
  const size_t excess = GENERATE(0, 1);
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  const auto client = StockTransport();
  client->Connect(*ResolveAddress("127.0.0.1", port.port));
  size_t received = 0;
  for (int turn = 0; turn < 500 && received == 0; ++turn) {
    if (CountEvents(*client, TransportEvent::Kind::kConnected) > 0)
      client->Send({}, Channel::kEvents,
                   std::vector<uint8_t>(kMaxClientMessageBytes + kMaxSealBytes + excess));
    received = CountEvents(*port.transports[0], TransportEvent::Kind::kReceived);
    std::this_thread::sleep_for(1ms);
  }
  CHECK(received == 1 - excess);
}

TEST_CASE("Commands that ENet would hoard cost next to no memory") {
  Forger forger;
  const size_t memory = HeapBytes();
  const auto number = [](int value) { return ENET_HOST_TO_NET_16(static_cast<uint16_t>(value)); };
  const int kind = GENERATE(0, 1, 2);
  for (int i = 2; i < (kind == 0 ? 10 : 3000); ++i) {
    if (kind == 0)
      forger.Send(ENetProtocolSendFragment{{ENET_PROTOCOL_COMMAND_SEND_FRAGMENT, 0, number(i)},
                                           number(i),
                                           number(1),
                                           ENET_HOST_TO_NET_32(1 << 20),
                                           0,
                                           ENET_HOST_TO_NET_32(1),
                                           0},
                  1);
    if (kind == 1)
      forger.Send(
          ENetProtocolSendUnreliable{{ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE, 1, number(9)}, number(i)}, 0);
    if (kind == 2)
      forger.Send(ENetProtocolSendReliable{{ENET_PROTOCOL_COMMAND_SEND_RELIABLE, 0, number(i)}, number(1)},
                  1);
  }
  CHECK(HeapBytes() < memory + 50'000);
}

TEST_CASE("A flood that never reaches the seals ends its connection") {
  Forger forger;
  for (int turn = 0; turn < 10'000 && forger.ended_for.empty(); ++turn) {
    for (int i = 0; i < 500 && turn < 100; ++i)
      forger.Send(ENetProtocolPing{{ENET_PROTOCOL_COMMAND_PING, 0xff}}, 0);
    CountEvents(*forger.client, TransportEvent::Kind::kDisconnected);
    forger.Serve();
  }
  CHECK(forger.ended_for == "flooding");
}

TEST_CASE("A peer that takes nothing of what ENet holds for it is let go") {
  const UdpPort port = std::move(*OpenUdpPort("127.0.0.1", 0, 1, 10));
  Transport& server = *port.transports[0];
  const auto client = StockTransport();
  client->Connect(*ResolveAddress("127.0.0.1", port.port));
  for (int turn = 0; turn < 1000 && CountEvents(server, TransportEvent::Kind::kConnected) == 0; ++turn) {
    CountEvents(*client, TransportEvent::Kind::kConnected);
    std::this_thread::sleep_for(1ms);
  }
  for (size_t i = 0; i < EnetTransport::kMaxWaitingCommands + 1000; ++i)
    server.Send({}, Channel::kEvents, std::array<uint8_t, 1000>{});

  size_t ended = 0;
  for (int turn = 0; turn < 2000 && ended == 0; ++turn) {
    std::this_thread::sleep_for(10ms);
    ended = CountEvents(server, TransportEvent::Kind::kDisconnected);
  }
  CHECK(ended == 1);
}

}  // namespace throng
