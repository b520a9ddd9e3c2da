// The reading half of recording_codec.h.
#include <recording_generated.h>

#include "common/values/json.h"
#include "protocol/messages/stream_messages.h"
#include "server/recording/recording_codec.h"

namespace throng {
namespace {

// A table takes at least this much of a record, unless it is shared to make a small record unfold into a
// large one.
constexpr size_t kLeastTableBytes = 4;
constexpr flatbuffers::uoffset_t kMaxTableNesting = 8;

template <class Root>
const Root* RootOf(Bytes bytes) {
  flatbuffers::Verifier verifier(bytes.data(), bytes.size(), kMaxTableNesting,
                                 static_cast<flatbuffers::uoffset_t>(bytes.size() / kLeastTableBytes));
  return bytes.size() >= kLeastTableBytes && verifier.VerifyBuffer<Root>(nullptr)
             ? flatbuffers::GetRoot<Root>(bytes.data())
             : nullptr;
}

void ForEachOf(const auto* list, const auto& visit) {
  if (list == nullptr) return;
  for (const auto* item : *list) visit(*item);
}

std::map<std::string, std::string> FilesOf(const auto* list) {
  std::map<std::string, std::string> files;
  ForEachOf(list, [&](const tape::File& file) { files[file.path()->str()] = file.text()->str(); });
  return files;
}

std::vector<std::string> NamesOf(const auto* list) {
  std::vector<std::string> names;
  ForEachOf(list, [&](const flatbuffers::String& name) { names.push_back(name.str()); });
  return names;
}

// The hash shows a body that was not what it should be.
SharedBody BodyOf(const flatbuffers::String* json) {
  Result<SharedBody> body = ParseValue(flatbuffers::GetStringView(json));
  return body ? std::move(*body) : nullptr;
}

// An empty one, if the value is something else.
template <class T>
T As(const flatbuffers::String* json) {
  const SharedBody body = BodyOf(json);
  const T* wanted = std::get_if<T>(body.get());
  return wanted != nullptr ? *wanted : T{};
}

std::shared_ptr<const GameDefinition> TuningOf(const std::vector<uint8_t>& aligned) {
  const std::optional<ServerMessage> message = DecodeServerMessage(aligned);
  const auto* welcome = message ? std::get_if<message::Welcome>(&*message) : nullptr;
  return welcome != nullptr ? welcome->game : nullptr;
}

std::optional<Command> CommandOf(const tape::Command& command) {
  const PlayerId from{{command.shard(), command.index(), command.generation()}};
  if (const tape::Leave* leave = command.body_as_Leave())
    return Command{from, command::Leave{static_cast<DisconnectReason>(leave->reason())}};
  if (command.body_as_Suspend() != nullptr) return Command{from, command::Suspend{}};
  if (command.body_as_Resume() != nullptr) return Command{from, command::Resume{}};
  if (const tape::Join* join = command.body_as_Join()) {
    const Account account{flatbuffers::GetString(join->account()), As<Record>(join->claims()), join->login()};
    return Command{from, command::Join{std::make_shared<const Account>(account)}};
  }
  if (const tape::Claim* claim = command.body_as_Claim()) {
    const Pose pose{{claim->x(), claim->y(), claim->z()}, claim->yaw(), claim->pitch()};
    return Command{
        from, command::ClaimPose{ActorId::Unpack(claim->pawn()), claim->step(), {pose, claim->placement()}}};
  }
  const tape::Message* sent = command.body_as_Message();
  if (sent == nullptr) return std::nullopt;
  const std::vector<uint8_t> aligned(sent->bytes()->begin(), sent->bytes()->end());
  const std::optional<ClientMessage> message = DecodeClientMessage(aligned);
  if (!message) return std::nullopt;
  if (const auto* request = std::get_if<AbilityRequest>(&*message))
    return Command{
        from, command::RequestAbility{ActorId::Unpack(sent->pawn()), *request, Duration{sent->round_trip()}}};
  if (const auto* call = std::get_if<RpcCall>(&*message)) return Command{from, *call};
  const auto* edits = std::get_if<message::Edits>(&*message);
  if (edits == nullptr || edits->edits.size() != 1) return std::nullopt;
  return Command{from, edits->edits.front()};
}

}  // namespace

std::optional<RunStart> DecodeRunStart(Bytes bytes) {
  const auto* root = RootOf<tape::Start>(bytes);
  if (root == nullptr) return std::nullopt;
  RunStart start{
      .server_version = flatbuffers::GetString(root->server_version()),
      .seed = root->seed(),
      .game = {FilesOf(root->documents()), FilesOf(root->scripts()),
               root->geometry() != nullptr ? std::string(root->geometry()->begin(), root->geometry()->end())
                                           : ""},
      .setting_names = NamesOf(root->setting_names()),
      .game_settings = As<List>(root->game_settings()),
      .limits = {root->max_instructions(), root->max_script_bytes()},
      .services = NamesOf(root->services()),
      .max_pending = root->max_pending(),
      .crowd = root->crowd(),
      .trace = flatbuffers::GetString(root->trace()),
      .rules = root->rules()};

  if (!IsBetween(start.limits.instructions, 1, INT32_MAX) || start.crowd > kMaxActors) return std::nullopt;
  return start;
}

std::optional<RecordedFrame> DecodeRecordedFrame(Bytes bytes) {
  const auto* root = RootOf<tape::Frame>(bytes);
  if (root == nullptr) return std::nullopt;
  FrameInputs inputs{.stop = root->stop(), .takes_navmesh = root->takes_navmesh()};
  bool is_sound = true;
  ForEachOf(root->commands(), [&](const tape::Command& packed) {
    std::optional<Command> command = CommandOf(packed);
    is_sound &= command.has_value();
    if (command) inputs.batch.commands.push_back(std::move(*command));
  });
  ForEachOf(root->moves(), [&](const tape::Move& move) {
    inputs.batch.moves.push_back({ActorId::Unpack(move.pawn()),
                                  {{move.x(), move.y(), move.yaw(), move.jump(), move.pitch()},
                                   move.number(),
                                   move.checksum(),
                                   move.view_frame(),
                                   move.view_lead()}});
  });
  if (root->cutoffs() != nullptr) inputs.cutoffs.assign(root->cutoffs()->begin(), root->cutoffs()->end());
  ForEachOf(root->stopped_calls(), [&](const tape::StoppedCall& stopped) {
    inputs.stopped_calls.push_back({stopped.call(), stopped.check()});
  });
  if (root->tuning() != nullptr) {
    inputs.tuning = TuningOf({root->tuning()->begin(), root->tuning()->end()});
    is_sound &= inputs.tuning != nullptr;
  }
  if (root->scripts() != nullptr) inputs.scripts = FilesOf(root->scripts());
  if (root->game_settings() != nullptr) inputs.game_settings = As<List>(root->game_settings());
  ForEachOf(root->replies(), [&](const tape::Reply& reply) {
    is_sound &= reply.outcome() < kRequestOutcomeNames.size();
    inputs.replies.push_back({reply.request(), static_cast<RequestOutcome>(reply.outcome()), reply.status(),
                              BodyOf(reply.body()), reply.bytes(), flatbuffers::GetString(reply.cause())});
  });
  ForEachOf(root->letters(), [&](const tape::Letter& letter) {
    inputs.messages.push_back({letter.name()->str(), BodyOf(letter.body())});
  });
  if (!is_sound) return std::nullopt;
  return RecordedFrame{std::move(inputs), root->hash()};
}

}  // namespace throng
