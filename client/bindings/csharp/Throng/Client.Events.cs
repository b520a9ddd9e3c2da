namespace Throng
{
    // Update raises these.
    public sealed partial class Client
    {
        public event ClientEventHandler? Welcomed;
        public event ClientEventHandler? Ready;
        public event ClientEventHandler? Disconnected;
        public event ClientEventHandler? Spawned;
        public event ClientEventHandler? Destroyed;
        public event ClientEventHandler? LevelChanged;
        public event ClientEventHandler? Teleported;
        public event ClientEventHandler? PawnPlaced;
        public event ClientEventHandler? PropertyChanged;
        public event ClientEventHandler? ElementChanged;
        public event ClientEventHandler? Called;
        public event ClientEventHandler? CallRefused;
        public event ClientEventHandler? AttributeChanged;
        public event ClientEventHandler? TagChanged;
        public event ClientEventHandler? GrantChanged;
        public event ClientEventHandler? InventoryChanged;
        public event ClientEventHandler? CooldownStarted;
        public event ClientEventHandler? CooldownEnded;
        public event ClientEventHandler? AimingChanged;
        public event ClientEventHandler? AbilityJudged;
        public event ClientEventHandler? AbilityStarted;
        public event ClientEventHandler? AbilitySynced;
        public event ClientEventHandler? AbilitySignalled;
        public event ClientEventHandler? AbilityEnded;
        public event ClientEventHandler? Cue;
        public event ClientEventHandler? MontageStarted;
        public event ClientEventHandler? MontageSection;
        public event ClientEventHandler? MontageAction;
        public event ClientEventHandler? MontageBlendingOut;
        public event ClientEventHandler? MontageEnded;
        public event ClientEventHandler? MontageMissed;
        public event ClientEventHandler? MontageHeldTooLong;
        public event ClientEventHandler? Reconnecting;
        public event ClientEventHandler? Resumed;
        public event ClientEventHandler? Possessed;
        public event ClientEventHandler? Attached;
        public event ClientEventHandler? EntryChanged;
        public event ClientEventHandler? Revealed;
        public event ClientEventHandler? Tuned;

        private ClientEventHandler? HandlerOf(EventKind kind) => kind switch
        {
            EventKind.Welcomed => Welcomed,
            EventKind.Ready => Ready,
            EventKind.Disconnected => Disconnected,
            EventKind.Spawned => Spawned,
            EventKind.Destroyed => Destroyed,
            EventKind.LevelChanged => LevelChanged,
            EventKind.Teleported => Teleported,
            EventKind.PawnPlaced => PawnPlaced,
            EventKind.PropertyChanged => PropertyChanged,
            EventKind.ElementChanged => ElementChanged,
            EventKind.Called => Called,
            EventKind.CallRefused => CallRefused,
            EventKind.AttributeChanged => AttributeChanged,
            EventKind.TagChanged => TagChanged,
            EventKind.GrantChanged => GrantChanged,
            EventKind.InventoryChanged => InventoryChanged,
            EventKind.CooldownStarted => CooldownStarted,
            EventKind.CooldownEnded => CooldownEnded,
            EventKind.AimingChanged => AimingChanged,
            EventKind.AbilityJudged => AbilityJudged,
            EventKind.AbilityStarted => AbilityStarted,
            EventKind.AbilitySynced => AbilitySynced,
            EventKind.AbilitySignalled => AbilitySignalled,
            EventKind.AbilityEnded => AbilityEnded,
            EventKind.Cue => Cue,
            EventKind.MontageStarted => MontageStarted,
            EventKind.MontageSection => MontageSection,
            EventKind.MontageAction => MontageAction,
            EventKind.MontageBlendingOut => MontageBlendingOut,
            EventKind.MontageEnded => MontageEnded,
            EventKind.MontageMissed => MontageMissed,
            EventKind.MontageHeldTooLong => MontageHeldTooLong,
            EventKind.Reconnecting => Reconnecting,
            EventKind.Resumed => Resumed,
            EventKind.Possessed => Possessed,
            EventKind.Attached => Attached,
            EventKind.EntryChanged => EntryChanged,
            EventKind.Revealed => Revealed,
            EventKind.Tuned => Tuned,
            _ => null,
        };
    }
}
