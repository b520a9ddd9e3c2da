namespace Throng
{
    /// <summary>What came of trying an ability.</summary>
    public readonly struct Attempt
    {
        /// <summary>Such as "cooldown". Null if the checks passed.</summary>
        public readonly string? Refusal;
        /// <summary>0 if it is not predicted.</summary>
        public readonly uint Execution;

        internal Attempt(string? refusal, uint execution) => (Refusal, Execution) = (refusal, execution);
    }

    /// <summary>The actor that this client steers. An ability of null is that of the equipped item.</summary>
    public sealed unsafe class Pawn
    {
        private readonly Session session;

        internal Pawn(Session session) => this.session = session;

        /// <summary>While it is none, the other members throw.</summary>
        public ActorId Id => Native.throng_client_pawn(session.Handle);

        /// <summary>x and y are a direction in the world, up to 1 long. It holds until the next call, but a jump is made once.</summary>
        public void SetInput(double x, double y, double yaw, bool jump = false) =>
            Session.Check(Native.throng_pawn_set_input(session.Handle, x, y, yaw, jump ? 1 : 0));

        /// <summary>How far up it looks, from -90 to 90.</summary>
        public void SetPitch(double pitch) => Session.Check(Native.throng_pawn_set_pitch(session.Handle, pitch));

        /// <summary>For an owner-moved pawn that the game moves itself.</summary>
        public void SetPose(Pose pose) => Session.Check(Native.throng_pawn_set_pose(session.Handle, &pose));

        /// <summary>Slots count from 1, and 0 empties the hands.</summary>
        public void Equip(int slot) => Session.Check(Native.throng_pawn_equip(session.Handle, (uint)slot));

        /// <summary>Checks it, and only if that passes, predicts it and asks the server. The parameters are a record.</summary>
        public Attempt Execute(string? ability, Target target = default, Value? parameters = null)
        {
            Scratch scratch = session.Begin();
            uint execution;
            Status status = Native.throng_ability_execute(session.Handle, scratch.Text(ability), scratch.Of(target), scratch.Of(parameters), &execution);
            return new Attempt(Session.Passes(status, Status.Refused) ? null : session.Names.Of(Native.throng_error_message()), execution);
        }

        /// <summary>Asks the server whatever the local checks say.</summary>
        public void Request(string? ability, Target target = default, Value? parameters = null)
        {
            Scratch scratch = session.Begin();
            Session.Check(Native.throng_ability_request(session.Handle, scratch.Text(ability), scratch.Of(target), scratch.Of(parameters)));
        }

        /// <summary>One ability at a time is active: being aimed.</summary>
        public void Activate(string? ability) => Session.Check(Native.throng_ability_activate(session.Handle, session.Begin().Text(ability)));

        public void Deactivate(string? ability) => Session.Check(Native.throng_ability_deactivate(session.Handle, session.Begin().Text(ability)));

        /// <summary>The player has let go of its input.</summary>
        public void Release(string? ability) => Session.Check(Native.throng_ability_release(session.Handle, session.Begin().Text(ability)));

        public void Cancel(string? ability) => Session.Check(Native.throng_ability_cancel(session.Handle, session.Begin().Text(ability)));

        /// <summary>The seconds that are left of its own cooldown or the global one.</summary>
        public double Cooldown(string? ability)
        {
            double seconds;
            Session.Check(Native.throng_ability_get_cooldown(session.Handle, session.Begin().Text(ability), &seconds));
            return seconds;
        }

        /// <summary>Predicts a montage that the ability's script will play. Call it straight after Execute.</summary>
        public void PlayMontage(uint execution, string montage, Value? options = null)
        {
            Scratch scratch = session.Begin();
            Session.Check(Native.throng_execution_play_montage(session.Handle, execution, scratch.Text(montage), scratch.Of(options)));
        }

        /// <summary>The section must be among the Branches of the one that is playing.</summary>
        public void JumpToSection(string section) => Session.Check(Native.throng_pawn_jump_to_section(session.Handle, session.Begin().Text(section)));

        public void SetNextSection(string section) => Session.Check(Native.throng_pawn_set_next_section(session.Handle, session.Begin().Text(section)));
    }
}
