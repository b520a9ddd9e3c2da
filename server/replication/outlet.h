// Where one view's messages go: into the transport, and out of the view's budget.
#pragma once

#include "protocol/state_messages.h"
#include "protocol/transport.h"
#include "server/replication/byte_budget.h"

namespace throng {

struct Outlet {
  Transport& transport;
  PeerId peer;
  ByteBudget& budget;
  StateEncoder& encoder;
  ChannelBytes& sent;

  void Send(Channel channel, Bytes message) const {
    transport.Send(peer, channel, message);
    budget.Spend(channel, message);
    sent[IndexOf(channel)] += message.size();
  }
};

}  // namespace throng
