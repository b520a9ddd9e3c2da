// Where one client's messages go: into the transport, and out of the client's budget.
#pragma once

#include "protocol/messages/unreliable_messages.h"
#include "protocol/transport/transport.h"
#include "server/replication/congestion/byte_budget.h"
#include "server/replication/congestion/link_speed.h"

namespace throng {

struct ClientOutput {
  Transport& transport;
  PeerId peer;
  ByteBudget& budget;
  StateEncoder& encoder;
  std::vector<uint8_t>& chunk;  // scratch for the stream
  ChannelBytes& sent;

  // Gives the budget, and the transport's resends, the rate that the link allows. That many frames have
  // passed.
  void BeginFrame(LinkSpeed& link, FrameNumber now, int64_t frames, int max_kbit_per_second) const {
    const int kbit_per_second = link.Allow(now, max_kbit_per_second);
    if (kbit_per_second != budget.KbitPerSecond()) transport.Pace(peer, kbit_per_second);
    budget.Refill(frames, kbit_per_second, link.IsNarrow());
  }

  void Send(Channel channel, Bytes message) const {
    transport.Send(peer, channel, message);
    budget.Spend(channel, message);
    sent[IndexOf(channel)] += message.size();
  }
};

}  // namespace throng
