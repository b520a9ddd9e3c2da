/* libthrong: a player's connection to a Throng server. This is C99, and docs/client-library.md is its guide.
 *
 * - It starts no thread and calls nothing back. Use a client from one thread at a time.
 * - Things are named as in the game's files. Text is UTF-8. Lengths are in metres with Z up, angles in
 * degrees, and times in seconds.
 * - What a call returns by pointer belongs to the library, and lasts until the next throng_client_update.
 * - Nothing here will change or go. There will be new functions, new constants, and new fields at the end of
 * the structs that only the library makes. So skip the kinds of event that you do not know.
 */
#ifndef THRONG_H
#define THRONG_H

#include <stddef.h>
#include <stdint.h>

#if !defined(THRONG_EXPORTS)
#define THRONG_API
#elif defined(_WIN32)
#define THRONG_API __declspec(dllexport)
#else
#define THRONG_API __attribute__((used, visibility("default")))
#endif

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef int32_t throng_status;
enum {
  THRONG_OK = 0,
  THRONG_ERROR_INVALID = 1,   /* an argument is wrong, or this client may not do that */
  THRONG_ERROR_NOT_FOUND = 2, /* no such actor or name, or this client does not get that value */
  THRONG_ERROR_STATE = 3,     /* too early, or too late */
  THRONG_ERROR_REFUSED = 4,   /* an ability's checks failed; the message is the reason, such as "cooldown" */
  THRONG_ERROR_NETWORK = 5,   /* no socket, or no such host */
  THRONG_ERROR_INTERNAL = 6,  /* such as no memory */
  THRONG_ERROR_BUSY = 7       /* over a rate, or too much is unanswered; try again later */
};

/* Why this thread's last failed call failed. It lasts until its next failure. */
THRONG_API const char* throng_error_message(void);

/* Such as "2.0.0". */
THRONG_API const char* throng_library_version(void);

/* ---- Plain data ---- */

typedef struct throng_client throng_client;

/* 0 is none. */
typedef uint32_t throng_actor;
typedef uint32_t throng_execution;

enum { THRONG_BACKGROUND = 0, THRONG_MIDGROUND = 1, THRONG_FOREGROUND = 2 };

typedef struct throng_vector {
  double x, y, z;
} throng_vector;

/* A yaw of 0 faces +X, and one of 90 faces +Y. Both angles are read as 0 up to 360. */
typedef struct throng_pose {
  throng_vector position;
  double yaw, pitch;
} throng_pose;

enum {
  THRONG_VALUE_NONE = 0,
  THRONG_VALUE_BOOL = 1,   /* integer */
  THRONG_VALUE_INT = 2,    /* integer */
  THRONG_VALUE_NUMBER = 3, /* number: a float or an angle */
  THRONG_VALUE_TEXT = 4,   /* text and count: a string, or the name of an enum's choice */
  THRONG_VALUE_VECTOR = 5, /* vector; a rotation is its yaw, pitch and roll */
  THRONG_VALUE_ACTOR = 6,  /* integer */
  THRONG_VALUE_LIST = 7,   /* items and count: an array */
  THRONG_VALUE_RECORD = 8  /* items, each with a name, and count: a struct, or a map with its keys as text */
};

/* The library's text ends in a zero, which is not counted. With a count of 0, yours is read up to one, so
 * give NULL for empty text that has none. You may give an actor as an INT, and a vector as a record of x, y
 * and z. */
typedef struct throng_value {
  int32_t kind;
  uint32_t count;
  const char* name;
  int64_t integer;
  double number;
  throng_vector vector;
  const char* text;
  const struct throng_value* items;
} throng_value;

/* The field of a record, or NULL. */
THRONG_API const throng_value* throng_value_field(const throng_value* record, const char* name);

/* What an ability is aimed at: up to 16 of each. A direction may have any length but zero. */
typedef struct throng_target {
  const throng_actor* actors;
  const throng_vector* locations;
  const throng_vector* directions;
  uint32_t actor_count, location_count, direction_count;
} throng_target;

/* It may grow, so the calls that fill one in are told its size. */
typedef struct throng_actor_view {
  throng_actor id;
  uint16_t type_index; /* among the types of the game's description */
  uint8_t level;
  uint8_t is_owned; /* by this client */
  const char* type; /* lasts as long as the client */
  throng_pose pose; /* where to draw it: the pawn as predicted, and any other interpolated */
} throng_actor_view;

/* Only the library makes one. */
typedef struct throng_montage {
  const char* name;
  const char* phase; /* "playing" or "blending_out" */
  const char* section;
  const char* next_section; /* NULL if it ends with this one */
  double position;
  double rate;
  uint32_t play; /* counts the actor's plays, and wraps at 256 */
} throng_montage;

/* Only the library makes one. The shares go from 0 to 1, and never back. */
typedef struct throng_join_progress {
  uint64_t definition_bytes; /* the size of the game's definition, or 0 until it has begun to arrive */
  double definition;         /* the share of that which has arrived: 1 from THRONG_EVENT_WELCOMED on */
  double world;              /* the share of the world: 1 from THRONG_EVENT_READY on */
} throng_join_progress;

/* ---- The connection ---- */

enum {
  THRONG_STATE_CONNECTING = 0,
  THRONG_STATE_LOADING =
      1, /* it has a seat and the game's description, and waits for throng_client_enter_world */
  THRONG_STATE_JOINING = 2,
  THRONG_STATE_READY = 3,
  THRONG_STATE_LEAVING = 4,
  THRONG_STATE_DISCONNECTED = 5
};

enum {
  THRONG_CONNECT_LOAD_FIRST =
      1, /* stop at THRONG_STATE_LOADING, for up to five minutes, with no need to update */
  THRONG_CONNECT_HOLD_MONTAGES = 2 /* of each actor, until throng_actor_set_ready_to_animate */
};

/* Begins to connect to "host:port". Only the lookup of a name blocks. The token and the server's public key
 * may be NULL, but a token goes beyond loopback only with the key. */
THRONG_API throng_status throng_client_connect(const char* server, const char* token, const char* server_key,
                                               uint32_t flags, throng_client** client);

/* Tells the server, once and without waiting. NULL does nothing. */
THRONG_API void throng_client_destroy(throng_client* client);

/* Receives, predicts and sends. Call it on each of the game's frames, from 10 to 144 times a second, and
 * then poll: it drops the events of the last. */
THRONG_API throng_status throng_client_update(throng_client* client);

/* Blocks until something may have arrived, for up to a minute. */
THRONG_API throng_status throng_client_wait(throng_client* client, double seconds);

THRONG_API throng_status throng_client_enter_world(throng_client* client);

/* Delivers what is queued, and then disconnects. Go on updating until it has. */
THRONG_API throng_status throng_client_leave(throng_client* client);

THRONG_API int32_t throng_client_state(const throng_client* client);
/* From THRONG_EVENT_RECONNECTING until THRONG_EVENT_RESUMED. The library does all the work: the state stays
 * as it was, and the game goes on updating and making requests, which wait. */
THRONG_API int32_t throng_client_is_reconnecting(const throng_client* client);
/* The actor that the client steers now, or 0. */
THRONG_API throng_actor throng_client_pawn(const throng_client* client);

/* For a loading screen. A join takes as long as it needs, and ends early only if nothing arrives. */
THRONG_API throng_status throng_client_get_join_progress(throng_client* client,
                                                         const throng_join_progress** progress);

/* The server's clock, as of the last update. */
THRONG_API double throng_client_time(const throng_client* client);

/* Records, whose fields the guide lists. The game's description lasts as long as the client. */
THRONG_API throng_status throng_client_describe_game(throng_client* client, const throng_value** game);
THRONG_API throng_status throng_client_get_stats(throng_client* client, const throng_value** stats);

/* ---- Events ---- */

/* Those that are not about the connection are about `actor`. Each has these further fields. */
enum {
  THRONG_EVENT_WELCOMED = 1,
  THRONG_EVENT_READY = 2,        /* the whole world has arrived */
  THRONG_EVENT_DISCONNECTED = 3, /* detail: the reason; value: the text of a kick or a refusal */
  THRONG_EVENT_SPAWNED = 4,      /* name: its type; pose. It may be gone again already */
  THRONG_EVENT_DESTROYED = 5,
  THRONG_EVENT_LEVEL_CHANGED = 6, /* old_value, value */
  THRONG_EVENT_TELEPORTED = 7,
  THRONG_EVENT_PAWN_PLACED = 8,      /* pose: where the server has put an owner-moved pawn */
  THRONG_EVENT_PROPERTY_CHANGED = 9, /* name, old_value, value */
  THRONG_EVENT_ELEMENT_CHANGED =
      10,                   /* of an array: name, index, old_value and value, of which one may be none */
  THRONG_EVENT_CALLED = 11, /* name; value: the list of arguments */
  THRONG_EVENT_CALL_REFUSED = 12,      /* name; detail: the reason */
  THRONG_EVENT_ATTRIBUTE_CHANGED = 13, /* name, old_value, value */
  THRONG_EVENT_TAG_CHANGED = 14,       /* name; value: whether it has it */
  THRONG_EVENT_GRANT_CHANGED = 15,     /* name: the ability; value: whether it has it */
  THRONG_EVENT_INVENTORY_CHANGED = 16,
  THRONG_EVENT_COOLDOWN_STARTED = 17, /* name, which is empty for the global one; seconds: left */
  THRONG_EVENT_COOLDOWN_ENDED = 18,   /* name */
  THRONG_EVENT_AIMING_CHANGED = 19,   /* name; value: whether it is active */
  THRONG_EVENT_ABILITY_JUDGED = 20,   /* name; detail: "accepted", or the server's reason */
  THRONG_EVENT_ABILITY_STARTED =
      21, /* name, execution, target, is_predicted; value: parameters; seconds: sync time */
  THRONG_EVENT_ABILITY_SYNCED = 22,    /* the same, at the sync time of one with a SyncDelay */
  THRONG_EVENT_ABILITY_SIGNALLED = 23, /* the same; detail: the script's event, or empty for the release */
  THRONG_EVENT_ABILITY_ENDED = 24, /* the same, once for each start; detail: how. "rejected" is a rollback */
  THRONG_EVENT_CUE = 25,           /* name; detail: the effect; source, is_predicted */
  THRONG_EVENT_MONTAGE_STARTED = 26,       /* name, montage; seconds: the blend */
  THRONG_EVENT_MONTAGE_SECTION = 27,       /* name, montage */
  THRONG_EVENT_MONTAGE_ACTION = 28,        /* name, index; detail: the action's name */
  THRONG_EVENT_MONTAGE_BLENDING_OUT = 29,  /* name; seconds: the blend */
  THRONG_EVENT_MONTAGE_ENDED = 30,         /* name; value: whether it completed; seconds: the blend if not */
  THRONG_EVENT_MONTAGE_MISSED = 31,        /* name, if it is known */
  THRONG_EVENT_MONTAGE_HELD_TOO_LONG = 32, /* name */
  THRONG_EVENT_RECONNECTING = 33,
  THRONG_EVENT_RESUMED = 34,       /* index: how many calls to this client could not be kept meanwhile */
  THRONG_EVENT_POSSESSED = 35,     /* after THRONG_EVENT_READY: the pawn from now on, or 0; pose */
  THRONG_EVENT_ATTACHED = 36,      /* source: its parent from now on, or 0 */
  THRONG_EVENT_ENTRY_CHANGED = 37, /* of a map: name, key, old_value and value, of which one may be none */
  THRONG_EVENT_REVEALED = 38,      /* value: whether this client gets its properties for its audience */
  THRONG_EVENT_TUNED = 39          /* the game has new numbers, which a new description of it gives */
};

/* Only the library makes one. A field that its kind does not use is zero or empty text, until a later version
 * gives it a use. */
typedef struct throng_event {
  int32_t kind;
  throng_actor actor;
  const char* name;
  const char* detail;
  throng_value old_value;
  throng_value value;
  throng_pose pose;
  throng_target target;
  const throng_montage* montage;
  double seconds;
  uint32_t index;
  throng_execution execution;
  throng_actor source;
  int32_t is_predicted;
  throng_value key;
} throng_event;

/* The next event of the last update, or NULL. The actors are already as they are after all of them. */
THRONG_API const throng_event* throng_client_poll(throng_client* client);

/* ---- Actors ---- */

/* Fills in up to `capacity` of the actors whose level is at least `least_level`. Returns how many of those
 * there are. */
THRONG_API size_t throng_client_read_actors(const throng_client* client, int32_t least_level,
                                            throng_actor_view* actors, size_t capacity, size_t view_size);

THRONG_API throng_status throng_actor_get_view(const throng_client* client, throng_actor actor,
                                               throng_actor_view* view, size_t view_size);

/* The actor that it is attached to and drawn with, or 0. */
THRONG_API throng_actor throng_actor_get_parent(const throng_client* client, throng_actor actor);
/* One property, or a record of all that this client gets at the actor's level. */
THRONG_API throng_status throng_actor_get_property(throng_client* client, throng_actor actor,
                                                   const char* property, const throng_value** value);
THRONG_API throng_status throng_actor_get_properties(throng_client* client, throng_actor actor,
                                                     const throng_value** record);

/* An owned actor's are as predicted. The tags are a list, with all those above them. */
THRONG_API throng_status throng_actor_get_attribute(const throng_client* client, throng_actor actor,
                                                    const char* attribute, double* value);
THRONG_API throng_status throng_actor_get_tags(throng_client* client, throng_actor actor,
                                               const throng_value** list);

/* Of an owned actor: a record of granted, effects, items and equipped. */
THRONG_API throng_status throng_actor_get_abilities(throng_client* client, throng_actor actor,
                                                    const throng_value** record);

/* NULL unless the actor is near, and playing one. */
THRONG_API const throng_montage* throng_actor_get_montage(throng_client* client, throng_actor actor);
THRONG_API throng_status throng_actor_set_ready_to_animate(throng_client* client, throng_actor actor,
                                                           int32_t is_ready);

/* These ask the server. A property shows the change once the server has made it. An array grows to hold an
 * element, and arguments that are left off the end get their defaults. */
THRONG_API throng_status throng_actor_set_property(throng_client* client, throng_actor actor,
                                                   const char* property, const throng_value* value);
THRONG_API throng_status throng_actor_set_element(throng_client* client, throng_actor actor,
                                                  const char* property, size_t index,
                                                  const throng_value* element);
THRONG_API throng_status throng_actor_call(throng_client* client, throng_actor actor, const char* rpc,
                                           const throng_value* arguments, size_t count);

/* ---- The level ---- */

/* Only the library makes one. Both are empty for a game that has no geometry. */
typedef struct throng_geometry {
  const char* hash; /* 64 hexadecimal digits, to keep it by */
  const void* bytes;
  size_t size;
} throng_geometry;

/* Only the library makes one. */
typedef struct throng_hit {
  throng_vector position; /* of a sphere's middle */
  throng_vector normal;
  double distance;
  throng_actor actor; /* whose collider it is, or 0 */
} throng_hit;

/* From THRONG_EVENT_WELCOMED on: all of the game's geometry, compressed. It lasts as long as the client. */
THRONG_API throng_status throng_client_get_geometry(throng_client* client, const throng_geometry** geometry);

/* Before the first update, up to 16 times: bytes that were kept from an earlier join. They are copied. If
 * they are the server's they are not downloaded again, and otherwise they do no harm. */
THRONG_API throng_status throng_client_offer_geometry(throng_client* client, const void* bytes, size_t size);

/* Of a map, or of a type's collider around that actor's position. Each fills in up to `capacity` corners,
 * three to a triangle, and returns how many there are. That is 0 for a name that has no geometry. */
THRONG_API size_t throng_map_read_triangles(const throng_client* client, const char* map,
                                            throng_vector* corners, size_t capacity);
THRONG_API size_t throng_collider_read_triangles(const throng_client* client, const char* type,
                                                 throng_vector* corners, size_t capacity);

/* The first thing that a ray, or a sphere with this radius, meets among the loaded maps, the ground and the
 * colliders. The hit is NULL if there is none, and lasts until the next cast. */
THRONG_API throng_status throng_client_raycast(throng_client* client, const throng_vector* from,
                                               const throng_vector* to, double radius,
                                               const throng_hit** hit);

/* As throng_client_read_actors, for the projectiles that the pawn has launched and whose actors have yet to
 * arrive. Their ids are 0. Each actor then goes on from where its stand-in was. */
THRONG_API size_t throng_client_read_projectiles(const throng_client* client, throng_actor_view* projectiles,
                                                 size_t capacity, size_t view_size);

/* ---- The pawn. While a ready client has none, these and its abilities give THRONG_ERROR_STATE. ---- */

/* It holds until the next call, but a jump is made once. x and y are a direction in the world, and its
 * length, up to 1, is the share of the run speed. */
THRONG_API throng_status throng_pawn_set_input(throng_client* client, double x, double y, double yaw,
                                               int32_t jump);

/* How far up it looks, from -90 to 90. It holds until the next call. */
THRONG_API throng_status throng_pawn_set_pitch(throng_client* client, double pitch);
/* For an owner-moved pawn that the game moves itself, from its first THRONG_EVENT_PAWN_PLACED on. */
THRONG_API throng_status throng_pawn_set_pose(throng_client* client, const throng_pose* pose);

/* Slots count from 1, and 0 empties the hands. */
THRONG_API throng_status throng_pawn_equip(throng_client* client, uint32_t slot);

/* For its montage. The section must be among the Branches of the one that is playing. */
THRONG_API throng_status throng_pawn_jump_to_section(throng_client* client, const char* section);
THRONG_API throng_status throng_pawn_set_next_section(throng_client* client, const char* section);

/* ---- The pawn's abilities. An `ability` of NULL is that of the equipped item. ---- */

/* Checks it, and only if that passes, predicts it and asks the server. The target, the record of parameters
 * and `execution` may be NULL. The execution is 0 if it is not predicted, or is an attack that waits for its
 * combo window. */
THRONG_API throng_status throng_ability_execute(throng_client* client, const char* ability,
                                                const throng_target* target, const throng_value* parameters,
                                                throng_execution* execution);

/* Asks the server whatever the local checks say. */
THRONG_API throng_status throng_ability_request(throng_client* client, const char* ability,
                                                const throng_target* target, const throng_value* parameters);

/* One ability at a time is active: being aimed. */
THRONG_API throng_status throng_ability_activate(throng_client* client, const char* ability);
THRONG_API throng_status throng_ability_deactivate(throng_client* client, const char* ability);

/* For its running executions: the player has let go of its input, or gives up. */
THRONG_API throng_status throng_ability_release(throng_client* client, const char* ability);
THRONG_API throng_status throng_ability_cancel(throng_client* client, const char* ability);

/* The longer of its own and the global one. */
THRONG_API throng_status throng_ability_get_cooldown(const throng_client* client, const char* ability,
                                                     double* seconds_left);

/* Predicts a montage that the ability's script will play; call it straight after throng_ability_execute. The
 * options are NULL, or a record of any of Rate, StartSection, StartTime, RootMotionScale and
 * StopWhenAbilityEnds. */
THRONG_API throng_status throng_execution_play_montage(throng_client* client, throng_execution execution,
                                                       const char* montage, const throng_value* options);

/* ---- Relevancy: requests to rank this client's view otherwise, within the server's bounds ---- */

/* Priorities, caps above everyone's, and origins other than the client's own actors are off unless the
 * server's settings turn them on. Asking for one is then THRONG_ERROR_INVALID, and the message names the key.
 */

/* A group of NULL is ProximityBased. Caps of -1 go back to everyone's. */
THRONG_API throng_status throng_view_set_caps(throng_client* client, const char* group, int32_t foreground,
                                              int32_t midground);

/* From 0, the highest, to 65535. -1 is none. */
THRONG_API throng_status throng_view_set_priority(throng_client* client, throng_actor actor,
                                                  int32_t priority);

/* An origin is the point or, if that is NULL, the actor. */
THRONG_API throng_status throng_view_push_origin(throng_client* client, throng_actor actor,
                                                 const throng_vector* point);
THRONG_API throng_status throng_view_remove_origin(throng_client* client, throng_actor actor,
                                                   const throng_vector* point);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
