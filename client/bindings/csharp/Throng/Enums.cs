using System;

namespace Throng
{
    /// <summary>Why a call failed. throng.h describes each.</summary>
    public enum Status
    {
        Ok = 0,
        Invalid = 1,
        NotFound = 2,
        State = 3,
        Refused = 4,
        Network = 5,
        Internal = 6,
        Busy = 7,
    }

    /// <summary>How far the join has come.</summary>
    public enum ClientState
    {
        Connecting = 0,
        Loading = 1,
        Joining = 2,
        Ready = 3,
        Leaving = 4,
        Disconnected = 5,
    }

    /// <summary>throng.h describes each.</summary>
    [Flags]
    public enum ConnectOptions : uint
    {
        None = 0,
        LoadFirst = 1,
        HoldMontages = 2,
    }

    /// <summary>How well this client sees an actor.</summary>
    public enum Level : byte
    {
        Background = 0,
        Midground = 1,
        Foreground = 2,
    }

    /// <summary>An enum is the text of its choice, and a struct or a map is a record.</summary>
    public enum ValueKind
    {
        None = 0,
        Bool = 1,
        Int = 2,
        Number = 3,
        Text = 4,
        Vector = 5,
        Actor = 6,
        List = 7,
        Record = 8,
    }

    /// <summary>throng.h says which fields each kind has.</summary>
    public enum EventKind
    {
        None = 0,
        Welcomed = 1,
        Ready = 2,
        Disconnected = 3,
        Spawned = 4,
        Destroyed = 5,
        LevelChanged = 6,
        Teleported = 7,
        PawnPlaced = 8,
        PropertyChanged = 9,
        ElementChanged = 10,
        Called = 11,
        CallRefused = 12,
        AttributeChanged = 13,
        TagChanged = 14,
        GrantChanged = 15,
        InventoryChanged = 16,
        CooldownStarted = 17,
        CooldownEnded = 18,
        AimingChanged = 19,
        AbilityJudged = 20,
        AbilityStarted = 21,
        AbilitySynced = 22,
        AbilitySignalled = 23,
        AbilityEnded = 24,
        Cue = 25,
        MontageStarted = 26,
        MontageSection = 27,
        MontageAction = 28,
        MontageBlendingOut = 29,
        MontageEnded = 30,
        MontageMissed = 31,
        MontageHeldTooLong = 32,
        Reconnecting = 33,
        Resumed = 34,
        Possessed = 35,
        Attached = 36,
        EntryChanged = 37,
        Revealed = 38,
        Tuned = 39,
    }
}
