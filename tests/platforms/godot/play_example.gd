extends SceneTree
## Plays the example for a few seconds, says what it shows, and with a window saves its picture.


func _initialize() -> void:
	var arena: Node = (load("res://arena.tscn") as PackedScene).instantiate()
	root.add_child(arena)
	var client: ThrongClient = arena.get_node("Client")
	var crowd: ThrongCrowd = arena.get_node("Far")
	var near: ThrongSpawner = arena.get_node("Near")
	await client.joined
	await process_frame
	var start: Vector3 = near.get_instance(client.get_pawn()).position

	Input.action_press("ui_up")
	while near.get_instance(client.get_pawn()).position.x > start.x - 3.0:
		await process_frame
	Input.action_release("ui_up")
	var key: InputEventKey = InputEventKey.new()
	key.keycode = KEY_J
	key.pressed = true
	root.push_input(key)
	var verdict: Array = await client.ability_judged
	await process_frame
	print("%s %s; %d scenes, %d instances, %d colliders" % [
		verdict[1], verdict[2], near.get_child_count(), crowd.multimesh.visible_instance_count, arena.get_node("Colliders").get_child_count()])
	if DisplayServer.get_name() != "headless":
		await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png("res://picture.png")
	quit()
