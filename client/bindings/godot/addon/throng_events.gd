@abstract
class_name ThrongEvents
extends Node
## The signals of [ThrongClient]. They are the events of throng.h, which says what each argument means.
##
## READY is [signal joined] here, since every node has a signal named ready.

@warning_ignore_start("unused_signal")
signal welcomed
signal joined
signal disconnected(detail: String, value: Variant)
signal spawned(actor: int, name: String, pose: Transform3D)
signal destroyed(actor: int)
signal level_changed(actor: int, old_value: Variant, value: Variant)
signal teleported(actor: int)
signal pawn_placed(actor: int, pose: Transform3D)
signal property_changed(actor: int, name: String, old_value: Variant, value: Variant)
signal element_changed(actor: int, name: String, old_value: Variant, value: Variant, index: int)
signal called(actor: int, name: String, value: Variant)
signal call_refused(actor: int, name: String, detail: String)
signal attribute_changed(actor: int, name: String, old_value: Variant, value: Variant)
signal tag_changed(actor: int, name: String, value: Variant)
signal grant_changed(actor: int, name: String, value: Variant)
signal inventory_changed(actor: int)
signal cooldown_started(actor: int, name: String, seconds: float)
signal cooldown_ended(actor: int, name: String)
signal aiming_changed(actor: int, name: String, value: Variant)
signal ability_judged(actor: int, name: String, detail: String)
signal ability_started(actor: int, name: String, execution: int, target: Dictionary, is_predicted: bool, value: Variant, seconds: float)
signal ability_synced(actor: int, name: String, execution: int, target: Dictionary, is_predicted: bool, value: Variant, seconds: float)
signal ability_signalled(actor: int, name: String, execution: int, target: Dictionary, is_predicted: bool, value: Variant, seconds: float, detail: String)
signal ability_ended(actor: int, name: String, execution: int, target: Dictionary, is_predicted: bool, value: Variant, seconds: float, detail: String)
signal cue(actor: int, name: String, detail: String, source: int, is_predicted: bool)
signal montage_started(actor: int, name: String, montage: Dictionary, seconds: float)
signal montage_section(actor: int, name: String, montage: Dictionary)
signal montage_action(actor: int, name: String, index: int, detail: String)
signal montage_blending_out(actor: int, name: String, seconds: float)
signal montage_ended(actor: int, name: String, value: Variant, seconds: float)
signal montage_missed(actor: int, name: String)
signal montage_held_too_long(actor: int, name: String)
signal reconnecting
signal resumed(index: int)
signal possessed(actor: int, pose: Transform3D)
signal attached(actor: int, source: int)
signal entry_changed(actor: int, name: String, old_value: Variant, value: Variant, key: Variant)
signal revealed(actor: int, value: Variant)
signal tuned()
@warning_ignore_restore("unused_signal")

# In the order of their numbers, which start at 1.
const _SIGNALS: Array[StringName] = [
	&"welcomed", &"joined", &"disconnected", &"spawned", &"destroyed", &"level_changed", &"teleported", &"pawn_placed",
	&"property_changed", &"element_changed", &"called", &"call_refused", &"attribute_changed", &"tag_changed",
	&"grant_changed", &"inventory_changed", &"cooldown_started", &"cooldown_ended", &"aiming_changed", &"ability_judged",
	&"ability_started", &"ability_synced", &"ability_signalled", &"ability_ended", &"cue", &"montage_started",
	&"montage_section", &"montage_action", &"montage_blending_out", &"montage_ended", &"montage_missed",
	&"montage_held_too_long", &"reconnecting", &"resumed", &"possessed", &"attached", &"entry_changed", &"revealed",
	&"tuned",
]

const _TUNED := 39

# A signal's arguments are named as the event's fields are.
var _fields: Dictionary[StringName, Array] = {}


func _init() -> void:
	for description: Dictionary in get_signal_list():
		var arguments: Array = description.args
		_fields[description.name] = arguments.map(func(argument: Dictionary) -> String: return argument.name)


func _emit_event(handle: ThrongHandle, kind: int) -> void:
	if kind > _SIGNALS.size() or not has_connections(_SIGNALS[kind - 1]):
		return
	var arguments: Array = [_SIGNALS[kind - 1]]
	for field: String in _fields[_SIGNALS[kind - 1]]:
		arguments.append(handle.event_field(field))
	emit_signal.callv(arguments)
