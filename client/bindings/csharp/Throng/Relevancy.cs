namespace Throng
{
    /// <summary>Requests to rank this client's view otherwise, within the bounds that the server's settings give.</summary>
    public sealed unsafe class Relevancy
    {
        private readonly Session session;

        internal Relevancy(Session session) => this.session = session;

        /// <summary>The group is ProximityBased unless one is named.</summary>
        public void SetCaps(int foreground, int midground, string? group = null) =>
            Session.Check(Native.throng_view_set_caps(session.Handle, session.Begin().Text(group), foreground, midground));

        /// <summary>Goes back to everyone's.</summary>
        public void ResetCaps(string? group = null) => SetCaps(-1, -1, group);

        /// <summary>From 0, the highest, to 65535, or null for none.</summary>
        public void SetPriority(ActorId actor, int? priority) => Session.Check(Native.throng_view_set_priority(session.Handle, actor, priority ?? -1));

        public void PushOrigin(ActorId actor) => Session.Check(Native.throng_view_push_origin(session.Handle, actor, null));

        public void PushOrigin(Vector point) => Session.Check(Native.throng_view_push_origin(session.Handle, default, &point));

        public void RemoveOrigin(ActorId actor) => Session.Check(Native.throng_view_remove_origin(session.Handle, actor, null));

        public void RemoveOrigin(Vector point) => Session.Check(Native.throng_view_remove_origin(session.Handle, default, &point));
    }
}
