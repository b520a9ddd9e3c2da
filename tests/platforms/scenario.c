/* usage: throng_scenario HOST:PORT
 * The scenario, in C. It prints transcript.txt. */
#include <stdio.h>
#include <stdlib.h>
#include <throng.h>

static throng_client* client;
static throng_actor pawn;

static void Must(throng_status status) {
  if (status == THRONG_OK) return;
  printf("failed: %s\n", throng_error_message());
  abort();
}

static void Update(void) {
  fflush(stdout);
  Must(throng_client_state(client) == THRONG_STATE_DISCONNECTED ? THRONG_ERROR_STATE : THRONG_OK);
  Must(throng_client_wait(client, 0.004));
  Must(throng_client_update(client));
}

static const throng_event* Next(int32_t kind) {
  for (;; Update()) {
    for (const throng_event* event; (event = throng_client_poll(client));) {
      if (event->kind == kind) return event;
    }
  }
}

static const throng_value* Property(const char* name) {
  const throng_value* value;
  Must(throng_actor_get_property(client, pawn, name, &value));
  return value;
}

static throng_actor_view View(throng_actor actor) {
  throng_actor_view view;
  Must(throng_actor_get_view(client, actor, &view, sizeof view));
  return view;
}

static void Join(const char* server) {
  const throng_value* game;
  throng_actor_view actors[2];
  double nerve;
  Must(throng_client_connect(server, NULL, NULL, 0, &client));
  Next(THRONG_EVENT_READY);
  pawn = throng_client_pawn(client);
  Must(throng_client_describe_game(client, &game));
  const int count = (int)throng_client_read_actors(client, THRONG_BACKGROUND, actors, 2, sizeof *actors);
  printf("joined %s as %s, with %d actors\n", throng_value_field(game, "name")->text, View(pawn).type, count);
  const throng_pose statue = actors[actors[0].id == pawn].pose;
  printf("statue at %.1f %.1f %.1f, facing %.0f\n", statue.position.x, statue.position.y, statue.position.z,
         statue.yaw);
  Must(throng_actor_get_attribute(client, pawn, "Nerve", &nerve));
  printf("coins %d, nerve %.1f\n", (int)Property("Coins")->integer, nerve);
}

static void WriteAndCall(void) {
  const throng_value name = {.kind = THRONG_VALUE_TEXT, .text = "Éowyn ✓"};
  Must(throng_actor_set_property(client, pawn, "Name", &name));
  while (Property("Name")->count == 0) Update();
  printf("named %s\n", Property("Name")->text);

  const throng_value fields[] = {{.kind = THRONG_VALUE_NUMBER, .name = "Weight", .number = 0.25},
                                 {.kind = THRONG_VALUE_BOOL, .name = "Rare", .integer = 1}};
  const throng_value item = {.kind = THRONG_VALUE_RECORD, .count = 2, .items = fields};
  const throng_value arguments[] = {{.kind = THRONG_VALUE_ACTOR, .integer = pawn},
                                    {.kind = THRONG_VALUE_VECTOR, .vector = {1.5, -2, 3}},
                                    {.kind = THRONG_VALUE_LIST, .count = 1, .items = &item}};
  Must(throng_actor_call(client, pawn, "Report", arguments, 3));
  const throng_value* answer = Next(THRONG_EVENT_CALLED)->value.items;
  printf("answered \"%s\", %.1f %.1f %.1f, weight %.2f, %s\n", answer[0].text, answer[1].vector.x,
         answer[1].vector.y, answer[1].vector.z, throng_value_field(answer[2].items, "Weight")->number,
         throng_value_field(answer[2].items, "Rare")->integer ? "rare" : "common");
}

static void CastAndBeRefused(void) {
  const throng_vector point = {2, 3, 0};
  const throng_target target = {.locations = &point, .location_count = 1};
  Must(throng_ability_execute(client, "Salute", &target, NULL, NULL));
  const throng_vector aim = Next(THRONG_EVENT_ABILITY_STARTED)->target.locations[0];
  printf("montage %s, aimed at %.1f %.1f %.1f\n", throng_actor_get_montage(client, pawn)->name, aim.x, aim.y,
         aim.z);
  printf("judged %s\n", Next(THRONG_EVENT_ABILITY_JUDGED)->detail);
  if (throng_ability_execute(client, "Salute", &target, NULL, NULL) == THRONG_ERROR_REFUSED)
    printf("refused %s\n", throng_error_message());
  Must(throng_ability_request(client, "Salute", &target, NULL));
  printf("judged %s\n", Next(THRONG_EVENT_ABILITY_JUDGED)->detail);
  Must(throng_actor_call(client, pawn, "Bribe", NULL, 0));
}

static void Run(void) {
  const throng_vector from = {1, 0, 2};
  const throng_vector to = {1, 20, 2};
  const throng_hit* hit;
  const throng_value* stats;
  Must(throng_client_raycast(client, &from, &to, 0, &hit));
  printf("wall at %.1f, %d triangles\n", hit->distance,
         (int)throng_map_read_triangles(client, "Yard", NULL, 0) / 3);
  Must(throng_pawn_set_input(client, 0, 1, 90, 0));
  while (View(pawn).pose.position.y < 7.64) Update();
  Must(throng_pawn_set_input(client, 0, 0, 90, 0));
  for (const double end = throng_client_time(client) + 0.5; throng_client_time(client) < end;) Update();
  Must(throng_client_get_stats(client, &stats));
  const throng_vector at = View(pawn).pose.position;
  printf("stopped at %.1f %.1f %.1f, after %d corrections\n", at.x, at.y, at.z,
         (int)throng_value_field(stats, "corrections")->integer);
}

int main(int count, char** arguments) {
  Join(count == 2 ? arguments[1] : NULL);
  WriteAndCall();
  CastAndBeRefused();
  Run();

  puts("cut the line");
  Next(THRONG_EVENT_RECONNECTING);
  puts("reconnecting");
  Next(THRONG_EVENT_RESUMED);
  printf("resumed with %s pawn, coins %d\n", throng_client_pawn(client) == pawn ? "the same" : "another",
         (int)Property("Coins")->integer);
  Must(throng_client_leave(client));
  puts(Next(THRONG_EVENT_DISCONNECTED)->detail);
  throng_client_destroy(client);
  return 0;
}
