using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Throng
{
    /// <summary>Unmanaged memory for the arguments of one call. The next call uses it again.</summary>
    internal sealed unsafe class Scratch : SafeHandle
    {
        private readonly List<IntPtr> outgrown = new List<IntPtr>();
        private int capacity;
        private int used;

        public Scratch() : base(IntPtr.Zero, ownsHandle: true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;

        public void Reset()
        {
            foreach (IntPtr block in outgrown) Marshal.FreeHGlobal(block);
            outgrown.Clear();
            used = 0;
        }

        public T* Take<T>(int count) where T : unmanaged
        {
            int size = checked(count * sizeof(T) + 7) / 8 * 8;
            if (size > capacity - used)
            {
                int larger = checked(2 * (capacity + size));
                IntPtr block = Marshal.AllocHGlobal(larger);
                outgrown.Add(handle);
                (handle, capacity, used) = (block, larger, 0);
            }
            used += size;
            return (T*)(handle + used - size);
        }

        public byte* Text(string? text) => text == null ? null : Text(text, out _);

        public byte* Text(string text, out uint size)
        {
            int count = Encoding.UTF8.GetByteCount(text);
            byte* bytes = Take<byte>(count + 1);
            size = (uint)Encoding.UTF8.GetBytes(text, new Span<byte>(bytes, count));
            bytes[count] = 0;
            return bytes;
        }

        public RawValue* Values(ReadOnlySpan<Value> values, int depth = 0)
        {
            RawValue* raws = Take<RawValue>(values.Length);
            for (int i = 0; i < values.Length; ++i) raws[i] = values[i].ToRaw(this, depth);
            return raws;
        }

        public RawValue* Of(in Value? value) => value.HasValue ? Copy(value.Value.ToRaw(this, 0)) : null;

        public RawTarget* Of(in Target target) => Copy(new RawTarget
        {
            Actors = Copy(target.Actors),
            Locations = Copy(target.Locations),
            Directions = Copy(target.Directions),
            ActorCount = (uint)target.Actors.Length,
            LocationCount = (uint)target.Locations.Length,
            DirectionCount = (uint)target.Directions.Length,
        });

        protected override bool ReleaseHandle()
        {
            Reset();
            Marshal.FreeHGlobal(handle);
            return true;
        }

        private T* Copy<T>(T item) where T : unmanaged => Copy(new ReadOnlySpan<T>(&item, 1));

        private T* Copy<T>(ReadOnlySpan<T> items) where T : unmanaged
        {
            T* copy = Take<T>(items.Length);
            items.CopyTo(new Span<T>(copy, items.Length));
            return copy;
        }
    }
}
