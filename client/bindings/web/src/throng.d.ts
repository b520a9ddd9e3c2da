// The module that Emscripten makes: the functions of throng.h and of page_transport.cpp. A pointer is a number.
export interface Native {
  HEAPU8: Uint8Array<ArrayBuffer>;
  _malloc(size: number): number;
  _free(pointer: number): void;

  _throng_error_message(): number;
  _throng_library_version(): number;
  _throng_client_connect(server: number, token: number, serverKey: number, flags: number, client: number): number;
  _throng_client_destroy(client: number): void;
  _throng_client_update(client: number): number;
  _throng_client_enter_world(client: number): number;
  _throng_client_leave(client: number): number;
  _throng_client_state(client: number): number;
  _throng_client_is_reconnecting(client: number): number;
  _throng_client_pawn(client: number): number;
  _throng_client_get_join_progress(client: number, progress: number): number;
  _throng_client_time(client: number): number;
  _throng_client_describe_game(client: number, game: number): number;
  _throng_client_get_stats(client: number, stats: number): number;
  _throng_client_poll(client: number): number;
  _throng_client_read_actors(client: number, leastLevel: number, actors: number, capacity: number, viewSize: number): number;
  _throng_actor_get_view(client: number, actor: number, view: number, viewSize: number): number;
  _throng_actor_get_parent(client: number, actor: number): number;
  _throng_actor_get_property(client: number, actor: number, property: number, value: number): number;
  _throng_actor_get_properties(client: number, actor: number, record: number): number;
  _throng_actor_get_attribute(client: number, actor: number, attribute: number, value: number): number;
  _throng_actor_get_tags(client: number, actor: number, list: number): number;
  _throng_actor_get_abilities(client: number, actor: number, record: number): number;
  _throng_actor_get_montage(client: number, actor: number): number;
  _throng_actor_set_ready_to_animate(client: number, actor: number, isReady: number): number;
  _throng_actor_set_property(client: number, actor: number, property: number, value: number): number;
  _throng_actor_set_element(client: number, actor: number, property: number, index: number, element: number): number;
  _throng_actor_call(client: number, actor: number, rpc: number, args: number, count: number): number;
  _throng_client_get_geometry(client: number, geometry: number): number;
  _throng_client_offer_geometry(client: number, bytes: number, size: number): number;
  _throng_map_read_triangles(client: number, map: number, corners: number, capacity: number): number;
  _throng_collider_read_triangles(client: number, type: number, corners: number, capacity: number): number;
  _throng_client_raycast(client: number, from: number, to: number, radius: number, hit: number): number;
  _throng_client_read_projectiles(client: number, projectiles: number, capacity: number, viewSize: number): number;
  _throng_pawn_set_input(client: number, x: number, y: number, yaw: number, jump: number): number;
  _throng_pawn_set_pitch(client: number, pitch: number): number;
  _throng_pawn_set_pose(client: number, pose: number): number;
  _throng_pawn_equip(client: number, slot: number): number;
  _throng_pawn_jump_to_section(client: number, section: number): number;
  _throng_pawn_set_next_section(client: number, section: number): number;
  _throng_ability_execute(client: number, ability: number, target: number, parameters: number, execution: number): number;
  _throng_ability_request(client: number, ability: number, target: number, parameters: number): number;
  _throng_ability_activate(client: number, ability: number): number;
  _throng_ability_deactivate(client: number, ability: number): number;
  _throng_ability_release(client: number, ability: number): number;
  _throng_ability_cancel(client: number, ability: number): number;
  _throng_ability_get_cooldown(client: number, ability: number, secondsLeft: number): number;
  _throng_execution_play_montage(client: number, execution: number, montage: number, options: number): number;
  _throng_view_set_caps(client: number, group: number, foreground: number, midground: number): number;
  _throng_view_set_priority(client: number, actor: number, priority: number): number;
  _throng_view_push_origin(client: number, actor: number, point: number): number;
  _throng_view_remove_origin(client: number, actor: number, point: number): number;

  _throng_page_on_open(transport: number, peer: number): void;
  _throng_page_on_message(transport: number, peer: number, bytes: number, size: number): void;
  _throng_page_on_close(transport: number, peer: number, code: number): void;
}

export default function load(imports: { sockets: unknown; getRandomValue(): number }): Promise<Native>;
