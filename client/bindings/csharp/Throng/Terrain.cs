using System;

namespace Throng
{
    /// <summary>The game's maps and colliders.</summary>
    public sealed unsafe class Terrain
    {
        private readonly Session session;

        internal Terrain(Session session) => this.session = session;

        /// <summary>All of it, compressed, with a hash to keep it by.</summary>
        public (string Hash, byte[] Bytes) Geometry()
        {
            RawGeometry* geometry;
            Session.Check(Native.throng_client_get_geometry(session.Handle, &geometry));
            return (session.Names.Of(geometry->Hash), new ReadOnlySpan<byte>(geometry->Bytes, (int)geometry->Size).ToArray());
        }

        /// <summary>Before the first update, up to 16 times: bytes from an earlier join, which are then not downloaded.</summary>
        public void Offer(ReadOnlySpan<byte> geometry)
        {
            if (geometry.IsEmpty) return;
            fixed (byte* bytes = geometry) Session.Check(Native.throng_client_offer_geometry(session.Handle, bytes, (nuint)geometry.Length));
        }

        /// <summary>Three corners to a triangle.</summary>
        public Vector[] MapTriangles(string map)
        {
            byte* name = session.Begin().Text(map);
            var corners = new Vector[Native.throng_map_read_triangles(session.Handle, name, null, 0)];
            fixed (Vector* first = corners) Native.throng_map_read_triangles(session.Handle, name, first, (nuint)corners.Length);
            return corners;
        }

        /// <summary>The same for a type's collider, around the actor's position.</summary>
        public Vector[] ColliderTriangles(string type)
        {
            byte* name = session.Begin().Text(type);
            var corners = new Vector[Native.throng_collider_read_triangles(session.Handle, name, null, 0)];
            fixed (Vector* first = corners) Native.throng_collider_read_triangles(session.Handle, name, first, (nuint)corners.Length);
            return corners;
        }

        /// <summary>The first thing that a ray, or a sphere with this radius, meets. Actors without colliders do not count.</summary>
        public Hit? Raycast(Vector from, Vector to, double radius = 0)
        {
            Hit* hit;
            Session.Check(Native.throng_client_raycast(session.Handle, &from, &to, radius, &hit));
            return hit == null ? (Hit?)null : *hit;
        }
    }
}
