/* Joins a server that runs arena, runs east for two seconds, waves, and leaves.
 *
 *   cc minimal.c $(pkg-config --cflags --libs throng) -o minimal && ./minimal 127.0.0.1:7777
 */
#include <stdio.h>
#include <throng.h>

static throng_actor_view actors[65535];

static void Check(throng_status status) {
  if (status != THRONG_OK) printf("failed: %s\n", throng_error_message());
}

int main(int argc, char** argv) {
  throng_client* client = NULL;
  double leave_at = 0;
  Check(throng_client_connect(argc > 1 ? argv[1] : "127.0.0.1:7777", NULL, NULL, 0, &client));

  while (throng_client_state(client) != THRONG_STATE_DISCONNECTED) {
    Check(throng_client_update(client));
    for (const throng_event* event; (event = throng_client_poll(client)) != NULL;) {
      if (event->kind == THRONG_EVENT_READY) {
        Check(throng_pawn_set_input(client, 1, 0, 0, 0));
        Check(throng_ability_execute(client, "Wave", NULL, NULL, NULL));
        leave_at = throng_client_time(client) + 2;
      }
      if (event->kind == THRONG_EVENT_ABILITY_JUDGED) printf("%s: %s\n", event->name, event->detail);
      if (event->kind == THRONG_EVENT_DISCONNECTED) printf("disconnected: %s\n", event->detail);
    }

    if (throng_client_state(client) == THRONG_STATE_READY && throng_client_time(client) > leave_at) {
      /* A game would draw these on every frame. */
      const size_t count = throng_client_read_actors(client, THRONG_BACKGROUND, actors,
                                                     sizeof actors / sizeof *actors, sizeof *actors);
      for (size_t i = 0; i < count; ++i) {
        if (actors[i].id == throng_client_pawn(client))
          printf("at x = %.1f, among %zu actors\n", actors[i].pose.position.x, count);
      }
      Check(throng_client_leave(client));
    }
    Check(throng_client_wait(client, 0.004));
  }
  throng_client_destroy(client);
  return leave_at > 0 ? 0 : 1;
}
