using System;
using System.Collections.Generic;
using System.Text;

namespace Throng
{
    /// <summary>The game's names as strings, each made only once.</summary>
    internal sealed unsafe class Names
    {
        // A script can make up the names of its events without end.
        private const int MaxNames = 8192;

        private readonly Dictionary<int, (byte[] Bytes, string Text)> byHash = new Dictionary<int, (byte[], string)>();

        public static ReadOnlySpan<byte> BytesOf(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0) ++length;
            return new ReadOnlySpan<byte>(text, length);
        }

        public string Of(byte* name)
        {
            ReadOnlySpan<byte> bytes = BytesOf(name);
            var hash = default(HashCode);
            foreach (byte part in bytes) hash.Add(part);
            int key = hash.ToHashCode();
            if (byHash.TryGetValue(key, out var known) && bytes.SequenceEqual(known.Bytes)) return known.Text;
            if (byHash.Count == MaxNames) byHash.Clear();
            return (byHash[key] = (bytes.ToArray(), Encoding.UTF8.GetString(bytes))).Text;
        }
    }
}
