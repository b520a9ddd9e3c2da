#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Throng.Unity
{
    /// <summary>Connects while it is enabled, and keeps an instance of a prefab at each near actor of that prefab's name.</summary>
    [DefaultExecutionOrder(-100)]
    public sealed class ThrongBehaviour : MonoBehaviour
    {
        public string Server = "127.0.0.1:7777";
        public string ServerKey = "";
        public GameObject[] Prefabs = Array.Empty<GameObject>();
        public Level LeastLevel = Level.Midground;

        private readonly Dictionary<string, GameObject> prefabs = new Dictionary<string, GameObject>();
        private Dictionary<ActorId, GameObject> shown = new Dictionary<ActorId, GameObject>();
        private Dictionary<ActorId, GameObject> before = new Dictionary<ActorId, GameObject>();

        /// <summary>Set it before the component is enabled. It is not saved with the scene.</summary>
        public string Token { get; set; } = "";

        /// <summary>Null while the component is disabled.</summary>
        public Client? Client { get; private set; }

        public GameObject? InstanceOf(ActorId actor) => shown.TryGetValue(actor, out GameObject? instance) ? instance : null;

        private void OnEnable()
        {
            foreach (GameObject prefab in Prefabs) prefabs[prefab.name] = prefab;
            Client = new Client(Server, Token, ServerKey);
        }

        private void Update()
        {
            Client?.Update();
            if (Client == null || Client.State >= ClientState.Leaving)
            {
                DestroyAll(shown);
                return;
            }
            (shown, before) = (before, shown);
            foreach (ref readonly ActorView view in Client.Actors.Read(LeastLevel))
            {
                if (!before.Remove(view.Id, out GameObject? instance) || instance == null)
                {
                    if (!prefabs.TryGetValue(Client.Actors.TypeOf(view), out GameObject? prefab)) continue;
                    instance = Instantiate(prefab);
                }
                instance.transform.SetPositionAndRotation(view.Pose.Position.ToUnity(), Axes.RotationOf(view.Pose));
                shown[view.Id] = instance;
            }
            DestroyAll(before);
        }

        private void OnDisable()
        {
            Client?.Dispose();
            Client = null;
            DestroyAll(shown);
        }

        private static void DestroyAll(Dictionary<ActorId, GameObject> instances)
        {
            foreach (GameObject instance in instances.Values) Destroy(instance);
            instances.Clear();
        }
    }
}
