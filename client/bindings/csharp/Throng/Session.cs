using System;
using System.Text;

namespace Throng
{
    /// <summary>What the parts of one client share.</summary>
    internal sealed unsafe class Session : IDisposable
    {
        private readonly Scratch scratch = new Scratch();

        public Session(string server, string? token, string? serverKey, ConnectOptions options)
        {
            IntPtr client;
            Check(Native.throng_client_connect(scratch.Text(server), scratch.Text(token), scratch.Text(serverKey), (uint)options, &client));
            Handle = new ClientHandle(client);
        }

        public readonly ClientHandle Handle;
        public readonly Names Names = new Names();

        /// <summary>Counts the updates, each of which frees what the library has handed out.</summary>
        public long Updates { get; set; }

        /// <summary>For the arguments of a new call.</summary>
        public Scratch Begin()
        {
            if (Handle.IsClosed) throw new ObjectDisposedException(nameof(Client));
            scratch.Reset();
            return scratch;
        }

        public static void Check(Status status)
        {
            if (status != Status.Ok) throw new ThrongException(status, Encoding.UTF8.GetString(Names.BytesOf(Native.throng_error_message())));
        }

        /// <summary>False for that one failure. Any other throws.</summary>
        public static bool Passes(Status status, Status excused = Status.NotFound)
        {
            if (status != excused) Check(status);
            return status == Status.Ok;
        }

        public void Dispose()
        {
            Handle.Dispose();
            scratch.Dispose();
        }
    }

    /// <summary>Memory of the library's, which throws instead of being read after it has been freed.</summary>
    internal readonly unsafe struct Borrowed<T> where T : unmanaged
    {
        private const long ForGood = -1;

        private readonly void* pointer;
        private readonly long update;

        public Borrowed(Session session, T* pointer, bool lastsAsLongAsClient = false)
            : this(session, pointer, lastsAsLongAsClient ? ForGood : session.Updates) { }

        private Borrowed(Session session, void* pointer, long update)
        {
            Session = session;
            this.pointer = pointer;
            this.update = update;
        }

        public Session Session { get; }
        public bool IsNull => pointer == null;

        public T* Get()
        {
            if (IsNull || Session.Handle.IsClosed || (update != ForGood && update != Session.Updates))
                throw new InvalidOperationException("this lasts only until the client's next update; copy what you want to keep");
            return (T*)pointer;
        }

        public Borrowed<TPart> Part<TPart>(TPart* part) where TPart : unmanaged => new Borrowed<TPart>(Session, part, update);
    }
}
