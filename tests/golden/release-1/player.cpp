// A game as a studio built it on release 1, against the headers beside this file. It plays operated/game.
#include <throng.hpp>

#include <cstdio>

namespace {

void Check(throng_status status) {
  if (status != THRONG_OK) std::printf("failed: %s\n", throng_error_message());
}

void Begin(throng::Client& client) {
  const throng_actor pawn = throng_client_pawn(client);
  const throng_value name = throng::value::Text("Magpie");
  const throng_value times = throng::value::Int(3);
  Check(throng_actor_set_property(client, pawn, "Name", &name));
  Check(throng_actor_call(client, pawn, "Ring", &times, 1));
  Check(throng_ability_execute(client, "Hail", nullptr, nullptr, nullptr));
  Check(throng_pawn_set_input(client, -1, 0, 90, 0));
}

void Report(throng::Client& client) {
  const throng_value* stats = nullptr;
  Check(throng_client_get_stats(client, &stats));
  std::printf(
      "%zu actors, %d in the foreground\n", client.ReadActors().size(),
      static_cast<int>(throng_value_field(throng_value_field(stats, "actors"), "foreground")->integer));
  Check(throng_client_leave(client));
}

}  // namespace

int main(int argc, char** argv) {
  throng::Client client;
  if (argc != 3 || client.Connect(argv[1], nullptr, argv[2], THRONG_CONNECT_LOAD_FIRST) != THRONG_OK)
    return 1;
  int answers = 0;
  while (throng_client_state(client) != THRONG_STATE_DISCONNECTED) {
    Check(client.Update([&](const throng_event& event) {
      const throng_value* game = nullptr;
      switch (event.kind) {
        case THRONG_EVENT_WELCOMED:
          Check(throng_client_describe_game(client, &game));
          std::printf("welcome to %s\n", throng_value_field(game, "name")->text);
          return Check(throng_client_enter_world(client));
        case THRONG_EVENT_READY: return Begin(client);
        case THRONG_EVENT_PROPERTY_CHANGED: std::printf("%s is %s\n", event.name, event.value.text); break;
        case THRONG_EVENT_CALLED:
          std::printf("%s %d\n", event.name, static_cast<int>(event.value.items->integer));
          break;
        case THRONG_EVENT_ABILITY_JUDGED: std::printf("%s was %s\n", event.name, event.detail); break;
        case THRONG_EVENT_DISCONNECTED: std::printf("ended: %s\n", event.detail); return;
        default: return;
      }
      ++answers;
    }));
    throng_actor_view pawn{};
    if (answers == 3 && throng_client_state(client) == THRONG_STATE_READY &&
        throng_actor_get_view(client, throng_client_pawn(client), &pawn, sizeof pawn) == THRONG_OK &&
        pawn.pose.position.x < -2 && pawn.pose.yaw == 90)
      Report(client);
    Check(throng_client_wait(client, 0.004));
  }
}
