extends Node3D
## Plays arena. The server's address may follow "--" on the command line.

const ABILITIES: Dictionary[Key, String] = {KEY_J: "LightAttack", KEY_K: "HeavyAttack", KEY_G: "Wave", KEY_SHIFT: "Sprint"}

var _heading: float = PI / 2.0

@onready var _client: ThrongClient = $Client
@onready var _colliders: ThrongSpawner = $Colliders
@onready var _camera: Camera3D = $Camera
@onready var _status: Label = $Status


func _ready() -> void:
	for address: String in OS.get_cmdline_user_args():
		_client.server = address
	_client.joined.connect(_add_level)
	_client.disconnected.connect(func(reason: String, _text: Variant) -> void: _status.text = "Disconnected: " + reason)


func _process(delta: float) -> void:
	var pawn: Dictionary = _client.get_view(_client.get_pawn())
	if _client.get_state() != ThrongClient.State.READY or pawn.is_empty():
		return
	_heading -= 2.5 * delta * Input.get_axis("ui_left", "ui_right")
	var ahead: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, _heading)
	_client.set_input(ahead * Input.get_axis("ui_down", "ui_up"), _heading, Input.is_action_just_pressed("ui_accept"))

	var pose: Transform3D = pawn.pose
	var head: Vector3 = pose.origin + 2.2 * Vector3.UP
	var behind: Vector3 = head - 9.0 * ahead + 2.5 * Vector3.UP
	var place: Vector3 = _client.raycast(head, behind, 0.3).get("position", behind)
	_camera.look_at_from_position(place, head + ahead)
	_status.text = "Arrows to walk, Shift to sprint, Space to jump, J and K to fight\n%s" % _client.get_stats().actors


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	if key.echo or key.keycode not in ABILITIES:
		return
	if key.pressed:
		_client.execute(ABILITIES[key.keycode])
	else:
		_client.release(ABILITIES[key.keycode])


func _add_level() -> void:
	for map: String in _client.get_stats().loaded_maps:
		add_child(_mesh_of(_client.get_map_triangles(map)))
	for type: String in _client.get_game().colliders:
		var model: MeshInstance3D = _mesh_of(_client.get_collider_triangles(type))
		_colliders.scenes[type] = PackedScene.new()
		_colliders.scenes[type].pack(model)
		model.free()


func _mesh_of(corners: PackedVector3Array) -> MeshInstance3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = Color.TAN
	material.cull_mode = BaseMaterial3D.CULL_DISABLED
	var surface: SurfaceTool = SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	surface.set_smooth_group(-1)
	surface.set_material(material)
	for corner: Vector3 in corners:
		surface.add_vertex(corner)
	surface.generate_normals()
	var instance: MeshInstance3D = MeshInstance3D.new()
	instance.mesh = surface.commit()
	return instance
