using System;
using System.Runtime.InteropServices;

namespace Throng
{
    /// <summary>The functions of throng.h. Nothing calls back and every struct is blittable, which suits IL2CPP.</summary>
    internal static unsafe class Native
    {
        private const string Library = "throng";
        private const CallingConvention Cdecl = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern byte* throng_error_message();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern byte* throng_library_version();
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern RawValue* throng_value_field(RawValue* record, byte* name);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_connect(
            byte* server, byte* token, byte* serverKey, uint flags, IntPtr* client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern void throng_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_update(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_wait(ClientHandle client, double seconds);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_enter_world(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_leave(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int throng_client_state(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern int throng_client_is_reconnecting(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ActorId throng_client_pawn(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_get_join_progress(ClientHandle client, JoinProgress** progress);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern double throng_client_time(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_describe_game(ClientHandle client, RawValue** game);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_get_stats(ClientHandle client, RawValue** stats);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern RawEvent* throng_client_poll(ClientHandle client);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern nuint throng_client_read_actors(
            ClientHandle client, int leastLevel, ActorView* actors, nuint capacity, nuint viewSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_view(ClientHandle client, ActorId actor, ActorView* view, nuint viewSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern ActorId throng_actor_get_parent(ClientHandle client, ActorId actor);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_property(
            ClientHandle client, ActorId actor, byte* property, RawValue** value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_properties(ClientHandle client, ActorId actor, RawValue** record);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_attribute(
            ClientHandle client, ActorId actor, byte* attribute, double* value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_tags(ClientHandle client, ActorId actor, RawValue** list);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_get_abilities(ClientHandle client, ActorId actor, RawValue** record);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern RawMontage* throng_actor_get_montage(ClientHandle client, ActorId actor);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_set_ready_to_animate(ClientHandle client, ActorId actor, int isReady);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_set_property(
            ClientHandle client, ActorId actor, byte* property, RawValue* value);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_set_element(
            ClientHandle client, ActorId actor, byte* property, nuint index, RawValue* element);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_actor_call(
            ClientHandle client, ActorId actor, byte* rpc, RawValue* arguments, nuint count);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_get_geometry(ClientHandle client, RawGeometry** geometry);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_offer_geometry(ClientHandle client, void* bytes, nuint size);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern nuint throng_map_read_triangles(ClientHandle client, byte* map, Vector* corners, nuint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern nuint throng_collider_read_triangles(
            ClientHandle client, byte* type, Vector* corners, nuint capacity);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_client_raycast(
            ClientHandle client, Vector* from, Vector* to, double radius, Hit** hit);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern nuint throng_client_read_projectiles(
            ClientHandle client, ActorView* projectiles, nuint capacity, nuint viewSize);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_set_input(ClientHandle client, double x, double y, double yaw, int jump);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_set_pitch(ClientHandle client, double pitch);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_set_pose(ClientHandle client, Pose* pose);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_equip(ClientHandle client, uint slot);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_jump_to_section(ClientHandle client, byte* section);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_pawn_set_next_section(ClientHandle client, byte* section);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_execute(
            ClientHandle client, byte* ability, RawTarget* target, RawValue* parameters, uint* execution);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_request(
            ClientHandle client, byte* ability, RawTarget* target, RawValue* parameters);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_activate(ClientHandle client, byte* ability);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_deactivate(ClientHandle client, byte* ability);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_release(ClientHandle client, byte* ability);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_cancel(ClientHandle client, byte* ability);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_ability_get_cooldown(ClientHandle client, byte* ability, double* secondsLeft);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_execution_play_montage(
            ClientHandle client, uint execution, byte* montage, RawValue* options);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_view_set_caps(ClientHandle client, byte* group, int foreground, int midground);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_view_set_priority(ClientHandle client, ActorId actor, int priority);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_view_push_origin(ClientHandle client, ActorId actor, Vector* point);
        [DllImport(Library, CallingConvention = Cdecl)]
        internal static extern Status throng_view_remove_origin(ClientHandle client, ActorId actor, Vector* point);
    }
}
