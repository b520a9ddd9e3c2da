extends Node3D
## A near player or brute. It raises its sword for as long as any montage plays.

var actor: int

@onready var _client: ThrongClient = get_node("../../Client")
@onready var _arm: Node3D = $Arm
@onready var _body: MeshInstance3D = $Body


func _ready() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = Color.WHITE if actor == _client.get_pawn() else Color.from_hsv(fmod(actor * 0.618, 1.0), 0.6, 0.9)
	_body.material_override = material


func _process(_delta: float) -> void:
	var seconds: float = _client.get_montage(actor).get("position", 0.0)
	_arm.rotation.x = 1.8 * absf(sin(4.0 * seconds))
