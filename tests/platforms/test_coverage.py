"""Holds each binding's source against throng.h, so that the header gains nothing that a binding lacks."""

import re

from support import Case, SOURCE

HEADER = re.sub(r"(?s)/\*.*?\*/", "", (SOURCE / "client/include/throng.h").read_text())
BINDINGS = SOURCE / "client/bindings"

# A page and a scene cannot block, and their records are their languages' own. Godot's handle frees itself by throng.hpp.
LEFT_OUT = {
    "web": {"throng_client_wait", "throng_value_field"},
    "csharp": set(),
    "godot": {"throng_client_wait", "throng_value_field", "throng_client_destroy"},
}

GROWING = ["throng_actor_view", "throng_montage", "throng_join_progress", "throng_event", "throng_geometry", "throng_hit"]
# Callers make the first four, so those can never grow. The other two fields are in the shape of a binding's API.
IMPLIED = {"throng_vector": "x y z", "throng_pose": "position yaw pitch", "throng_value": "kind count name integer number vector text items",
           "throng_target": "actors locations directions actor_count location_count direction_count", "throng_event": "kind",
           "throng_geometry": "size"}


def source_of(binding, *patterns):
    files = [file for pattern in patterns for file in (BINDINGS / binding).glob(pattern)]
    return "\n".join(re.sub(r"(?s)/\*.*?\*/|(//|##? )[^\n]*", "", file.read_text()) for file in files)


def fold(name):
    return name.replace("_", "").lower()


def between(source, start, end):
    return source.split(start)[1].split(end)[0]


def listed(source, start, end, pattern, first=0):
    """The names between these two marks, numbered in their order."""
    return {fold(name): number for number, name in enumerate(re.findall(pattern, between(source, start, end)), first)}


def numbered(source, start):
    return {fold(name): int(number) for name, number in re.findall(r"(\w+) ?[=:] (\d+)", between(source, start, "}"))}


def web():
    source = source_of("web", "src/*.ts").replace(source_of("web", "src/*.d.ts"), "")
    constants = {"EVENT": listed(source, "const FIELDS", "} as const", r"(?m)^  (\w+):", 1), "VALUE": numbered(source, "const Kind"),
                 "STATE": listed(source, "const STATES", "]", r'"(\w+)"'), "ERROR": listed(source, "const ERROR_CODES", "]", r'"(\w+)"', 1),
                 "CONNECT": numbered(source, "const Flag"), "": {"ok": 0, **numbered(source, "const Level")}}
    structs = {name: between(source, f"interface {kind} ", "}") for name, kind in
               zip(GROWING, ["ActorView", "Montage", "JoinProgress", "EventFields", "Geometry", "Hit"])}
    return set(re.findall(r"_(throng_\w+)", source)), constants, structs


def csharp():
    source = source_of("csharp", "Throng/*.cs")
    constants = {kind: numbered(source, f"enum {name}") for kind, name in
                 dict(EVENT="EventKind", VALUE="ValueKind", STATE="ClientState", ERROR="Status", CONNECT="ConnectOptions").items()}
    raised = {fold(name) for name in re.findall(r"EventKind\.(\w+) => \1", source)}
    constants["EVENT"] = {name: number for name, number in constants["EVENT"].items() if name in raised}
    constants[""] = {**constants["ERROR"], **numbered(source, "enum Level")}
    structs = {name: between(source, f"struct {kind}\n", "\n    }") for name, kind in
               zip(GROWING, ["ActorView", "RawMontage", "JoinProgress", "RawEvent", "RawGeometry", "Hit"])}
    return set(re.findall(r"Native\.(throng_\w+)", source)), constants, structs


def godot():
    native, scripts = source_of("godot", "native/*"), source_of("godot", "addon/*.gd")
    constants = {"EVENT": listed(scripts.replace('&"joined"', '&"ready"'), "const _SIGNALS", "\n]", r'&"(\w+)"', 1),
                 "STATE": listed(scripts, "enum State", "}", r"\w+"), "ERROR": listed(scripts, "enum Status", "}", r"\w+"),
                 "": {"ok": 0, **listed(scripts, "enum Level", "}", r"\w+")},
                 "CONNECT": {fold(name): 1 << int(shift or 0) for name, shift in re.findall(r"int\((\w+)\)(?: << (\d))?", scripts)},
                 "VALUE": {fold(name): int(number) for name, number in re.findall(r"THRONG_VALUE_(\w+) = (\d+)", HEADER)
                           if f"THRONG_VALUE_{name}" in native or name == "NONE"}}
    conversions = source_of("godot", "native/conversions.cpp")
    structs = {name: between(conversions, f"(const {name}&", "\n}") for name in GROWING}
    return {f"throng_{name}" for name in re.findall(r"_handle\.(\w+)\(", scripts) if f'{{"{name}",' in native}, constants, structs


def lacks(binding, header):
    functions, constants, structs = {"web": web, "csharp": csharp, "godot": godot}[binding]()
    missing = set(re.findall(r"(throng_\w+)\(", header)) - functions - LEFT_OUT[binding]
    for name, number in re.findall(r"THRONG_(\w+) =\s*(\d+)", header):
        kind, _, rest = name.partition("_") if "_" in name else ("", "", name)
        if constants.get(kind, {}).get(fold(rest)) != int(number):
            missing.add(f"THRONG_{name}")
    for struct, body in re.findall(r"(?s)typedef struct (\w+) \{(.*?)\}", header):
        known = {fold(word) for word in re.findall(r"\w+", structs.get(struct, "") + " " + IMPLIED.get(struct, ""))}
        missing |= {f"{struct}.{field}" for field in re.findall(r"(\w+)[,;]", body) if fold(field) not in known}
    return missing


class Tests(Case):
    def test_every_binding_has_each_function_and_constant_and_field_of_the_C_API(self):
        self.assertEqual({binding: lacks(binding, HEADER) for binding in LEFT_OUT}, dict.fromkeys(LEFT_OUT, set()))

    def test_whatever_the_C_API_gains_is_missed_in_every_binding(self):
        grown = HEADER.replace("} throng_hit;", "double seconds; } throng_hit;")
        grown += "enum { THRONG_EVENT_SNEEZED = 99, THRONG_HAT_FELT = 0 }; THRONG_API void throng_pawn_sneeze(throng_client* client);"
        for binding in LEFT_OUT:
            self.assertEqual(lacks(binding, grown), {"throng_hit.seconds", "THRONG_EVENT_SNEEZED", "THRONG_HAT_FELT", "throng_pawn_sneeze"})
