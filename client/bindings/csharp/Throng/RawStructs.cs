// The structs of throng.h that hold pointers. The library fills in their fields.
#pragma warning disable CS0649

namespace Throng
{
    internal unsafe struct RawValue
    {
        public ValueKind Kind;
        public uint Count;
        public byte* Name;
        public long Integer;
        public double Number;
        public Vector Vector;
        public byte* Text;
        public RawValue* Items;
    }

    internal unsafe struct RawTarget
    {
        public ActorId* Actors;
        public Vector* Locations;
        public Vector* Directions;
        public uint ActorCount, LocationCount, DirectionCount;
    }

    internal unsafe struct RawMontage
    {
        public byte* Name, Phase, Section, NextSection;
        public double Position, Rate;
        public uint Play;
    }

    internal unsafe struct RawEvent
    {
        public EventKind Kind;
        public ActorId Actor;
        public byte* Name, Detail;
        public RawValue OldValue, Value;
        public Pose Pose;
        public RawTarget Target;
        public RawMontage* Montage;
        public double Seconds;
        public uint Index, Execution;
        public ActorId Source;
        public int IsPredicted;
        public RawValue Key;
    }

    internal unsafe struct RawGeometry
    {
        public byte* Hash, Bytes;
        public nuint Size;
    }
}
