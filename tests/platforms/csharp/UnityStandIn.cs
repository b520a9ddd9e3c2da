// As much of Unity's API as the package uses, so that the compiler can check it. None of this is ever run.
#pragma warning disable CA1716, CA1822, CA1710

using System;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);
    }

    public struct Pose { }

    public struct Quaternion
    {
        public static Quaternion Euler(float x, float y, float z) => throw new NotSupportedException();
    }

    public class Object
    {
        public string name = "";

        public static T Instantiate<T>(T original) where T : Object => throw new NotSupportedException();
        public static void Destroy(Object instance) => throw new NotSupportedException();
    }

    public class Transform
    {
        public void SetPositionAndRotation(Vector3 position, Quaternion rotation) => throw new NotSupportedException();
    }

    public class GameObject : Object
    {
        public Transform transform => throw new NotSupportedException();
    }

    public class MonoBehaviour : Object
    {
        public T GetComponent<T>() => throw new NotSupportedException();
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) { }
    }

    public static class Input
    {
        public static float GetAxis(string name) => throw new NotSupportedException();
        public static bool GetButtonDown(string name) => throw new NotSupportedException();
    }

    public static class Mathf
    {
        public const float Rad2Deg = 57.29578f;

        public static float Atan2(float y, float x) => throw new NotSupportedException();
    }
}
