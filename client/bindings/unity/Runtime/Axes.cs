using UnityEngine;

namespace Throng.Unity
{
    /// <summary>Between Throng's axes, which are right-handed with Z up, and Unity's, which are left-handed with Y up.</summary>
    public static class Axes
    {
        public static Vector3 ToUnity(this Vector vector) => new Vector3((float)vector.X, (float)vector.Z, (float)vector.Y);
        public static Vector ToThrong(this Vector3 vector) => new Vector(vector.x, vector.z, vector.y);

        /// <summary>Upright, with its +Z the way that the actor faces.</summary>
        public static Quaternion RotationOf(in Pose pose) => Quaternion.Euler(0, (float)(90 - pose.Yaw), 0);

        /// <summary>The direction is in the world, and the heading is a transform's eulerAngles.y.</summary>
        public static void SetInput(this Pawn pawn, Vector3 direction, float heading, bool jump = false) =>
            pawn.SetInput(direction.x, direction.z, 90 - heading, jump);
    }
}
