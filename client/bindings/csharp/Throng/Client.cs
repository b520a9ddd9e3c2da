using System;
using System.Runtime.ExceptionServices;
using System.Text;

namespace Throng
{
    /// <summary>One player's connection. It starts no thread; use it from one thread at a time.</summary>
    public sealed unsafe partial class Client : IDisposable
    {
        private readonly Session session;
        private bool isUpdating;

        /// <summary>Begins to connect to "host:port". A token goes beyond loopback only with the server's public key.</summary>
        public Client(string server, string? token = null, string? serverKey = null, ConnectOptions options = ConnectOptions.None)
        {
            session = new Session(server, token, serverKey, options);
            Actors = new Actors(session);
            Pawn = new Pawn(session);
            Terrain = new Terrain(session);
            Relevancy = new Relevancy(session);
        }

        public static string LibraryVersion => Encoding.UTF8.GetString(Names.BytesOf(Native.throng_library_version()));

        public Actors Actors { get; }
        public Pawn Pawn { get; }
        public Terrain Terrain { get; }
        public Relevancy Relevancy { get; }

        public ClientState State => session.Handle.IsClosed ? ClientState.Disconnected : (ClientState)Native.throng_client_state(session.Handle);

        /// <summary>The state stays as it was meanwhile, and requests wait.</summary>
        public bool IsReconnecting => Native.throng_client_is_reconnecting(session.Handle) != 0;

        /// <summary>The server's clock in seconds, as of the last update.</summary>
        public double Time => Native.throng_client_time(session.Handle);

        public JoinProgress JoinProgress
        {
            get
            {
                JoinProgress* progress;
                Session.Check(Native.throng_client_get_join_progress(session.Handle, &progress));
                return *progress;
            }
        }

        /// <summary>The game's description, from Welcomed on. It lasts as long as the client.</summary>
        public ValueView Game
        {
            get
            {
                RawValue* game;
                Session.Check(Native.throng_client_describe_game(session.Handle, &game));
                return new ValueView(new Borrowed<RawValue>(session, game, lastsAsLongAsClient: true));
            }
        }

        public ValueView Stats
        {
            get
            {
                RawValue* stats;
                Session.Check(Native.throng_client_get_stats(session.Handle, &stats));
                return new ValueView(new Borrowed<RawValue>(session, stats));
            }
        }

        /// <summary>
        /// Receives, predicts, sends and raises the events. Call it on each frame. The first exception of a handler is thrown
        /// once the other events have been raised.
        /// </summary>
        public void Update()
        {
            if (isUpdating) throw new InvalidOperationException("an event's handler may not update the client");
            ++session.Updates;
            Session.Check(Native.throng_client_update(session.Handle));
            isUpdating = true;
            ExceptionDispatchInfo? failure = null;
            for (RawEvent* next; !session.Handle.IsClosed && (next = Native.throng_client_poll(session.Handle)) != null;)
            {
                try
                {
                    HandlerOf(next->Kind)?.Invoke(new ClientEvent(new Borrowed<RawEvent>(session, next)));
                }
                catch (Exception exception)
                {
                    failure ??= ExceptionDispatchInfo.Capture(exception);
                }
            }
            isUpdating = false;
            failure?.Throw();
        }

        /// <summary>Blocks until something may have arrived, for a program that draws no frames.</summary>
        public void Wait(TimeSpan limit) => Session.Check(Native.throng_client_wait(session.Handle, limit.TotalSeconds));

        /// <summary>For a client that connected with LoadFirst.</summary>
        public void EnterWorld() => Session.Check(Native.throng_client_enter_world(session.Handle));

        /// <summary>Delivers what is queued, and then disconnects. Go on updating until it has.</summary>
        public void Leave() => Session.Check(Native.throng_client_leave(session.Handle));

        /// <summary>Tells the server, once and without waiting.</summary>
        public void Dispose() => session.Dispose();
    }
}
