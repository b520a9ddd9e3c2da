class_name ThrongClient
extends ThrongEvents
## One player's connection to a Throng server. It updates itself on each frame, before other nodes, and resumes by itself.
##
## Positions and directions are in Godot's axes, angles are in radians, and an actor faces its own -Z.

enum Status { OK, INVALID, NOT_FOUND, STATE, REFUSED, NETWORK, INTERNAL, BUSY }
enum State { CONNECTING, LOADING, JOINING, READY, LEAVING, DISCONNECTED }
enum Level { BACKGROUND, MIDGROUND, FOREGROUND }

@export var server: String = "127.0.0.1:7777"
## The server's public key. A token goes beyond loopback only with it.
@export var server_key: String = ""
## Whether it joins on its first frame.
@export var auto_join: bool = true
## Whether it stops at [signal welcomed], until [method enter_world].
@export var load_first: bool = false
## Whether it holds each actor's montages until [method set_ready_to_animate].
@export var hold_montages: bool = false

## It is not saved with the scene.
var token: String = ""
## That of the last [method execute], or 0 if that was not predicted.
var last_execution: int = 0

var _handle: ThrongHandle = ThrongHandle.new()
var _is_open: bool = false
var _game: Dictionary = {}


func _enter_tree() -> void:
	process_priority = -100
	process_mode = Node.PROCESS_MODE_ALWAYS


func _process(_delta: float) -> void:
	if auto_join and not _is_open:
		auto_join = false
		join()
	if not _is_open:
		return
	_handle.client_update()
	var kind: int = _handle.client_poll()
	while kind != 0:
		if kind == _TUNED:
			_game = {}
		_emit_event(_handle, kind)
		kind = _handle.client_poll()


## Begins to connect. Any earlier connection is dropped.
func join() -> Status:
	_handle.client_connect(server, token, server_key, int(load_first) | int(hold_montages) << 1)
	_is_open = _status() == Status.OK
	_game = {}
	return _handle.status()


## For a client that has joined with [member load_first].
func enter_world() -> Status:
	_handle.client_enter_world()
	return _status()


## Delivers what is queued, and then disconnects.
func leave() -> Status:
	_handle.client_leave()
	return _status()


func get_state() -> State:
	return _handle.client_state()


## The state stays as it was meanwhile, and requests wait.
func is_reconnecting() -> bool:
	return _handle.client_is_reconnecting() != 0


## Why the last call failed. For an ability that was refused it is the reason, such as "cooldown".
func get_error_message() -> String:
	return _handle.error_message()


func get_library_version() -> String:
	return _handle.library_version()


func get_server_time() -> float:
	return _handle.client_time()


## The shares [code]definition[/code] and [code]world[/code] go from 0 to 1.
func get_join_progress() -> Dictionary:
	return _or(_handle.client_get_join_progress(), {})


## The game's description. It is empty until [signal welcomed].
func get_game() -> Dictionary:
	if _game.is_empty():
		_game = _or(_handle.client_describe_game(), {})
	return _game


func get_stats() -> Dictionary:
	return _or(_handle.client_get_stats(), {})


## A view of each actor at that level or a nearer one, of these types or of all. For thousands, use [ThrongCrowd].
func get_actors(least_level: Level = Level.BACKGROUND, types: PackedStringArray = []) -> Array:
	return _handle.client_read_actors(least_level, Level.FOREGROUND, _mask_of(types))


## The same for the pawn's projectiles whose actors have yet to arrive.
func get_projectiles() -> Array:
	return _handle.client_read_projectiles()


## The MultiMesh must have 3D transforms and custom data, and no colours.
func fill_multimesh(multimesh: MultiMesh, nearest_level: Level, types: PackedStringArray) -> void:
	var buffer: PackedFloat32Array = _handle.read_crowd(Level.BACKGROUND, nearest_level, _mask_of(types), multimesh.instance_count)
	multimesh.instance_count = buffer.size() >> 4
	multimesh.buffer = buffer
	multimesh.visible_instance_count = _handle.crowd_size()


## Its id, type, type_index, level, is_owned, pose and pitch. Empty if there is no such actor.
func get_view(actor: int) -> Dictionary:
	return _or(_handle.actor_get_view(actor), {})


## The actor that it is attached to, or 0.
func get_actor_parent(actor: int) -> int:
	return _handle.actor_get_parent(actor)


## Null if there is no such actor, or this client does not get the property.
func get_actor_property(actor: int, property: String) -> Variant:
	return _handle.actor_get_property(actor, property)


func get_actor_properties(actor: int) -> Dictionary:
	return _or(_handle.actor_get_properties(actor), {})


func get_attribute(actor: int, attribute: String, otherwise: float = 0.0) -> float:
	return _or(_handle.actor_get_attribute(actor, attribute), otherwise)


func get_tags(actor: int) -> Array:
	return _or(_handle.actor_get_tags(actor), [])


## Of an owned actor: granted, effects, items and equipped.
func get_abilities(actor: int) -> Dictionary:
	return _or(_handle.actor_get_abilities(actor), {})


## Empty unless the actor is near, and playing one.
func get_montage(actor: int) -> Dictionary:
	return _or(_handle.actor_get_montage(actor), {})


func set_ready_to_animate(actor: int, is_ready: bool = true) -> Status:
	_handle.actor_set_ready_to_animate(actor, is_ready)
	return _status()


## The property shows the change once the server has made it.
func set_actor_property(actor: int, property: String, value: Variant) -> Status:
	_handle.actor_set_property(actor, property, value)
	return _status()


func set_element(actor: int, property: String, index: int, element: Variant) -> Status:
	_handle.actor_set_element(actor, property, index, element)
	return _status()


## Calls a Server RPC.
func call_actor(actor: int, method: String, arguments: Array = []) -> Status:
	_handle.actor_call(actor, method, arguments)
	return _status()


## All of the level, compressed: its hash and its bytes.
func get_geometry() -> Dictionary:
	return _or(_handle.client_get_geometry(), {})


## Straight after [method join]: bytes from an earlier join, which are then not downloaded.
func offer_geometry(bytes: PackedByteArray) -> Status:
	_handle.client_offer_geometry(bytes)
	return _status()


## They are solid from both sides.
func get_map_triangles(map: String) -> PackedVector3Array:
	return _handle.map_read_triangles(map)


## In the frame of the actor's pose.
func get_collider_triangles(type: String) -> PackedVector3Array:
	return _handle.collider_read_triangles(type)


## The position, normal, distance and actor of the first thing in the level that it meets. Empty if there is none.
func raycast(from: Vector3, to: Vector3, radius: float = 0.0) -> Dictionary:
	return _or(_handle.client_raycast(from, to, radius), {})


## The actor that this client steers, or 0.
func get_pawn() -> int:
	return _handle.client_pawn()


## The direction is in the world, and up to 1 long. The heading is a node's rotation.y. They hold until the next call.
func set_input(direction: Vector3, heading: float, jump: bool = false) -> Status:
	_handle.pawn_set_input(direction.x, -direction.z, rad_to_deg(heading) + 90.0, jump)
	return _status()


## As a camera's rotation.x.
func set_pitch(pitch: float) -> Status:
	_handle.pawn_set_pitch(rad_to_deg(pitch))
	return _status()


## For an owner-moved pawn that the game moves itself.
func set_pose(pose: Transform3D) -> Status:
	_handle.pawn_set_pose(pose)
	return _status()


## Slots count from 1, and 0 empties the hands.
func equip(slot: int) -> Status:
	_handle.pawn_equip(slot)
	return _status()


func jump_to_section(section: String) -> Status:
	_handle.pawn_jump_to_section(section)
	return _status()


func set_next_section(section: String) -> Status:
	_handle.pawn_set_next_section(section)
	return _status()


## Checks it, predicts it and asks the server. "" is the equipped item's. A target has arrays of actors, locations or directions.
func execute(ability: String, target: Dictionary = {}, parameters: Dictionary = {}) -> Status:
	last_execution = _or(_handle.ability_execute(_named(ability), target, parameters), 0)
	return _status()


## Asks the server whatever the local checks say.
func request(ability: String, target: Dictionary = {}, parameters: Dictionary = {}) -> Status:
	_handle.ability_request(_named(ability), target, parameters)
	return _status()


func activate(ability: String) -> Status:
	_handle.ability_activate(_named(ability))
	return _status()


func deactivate(ability: String) -> Status:
	_handle.ability_deactivate(_named(ability))
	return _status()


func release(ability: String) -> Status:
	_handle.ability_release(_named(ability))
	return _status()


func cancel(ability: String) -> Status:
	_handle.ability_cancel(_named(ability))
	return _status()


## The seconds that are left.
func get_cooldown(ability: String) -> float:
	return _or(_handle.ability_get_cooldown(_named(ability)), 0.0)


## Predicts a montage that the ability's script will play.
func play_montage(execution: int, montage: String, options: Dictionary = {}) -> Status:
	_handle.execution_play_montage(execution, montage, options)
	return _status()


## Caps of -1 go back to everyone's.
func set_caps(foreground: int, midground: int, group: String = "") -> Status:
	_handle.view_set_caps(_named(group), foreground, midground)
	return _status()


## From 0, the highest, to 65535. -1 is none.
func set_priority(actor: int, priority: int) -> Status:
	_handle.view_set_priority(actor, priority)
	return _status()


## An origin is an actor or a Vector3.
func push_origin(origin: Variant) -> Status:
	_handle.view_push_origin(origin if origin is int else 0, null if origin is int else origin)
	return _status()


func remove_origin(origin: Variant) -> Status:
	_handle.view_remove_origin(origin if origin is int else 0, null if origin is int else origin)
	return _status()


func _status() -> Status:
	var status: Status = _handle.status()
	if status in [Status.INVALID, Status.NOT_FOUND, Status.NETWORK, Status.INTERNAL]:
		push_error("Throng: ", get_error_message())
	return status


func _mask_of(types: PackedStringArray) -> PackedByteArray:
	var all: Array = get_game().get("types", [])
	return PackedByteArray(all.map(func(type: Dictionary) -> int: return 1 if types.is_empty() or type.name in types else 0))


static func _or(value: Variant, otherwise: Variant) -> Variant:
	return otherwise if value == null else value


static func _named(text: String) -> Variant:
	if text.is_empty():
		return null
	return text
