using System;

namespace Throng
{
    /// <summary>The replica of the world. A value's kind is None if there is no such actor, or this client does not get it.</summary>
    public sealed unsafe class Actors
    {
        private readonly Session session;
        private ActorView[] actors = Array.Empty<ActorView>();
        private ActorView[] projectiles = Array.Empty<ActorView>();

        internal Actors(Session session) => this.session = session;

        /// <summary>Every actor at that level or a nearer one. The next call writes over the span.</summary>
        public ReadOnlySpan<ActorView> Read(Level leastLevel = Level.Background) => Fill(ref actors, leastLevel);

        /// <summary>The same for the pawn's projectiles whose actors have yet to arrive. They have no ids.</summary>
        public ReadOnlySpan<ActorView> ReadProjectiles() => Fill(ref projectiles, null);

        public ActorView? Find(ActorId actor)
        {
            ActorView view;
            return Session.Passes(Native.throng_actor_get_view(session.Handle, actor, &view, (nuint)sizeof(ActorView))) ? view : (ActorView?)null;
        }

        /// <summary>For a view of this client's.</summary>
        public string TypeOf(in ActorView view)
        {
            session.Begin();
            return session.Names.Of((byte*)view.Type);
        }

        /// <summary>The actor that it is attached to, if any.</summary>
        public ActorId ParentOf(ActorId actor) => Native.throng_actor_get_parent(session.Handle, actor);

        public ValueView Property(ActorId actor, string name)
        {
            RawValue* value;
            return View(Native.throng_actor_get_property(session.Handle, actor, session.Begin().Text(name), &value), &value);
        }

        public ValueView Properties(ActorId actor)
        {
            RawValue* value;
            return View(Native.throng_actor_get_properties(session.Handle, actor, &value), &value);
        }

        public double? Attribute(ActorId actor, string name)
        {
            double value;
            return Session.Passes(Native.throng_actor_get_attribute(session.Handle, actor, session.Begin().Text(name), &value)) ? value : (double?)null;
        }

        /// <summary>A list, with all the tags above them.</summary>
        public ValueView Tags(ActorId actor)
        {
            RawValue* value;
            return View(Native.throng_actor_get_tags(session.Handle, actor, &value), &value);
        }

        /// <summary>Of an owned actor: a record of granted, effects, items and equipped.</summary>
        public ValueView Abilities(ActorId actor)
        {
            RawValue* value;
            return View(Native.throng_actor_get_abilities(session.Handle, actor, &value), &value);
        }

        /// <summary>Null unless the actor is near, and playing one.</summary>
        public Montage? Montage(ActorId actor)
        {
            RawMontage* montage = Native.throng_actor_get_montage(session.Handle, actor);
            return montage == null ? (Montage?)null : new Montage(montage, session.Names);
        }

        public void SetReadyToAnimate(ActorId actor, bool isReady = true) =>
            Session.Check(Native.throng_actor_set_ready_to_animate(session.Handle, actor, isReady ? 1 : 0));

        /// <summary>The property shows the change once the server has made it.</summary>
        public void SetProperty(ActorId actor, string name, Value value)
        {
            Scratch scratch = session.Begin();
            Session.Check(Native.throng_actor_set_property(session.Handle, actor, scratch.Text(name), scratch.Of(value)));
        }

        /// <summary>An array grows to hold the element.</summary>
        public void SetElement(ActorId actor, string name, int index, Value element)
        {
            Scratch scratch = session.Begin();
            Session.Check(Native.throng_actor_set_element(session.Handle, actor, scratch.Text(name), (nuint)index, scratch.Of(element)));
        }

        /// <summary>Calls a Server RPC. Arguments that are left off the end get their defaults.</summary>
        public void Call(ActorId actor, string rpc, params Value[] arguments) => Call(actor, rpc, new ReadOnlySpan<Value>(arguments));

        public void Call(ActorId actor, string rpc, ReadOnlySpan<Value> arguments)
        {
            Scratch scratch = session.Begin();
            Session.Check(Native.throng_actor_call(session.Handle, actor, scratch.Text(rpc), scratch.Values(arguments), (nuint)arguments.Length));
        }

        private ValueView View(Status status, RawValue** value) => Session.Passes(status) ? new ValueView(new Borrowed<RawValue>(session, *value)) : default;

        // Without a level it reads the projectiles.
        private ReadOnlySpan<ActorView> Fill(ref ActorView[] views, Level? leastLevel)
        {
            int count;
            fixed (ActorView* first = views)
            {
                count = (int)(leastLevel.HasValue
                    ? Native.throng_client_read_actors(session.Handle, (int)leastLevel.Value, first, (nuint)views.Length, (nuint)sizeof(ActorView))
                    : Native.throng_client_read_projectiles(session.Handle, first, (nuint)views.Length, (nuint)sizeof(ActorView)));
            }
            if (count <= views.Length) return views.AsSpan(0, count);
            views = new ActorView[count + count / 4 + 64];
            return Fill(ref views, leastLevel);
        }
    }
}
