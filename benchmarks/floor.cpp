// usage: throng_floor CLIENTS DOWNLOAD-KBIT SECONDS
// The least that any server could spend on this traffic. Each frame it opens one input from every client, and
// seals two messages into one datagram for each, over loopback with bare sendmmsg and recvmmsg. It prints
// that thread's CPU time, in microseconds for a client and a second.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <iostream>
#include <thread>

#include "common/base/text.h"
#include "protocol/sealing/cipher.h"
#include "protocol/transport/transport.h"
#include "server/base/clock.h"

namespace throng {
namespace {

constexpr size_t kBatch = 50;  // also the clients on one socket, as with `throng bots`
constexpr size_t kInputBytes = 30;
constexpr size_t kHeaderBytes = kIpAndUdpHeaderBytes + 2 + CostOnWire({});

class Socket {
 public:
  Socket() {
    constexpr int kBufferBytes = 4 << 20;
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    setsockopt(descriptor_, SOL_SOCKET, SO_RCVBUF, &kBufferBytes, sizeof kBufferBytes);
    if (bind(descriptor_, generic, size) != 0 || getsockname(descriptor_, generic, &size) != 0)
      throw std::runtime_error("cannot open a UDP socket on loopback");
    for (std::vector<uint8_t>& datagram : datagrams) datagram.reserve(kMaxDatagramBytes);
  }
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket() { close(descriptor_); }

  void SendAll(sockaddr_in to) {
    for (size_t i = 0; i < kBatch; ++i) {
      vectors_[i] = {datagrams[i].data(), datagrams[i].size()};
      headers_[i] = {{.msg_name = &to, .msg_namelen = sizeof to, .msg_iov = &vectors_[i], .msg_iovlen = 1}};
    }
    sendmmsg(descriptor_, headers_.data(), kBatch, 0);
  }

  void ReceiveAll(const auto& visit) {
    for (int count = kBatch; count == kBatch;) {
      for (size_t i = 0; i < kBatch; ++i) {
        vectors_[i] = {received_[i].data(), received_[i].size()};
        headers_[i] = {{.msg_iov = &vectors_[i], .msg_iovlen = 1}};
      }
      count = recvmmsg(descriptor_, headers_.data(), kBatch, MSG_DONTWAIT, nullptr);
      for (int i = 0; i < count; ++i) visit(Bytes(received_[i]).first(headers_[i].msg_len));
    }
  }

  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  std::array<std::vector<uint8_t>, kBatch> datagrams;

 private:
  int descriptor_ = socket(AF_INET, SOCK_DGRAM, 0);
  std::array<mmsghdr, kBatch> headers_{};
  std::array<iovec, kBatch> vectors_{};
  std::array<std::array<uint8_t, kMaxDatagramBytes>, kBatch> received_{};
};

void EachFrame(int64_t frames, const auto& work) {
  const Instant start = ReadClock();
  for (int64_t frame = 0; frame < frames; ++frame) {
    std::this_thread::sleep_until(start + DurationOfFrames(frame));
    work(static_cast<uint64_t>(frame));
  }
}

double Measure(size_t sockets, size_t payload_bytes, int64_t frames) {
  const Key key = RandomKey();
  Socket server;
  std::vector<Socket> clients(sockets);
  for (Socket& socket : clients) {
    for (std::vector<uint8_t>& input : socket.datagrams)
      Encrypt(key, 0, {}, std::vector<uint8_t>(kInputBytes), input);
  }
  const std::jthread players([&] {
    EachFrame(frames, [&](uint64_t /*frame*/) {
      for (Socket& socket : clients) {
        socket.ReceiveAll([](Bytes /*datagram*/) {});
        socket.SendAll(server.address);
      }
    });
  });

  const std::vector<uint8_t> payload(payload_bytes);
  std::vector<uint8_t> opened;
  const std::chrono::nanoseconds before = ThreadCpuTime();
  EachFrame(frames, [&](uint64_t frame) {
    server.ReceiveAll([&](Bytes input) { Decrypt(key, 0, {}, input, opened); });
    for (const Socket& socket : clients) {
      for (std::vector<uint8_t>& datagram : server.datagrams) {
        datagram.clear();
        Encrypt(key, 2 * frame + 1, {}, Bytes(payload).first(payload_bytes / 5), datagram);
        Encrypt(key, 2 * frame + 2, {}, Bytes(payload).subspan(payload_bytes / 5), datagram);
      }
      server.SendAll(socket.address);
    }
  });
  const std::chrono::duration<double, std::micro> cpu = ThreadCpuTime() - before;
  return cpu.count() / static_cast<double>(sockets * kBatch) / ToSeconds(DurationOfFrames(frames));
}

int Main(std::span<char*> arguments) {
  const auto number = [&](size_t index, double min, double max) {
    const double value = arguments.size() == 4 ? ParseNumber(arguments[index]).value_or(0) : 0;
    if (value < min || value > max)
      throw std::invalid_argument("usage: throng_floor 50-10000 50-550 1-600 (clients, kbit/s, seconds)");
    return value;
  };
  const auto datagram_bytes = static_cast<size_t>(number(2, 50, 550) * 1000 / 8 / kFramesPerSecond);
  std::cout << Measure(static_cast<size_t>(number(1, kBatch, 10'000)) / kBatch, datagram_bytes - kHeaderBytes,
                       static_cast<int64_t>(number(3, 1, 600) * kFramesPerSecond))
            << '\n';
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace throng

int main(int argc, char** argv) {
  try {
    return throng::Main({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
