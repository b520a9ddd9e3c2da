#nullable enable
using UnityEngine;

namespace Throng.Unity.Samples
{
    /// <summary>Put it beside a ThrongBehaviour that has a prefab named Player, and run the server on arena.</summary>
    public sealed class Walk : MonoBehaviour
    {
        private float heading;

        private void Update()
        {
            Client? client = GetComponent<ThrongBehaviour>().Client;
            if (client == null || client.State != ClientState.Ready || client.Pawn.Id.IsNone) return;
            var direction = new Vector3(Input.GetAxis("Horizontal"), 0, Input.GetAxis("Vertical"));
            if (direction.x != 0 || direction.z != 0) heading = Mathf.Atan2(direction.x, direction.z) * Mathf.Rad2Deg;
            client.Pawn.SetInput(direction, heading, Input.GetButtonDown("Jump"));
            if (Input.GetButtonDown("Fire1")) client.Pawn.Execute("LightAttack");
        }
    }
}
