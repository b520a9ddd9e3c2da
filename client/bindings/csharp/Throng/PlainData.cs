using System;

namespace Throng
{
    /// <summary>An actor's id. The default is none.</summary>
    public readonly struct ActorId : IEquatable<ActorId>
    {
        public readonly uint Value;

        public ActorId(uint value) => Value = value;

        public bool IsNone => Value == 0;

        public static bool operator ==(ActorId left, ActorId right) => left.Value == right.Value;
        public static bool operator !=(ActorId left, ActorId right) => left.Value != right.Value;
        public bool Equals(ActorId other) => this == other;
        public override bool Equals(object? obj) => obj is ActorId other && this == other;
        public override int GetHashCode() => (int)Value;
        public override string ToString() => $"actor {Value}";
    }

    /// <summary>In metres, with Z up.</summary>
    public readonly struct Vector
    {
        public readonly double X, Y, Z;

        public Vector(double x, double y, double z) => (X, Y, Z) = (x, y, z);
    }

    /// <summary>In degrees. A yaw of 0 faces +X, and one of 90 faces +Y.</summary>
    public readonly struct Pose
    {
        public readonly Vector Position;
        public readonly double Yaw, Pitch;

        public Pose(Vector position, double yaw, double pitch = 0) => (Position, Yaw, Pitch) = (position, yaw, pitch);
    }

    /// <summary>Where to draw an actor. <see cref="Actors.TypeOf"/> names its type.</summary>
    public readonly struct ActorView
    {
        public readonly ActorId Id;
        public readonly ushort TypeIndex;
        public readonly Level Level;
#pragma warning disable CS0649 // the library fills these in
        private readonly byte isOwned;
        internal readonly IntPtr Type;
#pragma warning restore CS0649
        public readonly Pose Pose;

        public bool IsOwned => isOwned != 0;
    }

    /// <summary>The two shares go from 0 to 1, and never back.</summary>
    public readonly struct JoinProgress
    {
        public readonly ulong DefinitionBytes;
        public readonly double Definition, World;
    }

    public readonly struct Hit
    {
        public readonly Vector Position, Normal;
        public readonly double Distance;
        /// <summary>Whose collider it is, if anyone's.</summary>
        public readonly ActorId Actor;
    }

    /// <summary>What an ability is aimed at: up to 16 of each.</summary>
    public readonly ref struct Target
    {
        public readonly ReadOnlySpan<ActorId> Actors;
        public readonly ReadOnlySpan<Vector> Locations, Directions;

        public Target(ReadOnlySpan<ActorId> actors = default, ReadOnlySpan<Vector> locations = default, ReadOnlySpan<Vector> directions = default)
        {
            Actors = actors;
            Locations = locations;
            Directions = directions;
        }
    }

    public readonly struct Montage
    {
        public readonly string Name, Phase, Section;
        /// <summary>Null if it ends with this section.</summary>
        public readonly string? NextSection;
        public readonly double Position, Rate;
        /// <summary>Counts the actor's plays, and wraps at 256.</summary>
        public readonly uint Play;

        internal unsafe Montage(RawMontage* raw, Names names)
        {
            (Name, Phase, Section) = (names.Of(raw->Name), names.Of(raw->Phase), names.Of(raw->Section));
            NextSection = raw->NextSection == null ? null : names.Of(raw->NextSection);
            (Position, Rate, Play) = (raw->Position, raw->Rate, raw->Play);
        }
    }

    public sealed class ThrongException : Exception
    {
        internal ThrongException(Status status, string message) : base(message) => Status = status;

        public Status Status { get; }
    }
}
