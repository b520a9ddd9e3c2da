// The bit string of an Input. A client sends sixty a second, and most of each repeats the last.
#pragma once

#include "protocol/messages/unreliable_messages.h"

namespace throng {

void WriteInput(BitWriter& out, const message::Input& input);

}  // namespace throng
