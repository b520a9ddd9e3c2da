using System;
using Microsoft.Win32.SafeHandles;

namespace Throng
{
    internal sealed class ClientHandle : SafeHandleZeroOrMinusOneIsInvalid
    {
        // The marshaller could make it, but code stripping might then drop a constructor that nothing calls.
        public ClientHandle(IntPtr client) : base(ownsHandle: true) => SetHandle(client);

        protected override bool ReleaseHandle()
        {
            Native.throng_client_destroy(handle);
            return true;
        }
    }
}
