using System;

namespace Throng
{
    /// <summary>A value to send. It converts from a bool, a number, a string, a vector or an actor.</summary>
    public readonly struct Value
    {
        private readonly RawValue raw;
        private readonly object? contents;

        private Value(RawValue raw, object? contents = null)
        {
            this.raw = raw;
            this.contents = contents;
        }

        public static implicit operator Value(bool flag) => new Value(new RawValue { Kind = ValueKind.Bool, Integer = flag ? 1 : 0 });
        public static implicit operator Value(long number) => new Value(new RawValue { Kind = ValueKind.Int, Integer = number });
        public static implicit operator Value(double number) => new Value(new RawValue { Kind = ValueKind.Number, Number = number });
        public static implicit operator Value(string text) => new Value(new RawValue { Kind = ValueKind.Text }, text);
        public static implicit operator Value(Vector vector) => new Value(new RawValue { Kind = ValueKind.Vector, Vector = vector });
        public static implicit operator Value(ActorId actor) => new Value(new RawValue { Kind = ValueKind.Actor, Integer = actor.Value });

        public static Value List(params Value[] items) => new Value(new RawValue { Kind = ValueKind.List }, items);

        /// <summary>A struct, or a map with its keys as text.</summary>
        public static Value Record(params (string Name, Value Value)[] fields) => new Value(new RawValue { Kind = ValueKind.Record }, fields);

        internal unsafe RawValue ToRaw(Scratch scratch, int depth)
        {
            if (depth > 16) throw new ArgumentException("the value nests too deeply");
            RawValue made = raw;
            if (contents is string text)
            {
                made.Text = scratch.Text(text, out made.Count);
            }
            else if (contents is Value[] items)
            {
                made.Items = scratch.Values(items, depth + 1);
                made.Count = (uint)items.Length;
            }
            else if (contents is ValueTuple<string, Value>[] fields)
            {
                made.Items = scratch.Take<RawValue>(fields.Length);
                foreach ((string name, Value field) in fields)
                {
                    made.Items[made.Count] = field.ToRaw(scratch, depth + 1);
                    made.Items[made.Count++].Name = scratch.Text(name);
                }
            }
            return made;
        }
    }
}
