extends SceneTree
## The scenario, in GDScript. It prints transcript.txt, and so turns Godot's axes back into Throng's.

var client: ThrongClient = ThrongClient.new()
var spawner: ThrongSpawner = ThrongSpawner.new()
var pawn: int


func _initialize() -> void:
	client.server = OS.get_cmdline_user_args()[0]
	var model: Node3D = Node3D.new()
	spawner.client = client
	spawner.scenes["Statue"] = PackedScene.new()
	spawner.scenes["Statue"].pack(model)
	model.free()
	root.add_child(client)
	root.add_child(spawner)
	await _join()
	await _write_and_call()
	await _cast_and_be_refused()
	await _run()

	print("cut the line")
	await client.reconnecting
	print("reconnecting")
	await client.resumed
	print("resumed with %s pawn, coins %d" % ["the same" if client.get_pawn() == pawn else "another", client.get_actor_property(pawn, "Coins")])
	client.leave()
	var end: Array = await client.disconnected
	print(end[0])
	quit()


func _show(at: Variant) -> String:
	var vector: Vector3 = at
	return "%.1f %.1f %.1f" % [vector.x, 0.0 - vector.z, vector.y]


func _position() -> Vector3:
	var pose: Transform3D = client.get_view(pawn).pose
	return pose.origin


func _join() -> void:
	await client.joined
	await process_frame
	pawn = client.get_pawn()
	print("joined %s as %s, with %d actors" % [client.get_game().name, client.get_view(pawn).type, client.get_actors().size()])
	var statue: Node3D = spawner.get_child(0)
	var ahead: Vector3 = -statue.basis.z
	print("statue at %s, facing %.0f" % [_show(statue.position), rad_to_deg(atan2(-ahead.z, ahead.x))])
	print("coins %d, nerve %s" % [client.get_actor_property(pawn, "Coins"), client.get_attribute(pawn, "Nerve")])


func _write_and_call() -> void:
	client.set_actor_property(pawn, "Name", "Éowyn ✓")
	var change: Array = await client.property_changed
	print("named ", change[3])
	client.call_actor(pawn, "Report", [pawn, Vector3(1.5, 3, 2), [{Weight = 0.25, Rare = true}]])
	var answer: Array = (await client.called)[2]
	var item: Dictionary = answer[2][0]
	print('answered "%s", %s, weight %s, %s' % [answer[0], _show(answer[1]), item.Weight, "rare" if item.Rare == true else "common"])


func _cast_and_be_refused() -> void:
	var target: Dictionary = {locations = [Vector3(2, 0, -3)]}
	client.execute("Salute", target)
	var start: Array = await client.ability_started
	print("montage %s, aimed at %s" % [client.get_montage(pawn).name, _show(start[3].locations[0])])
	print("judged ", (await client.ability_judged)[2])
	if client.execute("Salute", target) == ThrongClient.Status.REFUSED:
		print("refused ", client.get_error_message())
	client.request("Salute", target)
	print("judged ", (await client.ability_judged)[2])
	client.call_actor(pawn, "Bribe")


func _run() -> void:
	var wall: Dictionary = client.raycast(Vector3(1, 2, 0), Vector3(1, 2, -20))
	print("wall at %.1f, %d triangles" % [wall.distance, client.get_map_triangles("Yard").size() / 3.0])
	client.set_input(Vector3.FORWARD, 0.0)
	while _position().z > -7.64:
		await process_frame
	client.set_input(Vector3.ZERO, 0.0)
	await create_timer(0.5).timeout
	print("stopped at %s, after %d corrections" % [_show(_position()), client.get_stats().corrections])
