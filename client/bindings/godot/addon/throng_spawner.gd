class_name ThrongSpawner
extends Node3D
## Keeps an instance of a scene at each actor, by the actor's type.
##
## An instance whose script has a variable named [code]actor[/code] gets its actor's id there, before it enters the tree.

signal instance_added(actor: int, instance: Node3D)

@export var client: ThrongClient
@export var scenes: Dictionary[String, PackedScene] = {}
## An actor that is further away has no instance. Leave those to a [ThrongCrowd].
@export var least_level: ThrongClient.Level = ThrongClient.Level.BACKGROUND

var _instances: Dictionary[int, Node3D] = {}


func _process(_delta: float) -> void:
	var gone: Dictionary[int, bool] = {}
	for actor: int in _instances:
		gone[actor] = true
	var is_shown: bool = client != null and client.get_state() < ThrongClient.State.LEAVING and not scenes.is_empty()
	for view: Dictionary in client.get_actors(least_level, scenes.keys()) if is_shown else []:
		var actor: int = view.id
		gone.erase(actor)
		if is_instance_valid(_instances.get(actor)):
			_instances[actor].transform = view.pose
		else:
			_add(actor, view)
	for actor: int in gone:
		if is_instance_valid(_instances[actor]):
			_instances[actor].queue_free()
		_instances.erase(actor)


## Null if the actor has none.
func get_instance(actor: int) -> Node3D:
	return _instances.get(actor)


func _add(actor: int, view: Dictionary) -> void:
	var instance: Node3D = scenes[view.type].instantiate()
	instance.set(&"actor", actor)
	instance.transform = view.pose
	_instances[actor] = instance
	add_child(instance)
	instance_added.emit(actor, instance)
