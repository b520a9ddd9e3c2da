using System;
using System.Text;

namespace Throng
{
    /// <summary>A value that the library holds. It can be read until the next update, and only its Text makes garbage.</summary>
    public readonly unsafe struct ValueView
    {
        private readonly Borrowed<RawValue> raw;

        internal ValueView(Borrowed<RawValue> raw) => this.raw = raw;

        /// <summary>None also for a property or a field that is not there.</summary>
        public ValueKind Kind => raw.IsNull ? ValueKind.None : raw.Get()->Kind;

        public bool Bool => As(ValueKind.Bool)->Integer != 0;
        public long Int => As(ValueKind.Int)->Integer;
        public double Number => Kind == ValueKind.Int ? Int : As(ValueKind.Number)->Number;
        public Vector Vector => As(ValueKind.Vector)->Vector;
        public ActorId Actor => new ActorId((uint)As(ValueKind.Actor)->Integer);
        public string Text => Encoding.UTF8.GetString(Utf8);
        /// <summary>Do not keep it over an update.</summary>
        public ReadOnlySpan<byte> Utf8 => new ReadOnlySpan<byte>(As(ValueKind.Text)->Text, (int)raw.Get()->Count);

        /// <summary>Of a record's field.</summary>
        public string Name => raw.IsNull ? "" : raw.Session.Names.Of(raw.Get()->Name);

        /// <summary>Of the items of a list, or the fields of a record.</summary>
        public int Count => Kind == ValueKind.List || Kind == ValueKind.Record ? (int)raw.Get()->Count : 0;

        public ValueView this[int index] =>
            index >= 0 && index < Count ? new ValueView(raw.Part(raw.Get()->Items + index)) : throw new ArgumentOutOfRangeException(nameof(index));

        public ValueView this[string field] => new ValueView(raw.Part(Native.throng_value_field(As(ValueKind.Record), raw.Session.Begin().Text(field))));

        private RawValue* As(ValueKind kind) => Kind == kind ? raw.Get() : throw new InvalidCastException($"the value is {Kind}, not {kind}");
    }
}
