// The writing half of recording_codec.h.
#include <recording_generated.h>

#include "common/base/overloaded.h"
#include "common/values/json.h"
#include "protocol/messages/stream_messages.h"
#include "server/recording/recording_codec.h"

namespace throng {
namespace {

class FrameWriter {
 public:
  std::vector<uint8_t> Write(const RunStart& start) {
    const std::string geometry = start.game.geometry.value_or("");
    return Finish(tape::CreateStart(
        out_, Text(start.server_version), start.seed, Files(start.game.documents), Files(start.game.scripts),
        out_.CreateVectorOfStrings(start.setting_names), Pack(start.game_settings), start.limits.instructions,
        start.limits.bytes, out_.CreateVectorOfStrings(start.services),
        static_cast<uint32_t>(start.max_pending), static_cast<uint32_t>(start.crowd), Text(start.trace),
        start.rules, out_.CreateVector(reinterpret_cast<const uint8_t*>(geometry.data()), geometry.size())));
  }

  std::vector<uint8_t> Write(const RecordedFrame& frame) {
    const FrameInputs& inputs = frame.inputs;
    std::vector<tape::Move> moves;
    moves.reserve(inputs.batch.moves.size());
    for (const auto& [pawn, move] : inputs.batch.moves) {
      moves.emplace_back(pawn.Packed(), move.input.x, move.input.y, move.input.yaw, move.number,
                         move.checksum, move.view_frame, move.view_lead, move.input.jump, move.input.pitch);
    }
    std::vector<tape::StoppedCall> stopped;
    stopped.reserve(inputs.stopped_calls.size());
    for (const auto [call, check] : inputs.stopped_calls) stopped.emplace_back(call, check);
    const auto commands =
        Each(inputs.batch.commands, [this](const Command& command) { return Pack(command); });
    const auto replies = Each(inputs.replies, [this](const BackendReply& reply) {
      return tape::CreateReply(out_, reply.request, static_cast<uint8_t>(reply.outcome), reply.status,
                               reply.body ? Pack(*reply.body) : 0, static_cast<uint32_t>(reply.bytes),
                               Text(reply.cause));
    });
    const auto letters = Each(inputs.messages, [this](const OperatorMessage& message) {
      return tape::CreateLetter(out_, out_.CreateString(message.name),
                                message.body ? Pack(*message.body) : 0);
    });
    return Finish(tape::CreateFrame(
        out_, frame.hash, commands, moves.empty() ? 0 : out_.CreateVectorOfStructs(moves),
        inputs.scripts ? Files(*inputs.scripts) : 0, inputs.game_settings ? Pack(*inputs.game_settings) : 0,
        replies, letters, inputs.stop, inputs.cutoffs.empty() ? 0 : out_.CreateVector(inputs.cutoffs),
        stopped.empty() ? 0 : out_.CreateVectorOfStructs(stopped), inputs.takes_navmesh,
        inputs.tuning ? out_.CreateVector(EncodeServerMessage(message::Welcome{inputs.tuning})) : 0));
  }

 private:
  template <class T>
  using Offsets = flatbuffers::Offset<flatbuffers::Vector<T>>;

  std::vector<uint8_t> Finish(auto root) {
    out_.Finish(root);
    return {out_.GetBufferPointer(), out_.GetBufferPointer() + out_.GetSize()};
  }

  flatbuffers::Offset<flatbuffers::String> Text(const std::string& text) {
    return text.empty() ? 0 : out_.CreateString(text);
  }

  template <class Item, class PackOne>
  Offsets<std::invoke_result_t<PackOne, Item>> Each(const std::vector<Item>& items, const PackOne& pack) {
    std::vector<std::invoke_result_t<PackOne, Item>> packed(items.size());
    std::ranges::transform(items, packed.begin(), pack);
    return packed.empty() ? 0 : out_.CreateVector(packed);
  }

  Offsets<flatbuffers::Offset<tape::File>> Files(const std::map<std::string, std::string>& files) {
    std::vector<flatbuffers::Offset<tape::File>> packed;
    packed.reserve(files.size());
    for (const auto& [path, text] : files)
      packed.push_back(tape::CreateFile(out_, out_.CreateString(path), out_.CreateString(text)));
    return out_.CreateVector(packed);
  }

  flatbuffers::Offset<flatbuffers::String> Pack(const Value& value) {
    return Text(WriteJson(ValueToJson(value)));
  }

  flatbuffers::Offset<tape::Command> Pack(const Command& command) {
    const auto around = [&]<class Body>(flatbuffers::Offset<Body> body) {
      const auto [shard, index, generation] = command.from.first;
      return tape::CreateCommand(out_, shard, index, generation, tape::BodyTraits<Body>::enum_value,
                                 body.Union());
    };
    const auto as_message = [&](const ClientMessage& message, ActorId pawn = {}, Duration round_trip = {}) {
      return around(tape::CreateMessage(out_, pawn.Packed(), out_.CreateVector(EncodeClientMessage(message)),
                                        round_trip.count()));
    };
    return std::visit(
        Overloaded{[&](const command::Join& join) {
                     const Account& account = *join.account;
                     return around(
                         tape::CreateJoin(out_, Text(account.name), Pack(account.claims), account.login));
                   },
                   [&](command::Leave leave) {
                     return around(tape::CreateLeave(out_, static_cast<uint8_t>(leave.reason)));
                   },
                   [&](command::Suspend) { return around(tape::CreateSuspend(out_)); },
                   [&](command::Resume) { return around(tape::CreateResume(out_)); },
                   [&](const command::ClaimPose& claim) {
                     const auto& [at, yaw, pitch] = claim.claim.pose;
                     return around(tape::CreateClaim(out_, claim.pawn.Packed(), claim.step, at.x, at.y, at.z,
                                                     yaw, pitch, claim.claim.placement));
                   },
                   [&](const command::RequestAbility& asked) {
                     return as_message(asked.request, asked.pawn, asked.round_trip);
                   },
                   [&](const PackedEdit& edit) { return as_message(message::Edits{{edit}}); },
                   [&](const RpcCall& call) { return as_message(call); }},
        command.body);
  }

  flatbuffers::FlatBufferBuilder out_;
};

}  // namespace

std::vector<uint8_t> EncodeRunStart(const RunStart& start) { return FrameWriter().Write(start); }
std::vector<uint8_t> EncodeRecordedFrame(const RecordedFrame& frame) { return FrameWriter().Write(frame); }

}  // namespace throng
