// Says something in arena, through throng.hpp.
#include <throng.hpp>

#include <iostream>

int main(int argc, char** argv) {
  throng::Client client;
  if (argc < 2 || client.Connect(argv[1]) != THRONG_OK) return 1;
  bool has_heard = false;
  while (!has_heard && throng_client_state(client) != THRONG_STATE_DISCONNECTED) {
    throng_client_wait(client, 0.004);
    client.Update([&](const throng_event& event) {
      const throng_value text = throng::value::Text("from outside");
      if (event.kind == THRONG_EVENT_READY)
        throng_actor_call(client, throng_client_pawn(client), "Say", &text, 1);
      if (event.kind != THRONG_EVENT_CALLED) return;
      std::cout << event.name << ": " << event.value.items[0].text << '\n';
      has_heard = true;
    });
  }
  return has_heard && !client.ReadActors(THRONG_FOREGROUND).empty() ? 0 : 1;
}
