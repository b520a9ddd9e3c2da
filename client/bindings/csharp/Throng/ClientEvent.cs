using System;

namespace Throng
{
    public delegate void ClientEventHandler(ClientEvent happened);

    /// <summary>It can be read until the next update. throng.h says which fields each kind has, and what they mean.</summary>
    public readonly unsafe struct ClientEvent
    {
        private readonly Borrowed<RawEvent> raw;

        internal ClientEvent(Borrowed<RawEvent> raw) => this.raw = raw;

        public EventKind Kind => raw.Get()->Kind;
        public ActorId Actor => raw.Get()->Actor;
        public string Name => raw.Session.Names.Of(raw.Get()->Name);
        public string Detail => raw.Session.Names.Of(raw.Get()->Detail);
        public ValueView OldValue => new ValueView(raw.Part(&raw.Get()->OldValue));
        public ValueView Value => new ValueView(raw.Part(&raw.Get()->Value));
        public ValueView Key => new ValueView(raw.Part(&raw.Get()->Key));
        public Pose Pose => raw.Get()->Pose;
        public Montage? Montage => raw.Get()->Montage == null ? (Montage?)null : new Montage(raw.Get()->Montage, raw.Session.Names);
        public double Seconds => raw.Get()->Seconds;
        public uint Index => raw.Get()->Index;
        public uint Execution => raw.Get()->Execution;
        public ActorId Source => raw.Get()->Source;
        public bool IsPredicted => raw.Get()->IsPredicted != 0;

        /// <summary>Do not keep it over an update.</summary>
        public Target Target
        {
            get
            {
                RawTarget target = raw.Get()->Target;
                return new Target(
                    new ReadOnlySpan<ActorId>(target.Actors, (int)target.ActorCount),
                    new ReadOnlySpan<Vector>(target.Locations, (int)target.LocationCount),
                    new ReadOnlySpan<Vector>(target.Directions, (int)target.DirectionCount));
            }
        }
    }
}
