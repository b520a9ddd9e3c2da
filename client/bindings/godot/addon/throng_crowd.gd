class_name ThrongCrowd
extends MultiMeshInstance3D
## Draws thousands of actors with one mesh, by filling a MultiMesh once on each frame.
##
## A shader's INSTANCE_CUSTOM has a seed from 0 to 1, the actor's level, its type's index, and 1 if this client owns it.

@export var client: ThrongClient
@export var mesh: Mesh
## With none, every type.
@export var types: PackedStringArray = []
## An actor that is nearer is left out, for a [ThrongSpawner].
@export var nearest_level: ThrongClient.Level = ThrongClient.Level.FOREGROUND


func _ready() -> void:
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_custom_data = true
	multimesh.mesh = mesh
	# Or Godot would measure every instance on each frame.
	multimesh.custom_aabb = AABB(Vector3.ONE * -1e5, Vector3.ONE * 2e5)


func _process(_delta: float) -> void:
	if client != null and client.get_state() < ThrongClient.State.LEAVING:
		client.fill_multimesh(multimesh, nearest_level, types)
	else:
		multimesh.visible_instance_count = 0
